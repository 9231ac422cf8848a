// A completed call as the protocol's result.

import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/server"
import type { B4ContentPart } from "../authoring/tool.js"
import type { Outcome } from "../pipeline/index.js"
import { isRecord, own } from "../values.js"

type Completed = Extract<Outcome, { status: "completed" }>

const RESULT_KEYS = ["content", "isError", "structuredContent", "_meta"]

/** The text fields that each kind of block must have. */
const BLOCK_FIELDS: Readonly<Record<string, readonly string[]>> = {
  text: ["text"],
  image: ["data", "mimeType"],
  audio: ["data", "mimeType"],
  resource_link: ["uri", "name"],
}

export function resultOf({ value, text, parts }: Completed, hasOutputSchema: boolean): CallToolResult {
  if (parts) return { content: parts.map(blockOf) }
  if (isOwnShape(value)) {
    const result = JSON.parse(text)
    return { content: [{ type: "text", text: JSON.stringify(result.structuredContent ?? null) }], ...result }
  }
  const content: ContentBlock[] = [{ type: "text", text }]
  // Only `{ result: "…" }` gives a text that is not JSON.
  return hasOutputSchema
    ? { content, structuredContent: typeof value === "string" ? value : JSON.parse(text) }
    : { content }
}

/** Only the exact shape counts, so that data which has a `content` field stays data. */
function isOwnShape(value: unknown): boolean {
  if (!isRecord(value) || !Object.keys(value).every((key) => RESULT_KEYS.includes(key))) return false
  const { content = [], isError, structuredContent } = value
  if (!Array.isArray(content) || !content.every(isBlock) || typeof (isError ?? false) !== "boolean") return false
  return content.length > 0 || structuredContent !== undefined || ("content" in value && isError !== undefined)
}

function isBlock(block: unknown): boolean {
  if (!isRecord(block)) return false
  const { type, resource } = block
  if (type === "resource") {
    return (
      isRecord(resource) && typeof resource.uri === "string" && typeof (resource.text ?? resource.blob) === "string"
    )
  }
  return own(BLOCK_FIELDS, String(type))?.every((field) => typeof block[field] === "string") ?? false
}

function blockOf(part: B4ContentPart, index: number): ContentBlock {
  if (part.type === "text") return { type: "text", text: part.text }
  const { type, source } = part
  const { value, mimeType } = source
  const name = part.id ?? `${type}-${index}`
  if (source.type === "url") return { type: "resource_link", uri: value, name, mimeType }
  // Only the provider that holds the file can resolve its id.
  if (source.type === "file") return { type: "text", text: `[${type} file: ${value}]` }
  if (type === "image" || type === "audio") return { type, data: value, mimeType: source.mimeType }
  return { type: "resource", resource: { uri: `toolc:result/${encodeURIComponent(name)}`, blob: value, mimeType } }
}
