import type { JsonSchema } from "../facts.js"
import { branchesOf, entriesAt, listAt, type Schema, schemaAt } from "../schemas/keywords.js"
import { isRecord, own } from "../values.js"
import type { Memo } from "./faults.js"
import type { Validator } from "./validator.js"

/** `schema` and its subschemas that apply to `value` itself. `unevaluated…` skips the members that these cover. */
export function partsInForce(schema: JsonSchema, value: unknown, memo: Memo, validator: Validator): JsonSchema[] {
  const fits = (part: Schema): boolean => !validator.check(part)(value, memo)
  const parts = new Set([schema])
  for (const part of parts) {
    const dependents = [...entriesAt(part, "dependentSchemas"), ...entriesAt(part, "dependencies")]
    const inner = [
      validator.targetOf(part),
      ...listAt(part, "allOf"),
      ...branchesOf(part).filter(fits),
      ...conditionalParts(part, fits),
      ...dependents.filter(([name]) => isRecord(value) && own(value, name) !== undefined).map(([, it]) => it),
    ]
    for (const found of inner.filter(isRecord)) parts.add(found)
  }
  return [...parts]
}

function conditionalParts(schema: JsonSchema, fits: (part: Schema) => boolean): unknown[] {
  const condition = schemaAt(schema, "if")
  if (condition === undefined) return []
  return fits(condition) ? [condition, schema.then] : [schema.else]
}
