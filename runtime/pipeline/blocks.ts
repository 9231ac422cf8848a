// MCP's content blocks, which a handler that was written for another server returns.

import type { B4ContentPart } from "../authoring/tool.js"
import { isRecord, own } from "../values.js"

type Block = Readonly<Record<string, unknown>>

/** For each kind of block, the text fields that it must have, and the others that it may. */
const FIELDS: Readonly<Record<string, readonly [required: readonly string[], optional?: readonly string[]]>> = {
  text: [["text"]],
  image: [["data", "mimeType"]],
  audio: [["data", "mimeType"]],
  resource: [[], ["resource"]],
  resource_link: [
    ["uri", "name"],
    ["title", "description", "mimeType", "size", "icons"],
  ],
}

export function isBlock(block: unknown): block is Block {
  if (!isRecord(block)) return false
  const { uri, text, blob } = Object(block.resource)
  if (block.type === "resource") return typeof uri === "string" && typeof (text ?? blob) === "string"
  return own(FIELDS, String(block.type))?.[0].every((field) => typeof block[field] === "string") ?? false
}

/** With any further field, it is data that happens to have a `type`. */
export function isBareBlock(block: unknown): block is Block {
  if (!isBlock(block)) return false
  const known = ["type", "annotations", "_meta", ...(own(FIELDS, String(block.type)) ?? []).flat()]
  return Object.keys(block).every((key) => known.includes(key) || block[key] === undefined)
}

/** For the hosts that do not speak MCP. */
export function partOf(block: Block): B4ContentPart {
  const { type, text, data, mimeType } = block
  if (type === "image" || type === "audio") {
    return { type, source: { type: "data", value: String(data), mimeType: String(mimeType) } }
  }
  return { type: "text", text: type === "text" ? String(text) : JSON.stringify(block) }
}
