// Random tool schemas in the compiler's spelling, and random values of a schema.

import fc from "fast-check"

export const object = (properties, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
})

/** A root union as the compiler writes it: every branch's fields, the common ones required, and `anyOf`. */
export function rootUnion(...anyOf) {
  const names = [...new Set(anyOf.flatMap((branch) => Object.keys(branch.properties)))]
  const field = (name) => ({ anyOf: anyOf.flatMap((branch) => branch.properties[name] ?? []) })
  const required = names.filter((name) => anyOf.every((branch) => branch.required.includes(name)))
  return { ...object(Object.fromEntries(names.map((name) => [name, field(name)])), required), anyOf }
}

const leaves = fc.constantFrom(
  { type: "string" },
  { type: "number" },
  { type: "boolean" },
  { type: "null" },
  { type: "string", enum: ["x"] },
  { type: "string", enum: ["x", "y"] },
  { type: "number", enum: [1, 2] },
  { type: "boolean", enum: [true] },
  { type: "integer", minimum: 0 },
  { type: "number", maximum: 1 },
  { type: "string", minLength: 2 },
  { type: "string", pattern: "^x" },
)

// Few field names, so that the branches of a union often overlap.
const objectsOf = (values) =>
  fc
    .dictionary(fc.constantFrom("a", "b", "c"), fc.tuple(values, fc.boolean()), { minKeys: 1, noNullPrototype: true })
    .map((fields) =>
      object(
        Object.fromEntries(Object.entries(fields).map(([name, [schema]]) => [name, schema])),
        Object.keys(fields).filter((name) => fields[name][1]),
      ),
    )

function values(depth) {
  if (depth === 0) return leaves
  const inner = values(depth - 1)
  const tuple = (prefixItems) => ({ type: "array", prefixItems, items: false, minItems: prefixItems.length })
  return fc.oneof(
    { weight: 8, arbitrary: leaves },
    { weight: 6, arbitrary: objectsOf(inner) },
    { weight: 4, arbitrary: fc.tuple(inner, inner).map((anyOf) => ({ anyOf })) },
    { weight: 4, arbitrary: fc.tuple(objectsOf(inner), objectsOf(inner)).map((anyOf) => ({ anyOf })) },
    { weight: 3, arbitrary: inner.map((items) => ({ type: "array", items })) },
    { weight: 2, arbitrary: fc.constant({ type: "array", items: { $ref: "#/$defs/Node" } }) },
    { weight: 1, arbitrary: fc.array(leaves, { minLength: 1, maxLength: 2 }).map(tuple) },
    { weight: 1, arbitrary: inner.map((additionalProperties) => ({ ...object({}), additionalProperties })) },
  )
}

const objects = objectsOf(values(2))

export const toolSchemas = fc
  .tuple(
    fc.oneof(
      objects,
      fc.tuple(objects, objects).map((branches) => rootUnion(...branches)),
    ),
    objectsOf(values(1)),
  )
  .map(([root, Node]) => (JSON.stringify(root).includes("$ref") ? { ...root, $defs: { Node } } : root))

const SCALARS = {
  null: [null],
  boolean: [true, false],
  integer: [-1, 0, 1, 2, 7],
  number: [-1, 0, 0.5, 1, 2, 7.5],
  string: ["", "x", "y", "xy", "zzz"],
}

/** Values of the schema's shape. They may break a bound or a pattern, so filter them with a validator. */
export function valuesOf(schema, root = schema, depth = 0) {
  const inner = (child) => fc.constant(0).chain(() => valuesOf(child, root, depth + 1))
  if (schema.$ref) return inner(schema.$ref === "#" ? root : root.$defs[schema.$ref.split("/").at(-1)])
  if (depth > 14) return fc.constant(null)
  if (schema.anyOf) return fc.oneof(...schema.anyOf.map(inner))
  if (schema.enum) return fc.constantFrom(...schema.enum)
  if (schema.prefixItems) return fc.tuple(...schema.prefixItems.map(inner))
  if (schema.type === "array") {
    const minLength = schema.minItems ?? 0
    return fc.array(inner(schema.items || {}), { minLength, maxLength: Math.max(minLength, depth > 6 ? 0 : 2) })
  }
  if (schema.type !== "object") return fc.constantFrom(...(SCALARS[schema.type] ?? Object.values(SCALARS).flat()))
  const entries = schema.additionalProperties ? ["a", "z"].map((name) => [name, schema.additionalProperties]) : []
  const fields = [...entries, ...Object.entries(schema.properties ?? {})].map(([name, field]) => [name, inner(field)])
  return fc.record(Object.fromEntries(fields), {
    requiredKeys: schema.required.filter((name) => fields.some(([field]) => field === name)),
    noNullPrototype: true,
  })
}
