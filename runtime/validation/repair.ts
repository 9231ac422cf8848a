// Mends the two mistakes of form whose meaning is plain: a value sent as JSON text where no string fits, and `null` for
// an optional field that does not take it. What is valid is never changed, and what can't be mended is left as it is.

import type { JsonSchema } from "../facts.js"
import { branchesOf, entriesAt, isNever, listAt, type Schema, schemaAt } from "../schemas/keywords.js"
import { cached, isRecord, own } from "../values.js"
import { elementsOf } from "./arrays.js"
import { MAX_DEPTH } from "./depth.js"
import type { Memo } from "./faults.js"
import { admitsKind, KINDS, kindOf } from "./kinds.js"
import { matcherOf } from "./patterns.js"
import { branchOf } from "./unions.js"
import { Validator } from "./validator.js"

export interface Repair {
  readonly value: unknown
  /** Decides among the branches of a union. It is 0 if nothing was changed. */
  readonly cost: number
  /** A schema library would accept the value wrongly, by dropping a field or coercing a word to `true`. */
  readonly isSuspect: boolean
}

/** Gives nothing for a value that needs no repair and is not suspect. */
type Mend<Value = unknown> = (value: Value, memo: RepairMemo, depth: number) => Repair | undefined

/** A field that takes only listed values in one branch of a union. */
interface Tag {
  readonly name: string
  readonly values: readonly unknown[]
}

/** What one repair remembers, so that no two branches do the same work. */
class RepairMemo {
  readonly checks: Memo = new Map()
  readonly repairs = new Map<Schema, Map<object, Repair | undefined>>()
  readonly parsed = new Map<string, unknown>()
  isTooDeep = false
}

const MEMBER_KEYWORDS = ["properties", "patternProperties", "additionalProperties", "items", "prefixItems"]

/** In a union, parsing one string costs more than dropping any number of nulls. */
const DROP_COST = 1
const PARSE_COST = 2 ** 24

/** It takes time in proportion to the arguments, which it never changes in place. */
export function repairer(schema: JsonSchema): (args: unknown) => Repair | undefined {
  let mend: Mend | undefined
  return (args) => {
    mend ??= new Planner(schema).anyValue(schema)
    const memo = new RepairMemo()
    const repair = mend(args, memo, 0)
    return memo.isTooDeep ? undefined : repair
  }
}

/** Turns each node of a schema into a function, when a value first reaches it. */
class Planner {
  readonly #validator: Validator
  readonly #plans = new Map<Schema, Mend<object>>()

  constructor(root: JsonSchema) {
    this.#validator = new Validator(root)
  }

  anyValue(schema: Schema): Mend {
    if (isNever(schema)) return (value) => ({ value, cost: 0, isSuspect: true })
    const outlook = this.#validator.outlook(schema)
    const kinds = new Set(KINDS.filter((kind) => admitsKind(outlook, kind)))
    const [takesText, inside] = [kinds.has("string"), this.#inside(schema)]
    return (value, memo, depth) => {
      if (typeof value === "object" && value !== null) return inside(value, memo, depth)
      if (takesText || typeof value !== "string") return undefined
      const read = parsed(value, memo)
      if (!kinds.has(kindOf(read))) return kinds.has("boolean") ? { value, cost: 0, isSuspect: true } : undefined
      const inner = typeof read === "object" && read !== null ? inside(read, memo, depth) : undefined
      return combined({ value: read, cost: PARSE_COST, isSuspect: false }, inner)
    }
  }

  /** For an object or an array. */
  #inside(schema: Schema): Mend<object> {
    if (!isRecord(schema)) return () => undefined
    let mend: Mend<object> | undefined
    return (value, memo, depth) => {
      memo.isTooDeep ||= depth >= MAX_DEPTH
      mend ??= this.#plans.get(schema) ?? this.#plan(schema)
      return memo.isTooDeep ? undefined : mend(value, memo, depth)
    }
  }

