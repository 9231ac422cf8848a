import type { B4ContentPart } from "../authoring/tool.js"
import { isRecord } from "../values.js"

/** A tool's return value, unwrapped. */
export interface ToolResult {
  /** What a model reads: the value's JSON, a string `result`, or the text parts joined. */
  readonly text: string
  /** Present if the tool returned content parts. */
  readonly parts?: readonly B4ContentPart[]
  /** The `state` of `{ result, state }`. */
  readonly state?: Readonly<Record<string, unknown>>
}

export function unwrap(output: unknown): ToolResult {
  if (!isWrapper(output)) return contentOf(output)
  const content = typeof output.result === "string" ? { text: output.result } : contentOf(output.result)
  return isRecord(output.state) ? { ...content, state: output.state } : content
}

function isWrapper(output: unknown): output is { result: unknown; state?: unknown } {
  return (
    isRecord(output) &&
    output.result !== undefined &&
    Object.keys(output).every((key) => key === "result" || key === "state")
  )
}

function contentOf(value: unknown): ToolResult {
  if (!Array.isArray(value) || value.length === 0 || !value.every(isPart)) {
    return { text: JSON.stringify(value) ?? "null" }
  }
  return { text: value.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n"), parts: value }
}

function isPart(part: unknown): part is B4ContentPart {
  if (!isRecord(part)) return false
  if (part.type === "text") return typeof part.text === "string"
  const { type, source } = part
  if (type !== "image" && type !== "audio" && type !== "video" && type !== "document") return false
  if (!isRecord(source) || typeof source.value !== "string") return false
  return source.type === "data" ? typeof source.mimeType === "string" : source.type === "url" || source.type === "file"
}
