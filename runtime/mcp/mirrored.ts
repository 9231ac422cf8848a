// Arguments that a schema marks with `x-mcp-header`. A client repeats them in headers, by which a gateway may route or
// refuse the call, so the tool must get the very values that the headers have.

import type { JsonSchema } from "../facts.js"
import { entriesAt } from "../schemas/keywords.js"
import { isRecord, own } from "../values.js"

const marked = new WeakMap<JsonSchema, boolean>()

/** The field, if there is one, that holds a marked argument as JSON text. Repair would open it after the comparison. */
export function fieldHidingMark(schema: JsonSchema, args: unknown): string | undefined {
  if (!hasMarkedField(schema) || !isRecord(args)) return undefined
  for (const [name, field] of entriesAt(schema, "properties")) {
    if (!isRecord(field) || !hasMarkedField(field)) continue
    const hiding = typeof own(args, name) === "string" ? name : fieldHidingMark(field, own(args, name))
    if (hiding !== undefined) return hiding
  }
  return undefined
}

export function hasMarkedField(schema: JsonSchema): boolean {
  const isMarked = (field: unknown): boolean => isRecord(field) && ("x-mcp-header" in field || hasMarkedField(field))
  const found = marked.get(schema) ?? entriesAt(schema, "properties").some(([, field]) => isMarked(field))
  marked.set(schema, found)
  return found
}
