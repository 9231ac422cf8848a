// A field that is `undefined` counts as absent, as it would be in JSON.

import type { JsonSchema } from "../facts.js"
import { entriesAt, isNever, listAt, type Schema, schemaAt } from "../schemas/keywords.js"
import { own, shortened } from "../values.js"
import { added, allOf, type Check, everyCheck, type Fault, type Memo } from "./faults.js"
import { issuesOf } from "./issues.js"
import { expectation } from "./kinds.js"
import { matcherOf } from "./patterns.js"
import { countCheck } from "./scalars.js"
import { partsInForce } from "./unevaluated.js"
import type { Validator } from "./validator.js"

type Fields = Record<string, unknown>

/** The fault of an object's member, in terms of the object. */
type MemberCheck = (key: string, value: unknown, memo: Memo) => Fault | undefined

const FIELD_KEYWORDS = ["properties", "required", "patternProperties", "additionalProperties"]

export function objectCheck(schema: JsonSchema, validator: Validator): Check<Fields> | undefined {
  const names = schemaAt(schema, "propertyNames")
  const unevaluated = schemaAt(schema, "unevaluatedProperties")
  const dependencies = ["dependencies", "dependentRequired", "dependentSchemas"].flatMap((it) => entriesAt(schema, it))
  return everyCheck<Fields>([
    FIELD_KEYWORDS.some((keyword) => schema[keyword] !== undefined) && fieldsCheck(schema, validator),
    countCheck(schema.minProperties, schema.maxProperties, "field", (fields) => keysOf(fields).length),
    names !== undefined && namesCheck(validator.lazy(names)),
    ...dependencies.map(([name, dependent]) => dependencyCheck(name, dependent, validator)),
    unevaluated !== undefined && unevaluatedCheck(schema, memberCheck(unevaluated, validator), validator),
  ])
}

/** `expected` is given where the field takes only certain values. */
export function missingField(name: string, expected?: string): Fault {
  const message = `the required field ${quoted(name)} is missing${expected ? `: expected ${expected}` : ""}`
  return { message, isOfShape: true }
}

function fieldsCheck(schema: JsonSchema, validator: Validator): Check<Fields> {
  const schemas = new Map(entriesAt(schema, "properties"))
  const required = new Set(listAt<string>(schema, "required"))
  const declared = new Map(
    [...schemas].map(([name, field]) => [
      name,
      { check: memberCheck(field, validator), isRequired: required.has(name) },
    ]),
  )
  const patterns = entriesAt(schema, "patternProperties").map(([pattern, field]) => ({
    matches: matcherOf(pattern),
    check: memberCheck(field, validator),
  }))
  const hint =
    patterns.length > 0 ? `: other names must match ${Object.keys(schema.patternProperties ?? {}).join(" or ")}` : ""
  const others = memberCheck(schemaAt(schema, "additionalProperties") ?? true, validator, hint)

  // Made once, since listing a long enum's values is slow.
  let absences: (readonly [string, Fault])[] | undefined
  function missing(fields: Fields): Fault[] {
    absences ??= [...required].map((name) => {
      const outlook = validator.outlook(schemas.get(name) ?? true)
      return [name, missingField(name, outlook.values && expectation([outlook]))]
    })
    return absences.filter(([name]) => own(fields, name) === undefined).map(([, fault]) => fault)
  }

  return (fields, memo) => {
    let faults: Fault[] | undefined
    let requiredCount = 0
    for (const key of Object.keys(fields)) {
      const value = fields[key]
      if (value === undefined) continue
      const field = declared.get(key)
      if (field?.isRequired) requiredCount++
      let isKnown = field !== undefined
      let fault = field?.check(key, value, memo)
      for (const { matches, check } of patterns) {
        if (!matches(key)) continue
        isKnown = true
        fault ??= check(key, value, memo)
      }
      if (!isKnown) fault = others(key, value, memo)
      if (fault) faults = added(faults, fault)
    }
    return allOf(requiredCount < required.size ? [...missing(fields), ...(faults ?? [])] : faults)
  }
}

function memberCheck(schema: Schema, validator: Validator, hint = ""): MemberCheck {
  if (isNever(schema)) return (key) => ({ message: `there is no field ${quoted(key)}${hint}`, isOfShape: true })
  let check: Check | undefined
  return (key, value, memo) => {
    check ??= validator.check(schema)
    const inner = check(value, memo)
    return inner && { key, inner }
  }
}

function namesCheck(check: Check): Check<Fields> {
  return (fields, memo) => {
    const faults = keysOf(fields).flatMap((key) => {
      const fault = check(key, memo)
      const why = fault && issuesOf(fault).map(({ message }) => message)
      return why ? [{ message: `the name ${quoted(key)} is not allowed: ${why.join("; ")}` }] : []
    })
    return allOf(faults)
  }
}

function dependencyCheck(name: string, dependent: Schema | readonly string[], validator: Validator): Check<Fields> {
  const check = validator.lazy(Array.isArray(dependent) ? { required: dependent } : (dependent as Schema))
  return (fields, memo) => (own(fields, name) === undefined ? undefined : check(fields, memo))
}

function unevaluatedCheck(schema: JsonSchema, check: MemberCheck, validator: Validator): Check<Fields> {
  return (fields, memo) => {
    const parts = partsInForce(schema, fields, memo, validator)
    const takesAll = (part: JsonSchema): boolean =>
      part.additionalProperties !== undefined || (part !== schema && part.unevaluatedProperties !== undefined)
    if (parts.some(takesAll)) return undefined
    const declared = new Set(parts.flatMap((part) => entriesAt(part, "properties").map(([name]) => name)))
    const patterns = parts.flatMap((part) => entriesAt(part, "patternProperties").map(([it]) => matcherOf(it)))
    const left = keysOf(fields).filter((key) => !declared.has(key) && !patterns.some((matches) => matches(key)))
    return allOf(left.flatMap((key) => check(key, fields[key], memo) ?? []))
  }
}

function keysOf(fields: Fields): string[] {
  return Object.keys(fields).filter((key) => fields[key] !== undefined)
}

function quoted(name: string): string {
  return JSON.stringify(shortened(name, 100))
}
