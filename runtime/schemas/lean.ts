// A schema as a model is sent it. `compiler/tokens` counts by the same table.
//
// Libraries write a long pattern beside a `format`, which tells a model nothing more. `lean.json` lists their spellings,
// each with a few words on what it refuses that the format takes. Any other pattern is the author's own, and stays.

import type { JsonSchema } from "../facts.js"
import { cached, isRecord, own } from "../values.js"
import { listAt, without } from "./keywords.js"
import table from "./lean.json" with { type: "json" }

const FORMATS: Readonly<Record<string, readonly string[]>> = table.formats
const PIECES: Readonly<Record<string, Readonly<Record<string, string>>>> = table.pieces

/** Cached, since a server may make its tools again for each request. */
const forms = new WeakMap<JsonSchema, JsonSchema>()

/** The parts that need no change are shared with `schema`. */
export function leanSchema(schema: JsonSchema): JsonSchema {
  return cached(forms, schema, () => lean(schema) as JsonSchema)
}

function lean(schema: unknown): unknown {
  if (Array.isArray(schema)) return withChanges(schema, lean)
  if (!isRecord(schema)) return schema
  return withChanges(withoutFormatPattern(schema), (value, keyword) => {
    if (table.holdsNamedSchemas.includes(keyword) && isRecord(value)) return withChanges(value, lean)
    return table.holdsSchemas.includes(keyword) ? lean(value) : value
  })
}

function withChanges(holder: object, change: (value: unknown, key: string) => unknown): object {
  let result = holder
  for (const [key, value] of Object.entries(holder)) {
    const changed = change(value, key)
    if (changed !== value)
      result = Array.isArray(result) ? result.with(Number(key), changed) : { ...result, [key]: changed }
  }
  return result
}

function withoutFormatPattern(node: JsonSchema): JsonSchema {
  const pieces = typeof node.format === "string" && own(FORMATS, node.format)
  if (!pieces) return node
  const parts = listAt(node, "allOf")
  const bareParts = parts.filter(isRecord).filter((part) => Object.keys(without(part, "pattern", "type")).length === 0)
  for (const holder of [node, ...bareParts]) {
    const notes = typeof holder.pattern === "string" && notesOn(holder.pattern, pieces)?.join(", ")
    if (typeof notes !== "string") continue
    const allOf = parts.filter((part) => part !== holder)
    const rest =
      holder === node ? without(node, "pattern") : allOf.length > 0 ? { ...node, allOf } : without(node, "allOf")
    return notes ? { ...rest, description: node.description ? `${node.description} (${notes})` : notes } : rest
  }
  return node
}

/** What `pattern` asks beyond its format, if it is one spelling of each of `pieces`. */
function notesOn(pattern: string, [piece, ...later]: readonly string[]): string[] | undefined {
  if (piece === undefined) return pattern === "" ? [] : undefined
  for (const [spelling, note] of Object.entries(PIECES[piece] ?? {})) {
    const others = pattern.startsWith(spelling) && notesOn(pattern.slice(spelling.length), later)
    if (others) return note ? [note, ...others] : others
  }
  return undefined
}
