import type { JsonSchema } from "../facts.js"
import { type Check, everyCheck, rule } from "./faults.js"
import { formatOf } from "./formats.js"
import { matcherOf } from "./patterns.js"

export function stringCheck(schema: JsonSchema): Check<string> | undefined {
  const { pattern, format } = schema
  const known = typeof format === "string" ? formatOf(format) : undefined
  return everyCheck<string>([
    countCheck(schema.minLength, schema.maxLength, "character", characterCount),
    typeof pattern === "string" && rule(`must match the pattern ${pattern}`, matcherOf(pattern)),
    known && rule(`must have the format ${format}${known.example ? `, as in ${known.example}` : ""}`, known.test),
  ])
}

export function numberCheck(schema: JsonSchema): Check<number> | undefined {
  const { minimum, maximum, multipleOf } = schema
  // In draft 4 and OpenAPI 3.0 these two are flags on the others.
  const above = schema.exclusiveMinimum === true ? minimum : schema.exclusiveMinimum
  const below = schema.exclusiveMaximum === true ? maximum : schema.exclusiveMaximum
  return everyCheck<number>([
    typeof minimum === "number" && rule(`must be at least ${minimum}`, (value) => value >= minimum),
    typeof maximum === "number" && rule(`must be at most ${maximum}`, (value) => value <= maximum),
    typeof above === "number" && rule(`must be greater than ${above}`, (value) => value > above),
    typeof below === "number" && rule(`must be less than ${below}`, (value) => value < below),
    typeof multipleOf === "number" && rule(`must be a multiple of ${multipleOf}`, (it) => isMultiple(it, multipleOf)),
  ])
}

/** Bounds on how many of `noun` a value has. */
export function countCheck<Value>(
  min: unknown,
  max: unknown,
  noun: string,
  countOf: (value: Value) => number,
): Check<Value> | undefined {
  if (typeof min !== "number" && typeof max !== "number") return undefined
  return (value) => countFault(countOf(value), min, max, noun)
}

export function countFault(count: number, min: unknown, max: unknown, noun: string): { message: string } | undefined {
  const isUnder = typeof min === "number" && count < min
  if (!isUnder && !(typeof max === "number" && count > max)) return undefined
  const bound = isUnder ? min : max
  const relation = min === max ? "exactly" : isUnder ? "at least" : "at most"
  return { message: `must have ${relation} ${bound} ${noun}${bound === 1 ? "" : "s"}, not ${count}` }
}

function characterCount(text: string): number {
  return text.length - (text.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0)
}

/** 19.99 is a multiple of 0.01 as written, though not in binary. */
function isMultiple(value: number, step: number): boolean {
  if (Number.isInteger(step)) return value % step === 0
  const quotient = value / step
  return Math.abs(quotient - Math.round(quotient)) <= 4 * Number.EPSILON * Math.abs(quotient)
}