  #plan(schema: JsonSchema): Mend<object> {
    const [target, branches] = [this.#validator.targetOf(schema), branchesOf(schema)]
    const [fields, elements] = [this.#fields(schema), this.#elements(schema)]
    const members: Mend<object> = (value, memo, depth) =>
      Array.isArray(value) ? elements(value, memo, depth) : fields(value as Record<string, unknown>, memo, depth)
    const steps = [
      ...(target === undefined ? [] : [this.#remembered(target)]),
      ...listAt(schema, "allOf").map((part) => this.#inside(part)),
      ...(branches.length > 0 ? [this.#union(branches)] : []),
      ...(MEMBER_KEYWORDS.some((keyword) => keyword in schema) ? [members] : []),
    ]
    const plan = steps.length > 0 ? steps.reduce(inTurn) : () => undefined
    this.#plans.set(schema, plan)
    return plan
  }

  #remembered(target: Schema): Mend<object> {
    const mend = this.#inside(target)
    return (value, memo, depth) => {
      const known = cached(memo.repairs, target, () => new Map())
      // The placeholder ends a cycle of references that never descends into the value.
      if (!known.has(value)) known.set(value, undefined).set(value, mend(value, memo, depth))
      return known.get(value)
    }
  }

  #union(schemas: readonly Schema[]): Mend<object> {
    const branches = schemas.map((schema) => {
      const { outlook, check, tags } = branchOf(schema, this.#validator)
      return { outlook, check, tags: [...tags].map(([name, values]) => ({ name, values })), mend: this.#inside(schema) }
    })
    const ofArrays = branches.filter(({ outlook }) => admitsKind(outlook, "array"))
    const ofObjects = branches.filter(({ outlook }) => admitsKind(outlook, "object"))
    return (value, memo, depth) => {
      const meant = isRecord(value) ? ofObjects.filter(({ tags }) => mayHaveTags(value, tags, memo)) : ofArrays
      if (meant.length <= 1) return meant[0]?.mend(value, memo, depth)
      let best: Repair | undefined
      let isSuspect = false
      for (const { mend, check } of meant) {
        const repair = mend(value, memo, depth)
        isSuspect ||= repair?.isSuspect === true
        if (memo.isTooDeep || check(repair ? repair.value : value, memo.checks)) continue
        if (!repair?.cost) return undefined
        if (!best || repair.cost < best.cost) best = repair
      }
      return best ?? (isSuspect ? { value, cost: 0, isSuspect } : undefined)
    }
  }

  #fields(schema: JsonSchema): Mend<Record<string, unknown>> {
    const required = new Set(listAt<string>(schema, "required"))
    const declared = new Map(
      entriesAt(schema, "properties").map(([name, field]) => {
        const mend = this.anyValue(field)
        return [name, required.has(name) ? mend : this.#optional(field, mend)]
      }),
    )
    const patterns = entriesAt(schema, "patternProperties").map(([pattern, field]) => ({
      matches: matcherOf(pattern),
      mend: this.anyValue(field),
    }))
    const others = this.anyValue(schemaAt(schema, "additionalProperties") ?? true)
    // Objects of one schema mostly list their keys in one order, which spares looking each up.
    const [lastKeys, lastMends]: [string[], Mend[]] = [[], []]
    return (fields, memo, depth) => {
      let repairs: Map<string, Repair> | undefined
      let at = 0
      for (const key in fields) {
        let mend = lastKeys[at] === key ? lastMends[at] : undefined
        if (!mend) {
          mend = declared.get(key) ?? patterns.find(({ matches }) => matches(key))?.mend ?? others
          if (at < declared.size) [lastKeys[at], lastMends[at]] = [key, mend]
        }
        at++
        const value = fields[key]
        const repair = value === undefined ? undefined : mend(value, memo, depth + 1)
        if (repair) repairs = (repairs ?? new Map()).set(key, repair)
      }
      if (!repairs) return undefined
      const entries = Object.entries(fields).map(([key, value]) => [key, (repairs.get(key) ?? { value }).value])
      return summed(repairs.values(), fields, Object.fromEntries(entries.filter(([, value]) => value !== undefined)))
    }
  }

  #optional(field: Schema, mend: Mend): Mend {
    const check = this.#validator.lazy(field)
    return (value, memo, depth) =>
      value === null && check(null, memo.checks)
        ? { value: undefined, cost: DROP_COST, isSuspect: false }
        : mend(value, memo, depth)
  }

  #elements(schema: JsonSchema): Mend<unknown[]> {
    const { prefix, rest = true } = elementsOf(schema)
    const [first, later] = [prefix.map((element) => this.anyValue(element)), this.anyValue(rest)]
    return (list, memo, depth) => {
      let repairs: Map<number, Repair> | undefined
      for (let at = 0; at < list.length; at++) {
        const repair = (first[at] ?? later)(list[at], memo, depth + 1)
        if (repair) repairs = (repairs ?? new Map()).set(at, repair)
      }
      return (
        repairs &&
        summed(
          repairs.values(),
          list,
          list.map((value, at) => (repairs.get(at) ?? { value }).value),
        )
      )
    }
  }
}

/** A tag may itself need repair. */
function mayHaveTags(fields: Record<string, unknown>, tags: readonly Tag[], memo: RepairMemo): boolean {
  for (const { name, values } of tags) {
    const tag = own(fields, name) ?? undefined
    if (tag === undefined || values.includes(tag)) continue
    if (typeof tag !== "string" || values.some((it) => typeof it === "string")) return false
    if (!values.includes(parsed(tag, memo))) return false
  }
  return true
}

/** Nothing for what is not JSON, or is a whole number that would lose digits. */
function parsed(text: string, memo: RepairMemo): unknown {
  if (memo.parsed.has(text)) return memo.parsed.get(text)
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch {}
  if (/^\s*-?\d+\s*$/.test(text) && !Number.isSafeInteger(value)) value = undefined
  memo.parsed.set(text, value)
  return value
}

function inTurn(first: Mend<object>, second: Mend<object>): Mend<object> {
  return (value, memo, depth) => {
    const repair = first(value, memo, depth)
    return repair ? combined(repair, second(repair.value as object, memo, depth)) : second(value, memo, depth)
  }
}

function combined(first: Repair, second: Repair | undefined): Repair {
  return second ? summed([first, second], second.value, second.value) : first
}

function summed(repairs: Iterable<Repair>, original: unknown, mended: unknown): Repair {
  let [cost, isSuspect] = [0, false]
  for (const repair of repairs) [cost, isSuspect] = [cost + repair.cost, isSuspect || repair.isSuspect]
  return { value: cost > 0 ? mended : original, cost, isSuspect }
}
