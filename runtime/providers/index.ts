// `toolc/providers`: for code that calls a provider's API itself.

export type { Finding } from "./findings.js"
export { restoreArguments } from "./restore.js"
export type { Format } from "./rules.js"
export { type ConvertedTools, convertTools, type ToolSchema } from "./tools.js"
