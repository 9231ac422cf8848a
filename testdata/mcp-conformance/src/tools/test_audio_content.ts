import { audio } from "../media.js"

/** Return a sound. */
export default () => ({ content: [audio] })
