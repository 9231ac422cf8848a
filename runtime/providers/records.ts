// Zod writes a record whose keys are an enum as a map with `propertyNames`. Strict modes and Gemini's subset have no
// maps, but can take such a one as an object that lists those keys.

import type { JsonSchema } from "../facts.js"
import { entriesAt, literalsOf, schemaAt, targetOf, without } from "../schemas/keywords.js"
import { rewriteAll } from "../schemas/subschemas.js"
import { cached, isRecord, isStringArray } from "../values.js"

const REFERENCE_INTO_MAP = /"\$ref":"[^"]*\/(?:additionalProperties|propertyNames)/

/** Cached, since every call needs it to restore its arguments. */
const forms = new WeakMap<JsonSchema, JsonSchema>()

/** It takes the same values as `root`. */
export function withKeysListed(root: JsonSchema): JsonSchema {
  return cached(forms, root, () =>
    REFERENCE_INTO_MAP.test(JSON.stringify(root)) ? root : rewriteAll(root, (node) => asFields(root, node)),
  )
}

function asFields(root: JsonSchema, node: JsonSchema): JsonSchema {
  const keys = isRecord(node.propertyNames) ? keysIn(root, node.propertyNames) : undefined
  const hasOwnFields = entriesAt(node, "properties").length > 0 || node.patternProperties !== undefined
  if (!keys || hasOwnFields) return node
  const value = schemaAt(node, "additionalProperties") ?? {}
  const properties = Object.fromEntries(keys.map((key) => [key, value]))
  return { ...without(node, "propertyNames"), properties, additionalProperties: false }
}

/** Nothing unless `names` is only a list of strings. */
function keysIn(root: JsonSchema, names: JsonSchema): readonly string[] | undefined {
  const target = targetOf(root, names)
  const listing = isRecord(target) && Object.keys(names).length === 1 ? target : names
  const saysMore = Object.keys(without(listing, "type", "enum", "const", "description", "title")).length > 0
  const keys = literalsOf(listing)
  return !saysMore && keys.length > 0 && isStringArray(keys) ? keys : undefined
}
