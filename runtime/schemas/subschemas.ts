// Walks a schema as it is written, without following references.

import type { JsonSchema } from "../facts.js"
import { isRecord } from "../values.js"
import type { Schema } from "./keywords.js"

const HOLDS_SCHEMAS = [
  ...["items", "prefixItems", "additionalItems", "contains", "additionalProperties", "propertyNames"],
  ...["anyOf", "oneOf", "allOf", "not", "if", "then", "else", "unevaluatedItems", "unevaluatedProperties"],
]

const HOLDS_NAMED_SCHEMAS = [
  "properties",
  "patternProperties",
  "$defs",
  "definitions",
  "dependentSchemas",
  "dependencies",
]

/** The schemas written directly inside `schema`, each with the keys that lead to it. */
export function subschemasOf(schema: JsonSchema): [keys: string[], schema: Schema][] {
  return Object.entries(schema).flatMap(([keyword, value]): [string[], Schema][] => {
    const holdsOne = HOLDS_SCHEMAS.includes(keyword)
    if (holdsOne && !Array.isArray(value)) return [[[keyword], value as Schema]]
    if (!holdsOne && !HOLDS_NAMED_SCHEMAS.includes(keyword)) return []
    return Object.entries(value ?? {}).map(([key, inner]) => [[keyword, key], inner])
  })
}

/** A copy in which `rewrite` has seen every schema object, parents before their children. */
export function rewriteAll(schema: JsonSchema, rewrite: (schema: JsonSchema) => JsonSchema): JsonSchema {
  const child = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(child)
    return isRecord(value) ? rewriteAll(value, rewrite) : value
  }
  const entries = Object.entries(rewrite(schema)).map(([keyword, value]) => {
    if (HOLDS_NAMED_SCHEMAS.includes(keyword) && isRecord(value)) {
      return [keyword, Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, child(inner)]))]
    }
    return [keyword, HOLDS_SCHEMAS.includes(keyword) ? child(value) : value]
  })
  return Object.fromEntries(entries)
}
