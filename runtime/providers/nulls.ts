// OpenAI's strict mode sends `null` for an absent field. This takes those out, and keeps the ones that the type allows.
//
// Repair drops such nulls too, but in a union only if the call then fits. Here the nearest branch is enough, so that a
// model is never told off for a null that it had to send.

import type { JsonSchema } from "../facts.js"
import {
  admitsNull,
  branchesOf,
  entriesAt,
  isNever,
  listAt,
  type Schema,
  schemaAt,
  targetOf,
  typesOf,
} from "../schemas/keywords.js"
import { kindOf } from "../validation/kinds.js"
import { matcherOf } from "../validation/patterns.js"
import { cached, isRecord } from "../values.js"

/** Deeper values are left as they are, so that no input can exhaust the stack. */
const MAX_DEPTH = 500

export function withoutAbsentFields(root: JsonSchema, value: unknown): unknown {
  return new Reader(root).read(root, value, 0).value
}

/** A value as one schema reads it. */
interface Reading {
  readonly value: unknown
  /** How far the value is from fitting the schema; 0 if it fits. */
  readonly misfit: number
  readonly droppedNulls: number
}

/** A wrong type or literal rules a branch out more firmly than a missing field does. */
const WRONG_KIND = 100

/** Which nulls mean absence depends on the branch of each union, so every branch is read and the best one taken. */
class Reader {
  readonly #root: JsonSchema
  /** Without it, nested unions take time exponential in the value's depth. */
  readonly #readings = new Map<object, Map<JsonSchema, Reading>>()

  constructor(root: JsonSchema) {
    this.#root = root
  }

  read(schema: Schema, value: unknown, depth: number): Reading {
    if (isNever(schema)) return { value, misfit: 1, droppedNulls: 0 }
    if (typeof schema === "boolean" || depth > MAX_DEPTH) return { value, misfit: 0, droppedNulls: 0 }
    if (typeof value !== "object" || value === null) return this.#readAnew(schema, value, depth)
    const readings = cached(this.#readings, value, () => new Map())
    return cached(readings, schema, () => this.#readAnew(schema, value, depth))
  }

  #readAnew(schema: JsonSchema, original: unknown, depth: number): Reading {
    let value = original
    let misfit = ownMisfit(schema, original)
    let droppedNulls = 0
    const add = (reading: Reading): unknown => {
      misfit += reading.misfit
      droppedNulls += reading.droppedNulls
      return reading.value
    }
    const read = (inner: Schema, part: unknown): unknown => add(this.read(inner, part, depth + 1))

    for (const inner of [targetOf(this.#root, schema) ?? true, ...listAt(schema, "allOf")]) value = read(inner, value)
    const [best] = branchesOf(schema)
      .map((branch) => this.read(branch, value, depth + 1))
      .sort((a, b) => a.misfit - b.misfit || a.droppedNulls - b.droppedNulls)
    if (best) value = add(best)

    if (Array.isArray(value) && (schema.items !== undefined || schema.prefixItems !== undefined)) {
      const prefix = listAt(schema, "prefixItems")
      value = value.map((element, index) => read(prefix[index] ?? schemaAt(schema, "items") ?? true, element))
    } else if (isRecord(value) && typesOf(schema).includes("object")) {
      const fields = new Map(entriesAt(schema, "properties"))
      const required = listAt<string>(schema, "required")
      const entries = Object.entries(value)
      const kept = entries.filter(([name, part]) => {
        const field = fields.get(name)
        return part !== null || field === undefined || required.includes(name) || admitsNull(this.#root, field)
      })
      droppedNulls += entries.length - kept.length
      misfit += required.filter((name) => !kept.some(([present]) => present === name)).length
      value = Object.fromEntries(
        kept.map(([name, part]) => [name, read(fields.get(name) ?? entrySchema(schema, name), part)]),
      )
    }
    return { value, misfit, droppedNulls }
  }
}

/** Conversion closes an object that lists fields and says nothing of others, so it is read as closed. */
function entrySchema(schema: JsonSchema, name: string): Schema {
  const matched = entriesAt(schema, "patternProperties").find(([pattern]) => matches(pattern, name))
  return matched?.[1] ?? schemaAt(schema, "additionalProperties") ?? schema.properties === undefined
}

/** The misfit of `value` itself, whatever it contains. */
function ownMisfit(schema: JsonSchema, value: unknown): number {
  const type = kindOf(value)
  const isOfType = (name: unknown): boolean => name === type || (name === "integer" && Number.isInteger(value))
  if (schema.type !== undefined && !typesOf(schema).some(isOfType)) return WRONG_KIND
  const literals = schema.const === undefined ? schema.enum : [schema.const]
  if (Array.isArray(literals) && type !== "object" && type !== "array" && !literals.includes(value)) return WRONG_KIND

  // A bound that is not set is NaN, and no comparison with NaN holds.
  const bound = (keyword: string): number => Number(schema[keyword])
  const isOutside = (size: number, min: string, max: string): boolean => size < bound(min) || size > bound(max)
  if (Array.isArray(value)) return Number(isOutside(value.length, "minItems", "maxItems"))
  if (typeof value === "number") {
    const isOnEdge = value <= bound("exclusiveMinimum") || value >= bound("exclusiveMaximum")
    return Number(isOnEdge || isOutside(value, "minimum", "maximum"))
  }
  if (typeof value !== "string") return 0
  const isUnmatched = typeof schema.pattern === "string" && !matches(schema.pattern, value)
  return Number(isUnmatched || isOutside([...value].length, "minLength", "maxLength"))
}

const matchers = new Map<string, (text: string) => boolean>()

function matches(pattern: string, text: string): boolean {
  return cached(matchers, pattern, () => matcherOf(pattern))(text)
}
