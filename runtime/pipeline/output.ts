// What a tool's exported output schema says of its results.

import type { JsonSchema } from "../facts.js"
import type { CompiledTool } from "../route.js"
import { branchesOf, entriesAt, listAt, targetOf } from "../schemas/keywords.js"
import { Validator } from "../validation/validator.js"
import { isRecord } from "../values.js"
import { jsonForm } from "./json.js"
import { isWrapper, type WrapperTest } from "./results.js"

/** The `outputSchema` as the author wrote it. One that the compiler made of the result's type has none. */
export function exportedOutputOf({ exportedOutput, definition }: CompiledTool): unknown {
  return exportedOutput ?? Object(definition).outputSchema
}

/** Where the schema has a field `result`, `{ result }` is data, unless only what it holds fits the schema. */
export function wrapperTestOf(tool: CompiledTool): WrapperTest {
  const schema = tool.outputSchema
  if (!schema || !exportedOutputOf(tool) || !hasField(schema, "result")) return isWrapper
  const check = new Validator(schema).lazy(schema)
  const fits = (value: unknown): boolean => !check(JSON.parse(JSON.stringify(jsonForm(value))), new Map())
  return (output) => isWrapper(output) && !fits(output) && (fits(output.result) || isWrapper(output.result))
}

/** Whether the root, or a branch or a part of it, declares the field. */
export function hasField(root: JsonSchema, name: string): boolean {
  const parts = new Set([root])
  for (const part of parts) {
    if (entriesAt(part, "properties").some(([field]) => field === name)) return true
    for (const inner of [targetOf(root, part), ...branchesOf(part), ...listAt(part, "allOf")]) {
      if (isRecord(inner)) parts.add(inner)
    }
  }
  return false
}
