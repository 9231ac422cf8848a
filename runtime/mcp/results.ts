// A completed call as the protocol's result.

import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/server"
import type { B4ContentPart } from "../authoring/tool.js"
import { isBlock } from "../pipeline/blocks.js"
import type { Outcome } from "../pipeline/index.js"
import { isRecord } from "../values.js"

export type Completed = Extract<Outcome, { status: "completed" }>

const RESULT_KEYS = ["content", "isError", "structuredContent", "_meta"]

export function resultOf({ value, text, parts }: Completed): CallToolResult {
  if (parts) {
    const returned = value as readonly unknown[]
    return {
      content: parts.map((part, at) => (part === returned[at] ? blockOf(part, at) : (returned[at] as ContentBlock))),
    }
  }
  if (!isOwnShape(value)) return { content: [{ type: "text", text }] }
  const result = JSON.parse(text)
  return { content: [{ type: "text", text: JSON.stringify(result.structuredContent ?? null) }], ...result }
}

/** Only the exact shape counts, so that data which has a `content` field stays data. */
export function isOwnShape(value: unknown): value is Partial<CallToolResult> {
  if (!isRecord(value) || !Object.keys(value).every((key) => RESULT_KEYS.includes(key))) return false
  const { content = [], isError, structuredContent } = value
  if (!Array.isArray(content) || !content.every(isBlock) || typeof (isError ?? false) !== "boolean") return false
  return content.length > 0 || structuredContent !== undefined || ("content" in value && isError !== undefined)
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
