import { image } from "../media.js"

/** Return an image. */
export default () => ({ content: [image] })
