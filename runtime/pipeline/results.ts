// What a model is told of a value that a tool returned or threw. Only exact shapes are unwrapped, so nothing is dropped.

import type { B4ContentPart } from "../authoring/tool.js"
import { isRecord, messageOf } from "../values.js"
import { isBareBlock, partOf } from "./blocks.js"
import { isPlainObject, jsonForm } from "./json.js"

/** A tool's return value, unwrapped. */
export interface ToolResult {
  /** What a model reads: a string as it is, any other value's JSON, or the text parts joined. */
  readonly text: string
  /** The value without its wrapper, in a form that `JSON.stringify` writes whole. */
  readonly value: unknown
  /** Present if the tool returned content parts, or MCP's blocks. */
  readonly parts?: readonly B4ContentPart[]
  /** The `state` of `{ result, state }`. */
  readonly state?: Readonly<Record<string, unknown>>
}

/** Tells `{ result }` that wraps a value from data of that shape. */
export type WrapperTest = (output: unknown) => boolean

export function unwrap(output: unknown, wraps: WrapperTest = isWrapper): ToolResult {
  if (!isWrapper(output) || !wraps(output)) return contentOf(output)
  const { result, state } = output
  const content = contentOf(result)
  return state ? { ...content, state } : content
}

export function isWrapper(output: unknown): output is { result: unknown; state?: Record<string, unknown> | null } {
  return (
    isRecord(output) &&
    output.result !== undefined &&
    hasOnly(output, "result", "state") &&
    isPlainObject(output.state ?? {})
  )
}

function contentOf(result: unknown): ToolResult {
  if (typeof result === "string") return { text: result, value: result }
  if (Array.isArray(result) && result.length > 0 && result.every((it) => isPart(it) || isBareBlock(it))) {
    const parts = result.map((it) => (isPart(it) ? it : partOf(it as Record<string, unknown>)))
    const text = parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")
    return { text, value: result, parts }
  }
  const value = jsonForm(result)
  return { text: JSON.stringify(value) ?? "null", value }
}

function isPart(part: unknown): part is B4ContentPart {
  if (!isRecord(part) || typeof (part.id ?? "") !== "string") return false
  const { type, source } = part
  if (type === "text") return typeof part.text === "string" && hasOnly(part, "type", "text", "id", "metadata")
  if (type !== "image" && type !== "audio" && type !== "video" && type !== "document") return false
  if (!hasOnly(part, "type", "source", "id", "metadata") || !isRecord(source)) return false
  if (typeof source.value !== "string") return false
  if (source.type === "file") return hasOnly(source, "type", "value", "mimeType", "provider")
  const isComplete = source.type === "url" || (source.type === "data" && typeof source.mimeType === "string")
  return isComplete && hasOnly(source, "type", "value", "mimeType")
}

export function hasOnly(record: Record<string, unknown>, ...keys: string[]): boolean {
  return Object.keys(record).every((key) => keys.includes(key) || record[key] === undefined)
}

/** An error gives its message alone, since its other fields often hold a request and its secrets. Data gives its JSON. */
export function thrownText(thrown: unknown): string {
  if (typeof thrown !== "object" || thrown === null) return String(thrown)
  if (thrown instanceof Error || "stack" in thrown) return messageOf(thrown) || String(thrown)
  if (isRecord(thrown) && typeof thrown.message === "string" && hasOnly(thrown, "message")) return thrown.message
  if (thrown instanceof Response) return `A request failed with the status ${thrown.status}.`
  try {
    return JSON.stringify(jsonForm(thrown))
  } catch {
    return isRecord(thrown) && typeof thrown.message === "string"
      ? thrown.message
      : "The tool threw no readable reason."
  }
}
