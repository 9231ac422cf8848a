// The JSON Schema that zod writes at run time, brought to what the compiler would have written.

import type { StandardJSONSchemaV1 } from "@standard-schema/spec"
import type { JsonSchema } from "../facts.js"
import { isRecord } from "../values.js"
import { branchesOf, listAt, targetOf } from "./keywords.js"
import { rewriteAll } from "./subschemas.js"

interface ZodSchema {
  readonly _zod: { readonly def: { readonly type: string; readonly coerce?: boolean; readonly in?: ZodSchema } }
}

interface Written {
  readonly zodSchema: ZodSchema
  readonly jsonSchema: Record<string, unknown>
}

/** The types of which JSON has no value. */
const NOT_JSON = ["date", "bigint", "symbol", "undefined", "void", "nan", "map", "set", "function"]

export function zodInputSchema(converter: StandardJSONSchemaV1.Converter): JsonSchema {
  // By default, zod gives up the whole schema for one such field.
  const libraryOptions = { unrepresentable: "any", override: describeNonJson }
  return closed(converter.input({ target: "draft-2020-12", libraryOptions }))
}

function describeNonJson({ zodSchema, jsonSchema }: Written): void {
  const { type, coerce, in: source } = zodSchema._zod.def
  // A preprocessor may make such a value of anything.
  if (type === "pipe" && source?._zod.def.type === "transform") delete jsonSchema.not
  if (!NOT_JSON.includes(type)) return
  if (!coerce) jsonSchema.not = {}
  else Object.assign(jsonSchema, type === "date" ? { type: "string", format: "date-time" } : { type: "integer" })
}

/** zod leaves open an object whose other fields it would drop. Only the parts of an intersection must stay so. */
function closed(root: JsonSchema): JsonSchema {
  const parts = new Set<unknown>()
  rewriteAll(root, (node) => {
    for (const part of listAt(node, "allOf")) parts.add(part)
    return node
  })
  for (const part of parts) {
    if (isRecord(part)) for (const inner of [targetOf(root, part), ...branchesOf(part)]) parts.add(inner)
  }
  return rewriteAll(root, (node) =>
    node.properties && node.additionalProperties === undefined && !parts.has(node)
      ? { ...node, additionalProperties: false }
      : node,
  )
}
