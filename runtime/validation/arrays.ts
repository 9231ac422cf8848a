import type { JsonSchema } from "../facts.js"
import { listAt, type Schema, schemaAt } from "../schemas/keywords.js"
import { canonicalJson } from "../values.js"
import { added, allOf, type Check, everyCheck, type Fault } from "./faults.js"
import { countCheck, countFault } from "./scalars.js"
import { partsInForce } from "./unevaluated.js"
import type { Validator } from "./validator.js"

export function arrayCheck(schema: JsonSchema, validator: Validator): Check<unknown[]> | undefined {
  const { prefix, rest } = elementsOf(schema)
  const closedLength = rest === false ? prefix.length : Number.POSITIVE_INFINITY
  const maxItems = Math.min(closedLength, Number(schema.maxItems ?? closedLength))
  const contains = schemaAt(schema, "contains")
  const unevaluated = schemaAt(schema, "unevaluatedItems")
  return everyCheck<unknown[]>([
    countCheck(schema.minItems, Number.isFinite(maxItems) ? maxItems : undefined, "item", (list) => list.length),
    (prefix.length > 0 || Boolean(rest)) && elementsCheck(prefix, rest || true, validator),
    schema.uniqueItems === true && firstRepeat,
    contains !== undefined && containsCheck(schema, contains, validator),
    unevaluated !== undefined && unevaluatedCheck(schema, validator.lazy(unevaluated), validator),
  ])
}

/** Before draft 2020-12, a tuple was a list under `items`. */
export function elementsOf(schema: JsonSchema): { prefix: readonly Schema[]; rest: Schema | undefined } {
  return Array.isArray(schema.items)
    ? { prefix: schema.items, rest: schemaAt(schema, "additionalItems") }
    : { prefix: listAt(schema, "prefixItems"), rest: schemaAt(schema, "items") }
}

function elementsCheck(prefix: readonly Schema[], rest: Schema, validator: Validator): Check<unknown[]> {
  const checks = prefix.map((element) => validator.lazy(element))
  const restCheck = validator.lazy(rest)
  return (list, memo) => {
    let faults: Fault[] | undefined
    for (let key = 0; key < list.length; key++) {
      const inner = (checks[key] ?? restCheck)(list[key], memo)
      if (inner) faults = added(faults, { key, inner })
    }
    return allOf(faults)
  }
}

function firstRepeat(list: readonly unknown[]): Fault | undefined {
  if (list.length < 2) return undefined
  const places = new Map<string, number>()
  for (const [key, element] of list.entries()) {
    const json = canonicalJson(element)
    if (places.has(json)) return { key, inner: { message: `repeats item ${places.get(json)}, and all must differ` } }
    places.set(json, key)
  }
  return undefined
}

function containsCheck(schema: JsonSchema, contains: Schema, validator: Validator): Check<unknown[]> {
  const check = validator.lazy(contains)
  return (list, memo) => {
    const count = list.filter((element) => !check(element, memo)).length
    const fault = countFault(count, schema.minContains ?? 1, schema.maxContains, "matching item")
    return fault && { message: `${fault.message}. An item matches if it fits ${canonicalJson(contains)}` }
  }
}

function unevaluatedCheck(schema: JsonSchema, check: Check, validator: Validator): Check<unknown[]> {
  return (list, memo) => {
    const parts = partsInForce(schema, list, memo, validator)
    const evaluates = (part: JsonSchema, key: number): boolean => {
      const { prefix, rest } = elementsOf(part)
      if (key < prefix.length || rest !== undefined) return true
      if (part !== schema && part.unevaluatedItems !== undefined) return true
      return !validator.check(schemaAt(part, "contains") ?? false)(list[key], memo)
    }
    const faults = list.flatMap((element, key) => {
      const inner = parts.some((part) => evaluates(part, key)) ? undefined : check(element, memo)
      return inner ? [{ key, inner }] : []
    })
    return allOf(faults)
  }
}
