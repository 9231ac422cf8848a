// Reading and walking JSON Schemas: toolc's own, and those that a tool's exported `schema` gives.

import type { JsonSchema } from "../route.js"
import { isRecord } from "../values.js"

export type Schema = JsonSchema | boolean

/** One step from a tool's input towards a value inside it. */
export type Step = { readonly field: string } | "element" | "entry"

export function listAt<Item = Schema>(schema: JsonSchema, keyword: string): readonly Item[] {
  const value = schema[keyword]
  return Array.isArray(value) ? value : []
}

export function entriesAt(schema: JsonSchema, keyword: string): [string, Schema][] {
  const value = schema[keyword]
  return isRecord(value) ? (Object.entries(value) as [string, Schema][]) : []
}

export function schemaAt(schema: JsonSchema, keyword: string): Schema | undefined {
  const value = schema[keyword]
  return typeof value === "boolean" || isRecord(value) ? value : undefined
}

export function typesOf(schema: JsonSchema): readonly unknown[] {
  return schema.type === undefined ? [] : [schema.type].flat()
}

export function branchesOf(schema: JsonSchema): readonly Schema[] {
  return [...listAt(schema, "anyOf"), ...listAt(schema, "oneOf")]
}

export function isNever(schema: Schema | undefined): boolean {
  return schema === false || (isRecord(schema) && isRecord(schema.not) && Object.keys(schema.not).length === 0)
}

/** What the `$ref` of `schema` points at, if it has one that stays inside `root`. */
export function targetOf(root: JsonSchema, schema: JsonSchema): Schema | undefined {
  if (typeof schema.$ref !== "string" || !/^#(\/|$)/.test(schema.$ref)) return undefined
  let target: unknown = root
  for (const part of schema.$ref.split("/").slice(1)) {
    const key = decodeURIComponent(part).replaceAll("~1", "/").replaceAll("~0", "~")
    if (typeof target !== "object" || target === null || !Object.hasOwn(target, key)) return undefined
    target = Reflect.get(target, key)
  }
  return target as Schema
}

export function admitsNull(root: JsonSchema, schema: Schema, open: readonly Schema[] = []): boolean {
  if (typeof schema === "boolean") return schema
  if (open.includes(schema) || isNever(schema)) return false
  const admits = (inner: Schema): boolean => admitsNull(root, inner, [...open, schema])
  const branches = branchesOf(schema)
  return (
    (schema.type === undefined || typesOf(schema).includes("null")) &&
    (schema.enum === undefined || listAt<unknown>(schema, "enum").includes(null)) &&
    (schema.const === undefined || schema.const === null) &&
    (branches.length === 0 || branches.some(admits)) &&
    listAt(schema, "allOf").every(admits) &&
    admits(targetOf(root, schema) ?? true)
  )
}

export function without(schema: JsonSchema, ...keywords: readonly string[]): JsonSchema {
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => !keywords.includes(keyword)))
}

/** Says in the description what a provider takes in no keyword. */
export function withNotes(
  schema: JsonSchema,
  notes: readonly (readonly [keyword: string, value: unknown])[],
): JsonSchema {
  if (notes.length === 0) return schema
  const text = notes.map(([keyword, value]) => `${keyword}: ${keyword === "pattern" ? value : JSON.stringify(value)}`)
  return { ...schema, description: `${schema.description ?? ""} (${text.join(", ")})`.trimStart() }
}

/** Whether a required field tells the branches apart, so that no value fits two. */
export function hasDiscriminant(root: JsonSchema, branches: readonly Schema[]): boolean {
  const objects = branches.map((branch) => (isRecord(branch) && targetOf(root, branch)) || branch)
  if (!objects.every(isRecord)) return false
  return listAt<string>(objects[0] ?? {}, "required").some((name) => {
    const tags = objects.map((object) => {
      const field = new Map(entriesAt(object, "properties")).get(name)
      if (!isRecord(field) || !listAt<string>(object, "required").includes(name)) return []
      return field.const === undefined ? listAt<unknown>(field, "enum") : [field.const]
    })
    return tags.every((values) => values.length > 0) && new Set(tags.flat()).size === tags.flat().length
  })
}

