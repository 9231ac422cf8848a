import { resource } from "../media.js"

/** Return a resource. */
export default () => ({ content: [resource] })
