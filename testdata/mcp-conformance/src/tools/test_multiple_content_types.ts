import { image, resource } from "../media.js"

/** Return a block of each of three kinds. */
export default () => ({ content: [{ type: "text", text: "Three blocks." }, image, resource] })