/** What a root union says beside its branches, for clients that read only `properties`: all their fields. */
export function summaryOf(root: JsonSchema): JsonSchema {
  const reached = new Set<Schema>(branchesOf(root))
  const objects: JsonSchema[] = []
  for (const branch of reached) {
    if (!isRecord(branch)) continue
    if (typesOf(branch).includes("object")) objects.push(branch)
    else for (const inner of [targetOf(root, branch) ?? false, ...branchesOf(branch)]) reached.add(inner)
  }
  const namesakes = new Map<string, Map<string, Schema>>()
  for (const [name, field] of objects.flatMap((object) => entriesAt(object, "properties"))) {
    namesakes.set(name, (namesakes.get(name) ?? new Map()).set(JSON.stringify(field), field))
  }
  const isCommon = (name: string): boolean => objects.every((it) => listAt<string>(it, "required").includes(name))
  const required = [...namesakes.keys()].filter(isCommon)
  const isClosed =
    objects.length > 0 && objects.every((it) => it.additionalProperties === false && !it.patternProperties)
  return {
    type: "object",
    properties: Object.fromEntries([...namesakes].map(([name, fields]) => [name, anyOf([...fields.values()])])),
    ...(required.length > 0 && { required }),
    ...(isClosed && { additionalProperties: false }),
  }
}

/** Whether the root's own fields only repeat those of its branches, as they do in a compiled union. */
export function summarisesBranches(root: JsonSchema): boolean {
  const isComplete = (branch: Schema, depth: number): boolean => {
    if (!isRecord(branch) || depth > 8) return false
    const inner = branch.$ref === undefined ? branchesOf(branch) : [targetOf(root, branch) ?? true]
    if (inner.length > 0) return inner.every((schema) => isComplete(schema, depth + 1))
    const required = listAt<string>(branch, "required")
    return (
      branch.type === "object" &&
      branch.additionalProperties !== undefined &&
      listAt<string>(root, "required").every((name) => required.includes(name))
    )
  }
  const branches = branchesOf(root)
  if (branches.length === 0) return false
  if (branches.every((branch) => isComplete(branch, 0))) return true
  // An open branch may leave some of its fields to the root, so the root must say just what a summary would.
  const fieldsOf = ({ properties, required, additionalProperties }: JsonSchema): string =>
    JSON.stringify([properties, required, additionalProperties])
  return fieldsOf(root) === fieldsOf(summaryOf(root))
}

function anyOf(schemas: readonly Schema[]): Schema {
  return schemas.length === 1 && schemas[0] !== undefined ? schemas[0] : { anyOf: schemas }
}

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

export interface Child {
  readonly schema: Schema
  /** Absent where the child describes the same value: a branch, or the target of a reference. */
  readonly step?: Step
  /** The child is an optional field or an entry of a map. */
  readonly optional?: boolean
}

/** The schemas that apply to a value of `schema` or to its parts. A `false` that only closes a list is not one. */
export function childrenOf(root: JsonSchema, schema: JsonSchema): Child[] {
  const required = new Set(listAt<string>(schema, "required"))
  const same = [targetOf(root, schema), ...branchesOf(schema), ...listAt(schema, "allOf")]
  const prefix = [...listAt(schema, "prefixItems"), ...listAt(schema, "items")]
  const elements = Number(schema.maxItems) <= prefix.length ? prefix : [...prefix, schemaAt(schema, "items")]
  const entries = [
    ...entriesAt(schema, "patternProperties").map(([, inner]) => inner),
    schemaAt(schema, "additionalProperties"),
  ]
  return [
    ...same.flatMap((inner) => (inner ? [{ schema: inner }] : [])),
    ...entriesAt(schema, "properties").map(([field, inner]) => ({
      schema: inner,
      step: { field },
      optional: !required.has(field),
    })),
    ...elements.flatMap((inner) => (inner ? [{ schema: inner, step: "element" as const }] : [])),
    ...entries.flatMap((inner) => (inner ? [{ schema: inner, step: "entry" as const, optional: true }] : [])),
  ]
}

export interface Place extends Child {
  readonly path: readonly Step[]
  /** How many objects enclose the value. */
  readonly level: number
}

/** Every schema that `root` reaches, each by its first path. The target of a reference comes once. */
export function placesOf(root: JsonSchema): Place[] {
  const places: Place[] = []
  const followed = new Set<unknown>([root])
  const visit = (place: Place): void => {
    places.push(place)
    if (typeof place.schema === "boolean") return
    const target = targetOf(root, place.schema)
    for (const child of childrenOf(root, place.schema)) {
      if (child.schema === target) {
        if (followed.has(target)) continue
        followed.add(target)
      }
      const path = child.step ? [...place.path, child.step] : place.path
      visit({ ...child, path, level: place.level + (child.step && child.step !== "element" ? 1 : 0) })
    }
  }
  visit({ schema: root, path: [], level: 0 })
  return places
}
