import type { JsonSchema } from "../facts.js"

/** Says in the description what a provider takes in no keyword. */
export function withNotes(
  schema: JsonSchema,
  notes: readonly (readonly [keyword: string, value: unknown])[],
): JsonSchema {
  if (notes.length === 0) return schema
  const text = notes.map(([keyword, value]) => `${keyword}: ${keyword === "pattern" ? value : JSON.stringify(value)}`)
  return { ...schema, description: `${schema.description ?? ""} (${text.join(", ")})`.trimStart() }
}
