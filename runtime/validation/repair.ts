// Mends the two mistakes of form whose meaning is plain: a value sent as JSON text where no string fits, and `null` for
// an optional field that does not take it. What is valid is never changed, and what can't be mended is left as it is.

import type { JsonSchema } from "../facts.js"
import { branchesOf, entriesAt, isNever, listAt, type Schema, schemaAt } from "../schemas/keywords.js"
import { isRecord, own } from "../values.js"
import { elementsOf } from "./arrays.js"
import { Compiler } from "./compiler.js"
import { MAX_DEPTH } from "./depth.js"
import type { Memo } from "./faults.js"
import { admitsKind, KINDS, kindOf } from "./kinds.js"
import { matcherOf } from "./patterns.js"
import { branchOf } from "./unions.js"

export interface Repair {
  readonly value: unknown
  /** Decides among the branches of a union. It is 0 if nothing was changed. */
  readonly cost: number
  /** It has what a schema library would misread and not refuse: a field to drop, or a word to coerce to `true`. */
  readonly isSuspect: boolean
}

/** Gives nothing for a value that needs no repair and is not suspect. */
type Mend<Value = unknown> = (value: Value, run: Run, depth: number) => Repair | undefined

/** A field that takes only listed values in one branch of a union. */
interface Tag {
  readonly name: string
  readonly values: readonly unknown[]
}

/** What one repair remembers, so that no two branches do the same work. */
class Run {
  readonly checks: Memo = new Map()
  readonly repairs = new Map<Schema, Map<object, Repair | undefined>>()
  readonly parsed = new Map<string, unknown>()
  isTooDeep = false
}

const MEMBER_KEYWORDS = ["properties", "patternProperties", "additionalProperties", "items", "prefixItems"]

/** A branch that takes a string as it is beats one that parses it, however many nulls either drops. */
const DROP_COST = 1
const PARSE_COST = 2 ** 24

/** It takes time in proportion to the arguments, which it never changes in place. */
export function repairer(schema: JsonSchema): (args: unknown) => Repair | undefined {
  let mend: Mend | undefined
  return (args) => {
    mend ??= new Planner(schema).anyValue(schema)
    const run = new Run()
    const repair = mend(args, run, 0)
    return run.isTooDeep ? undefined : repair
  }
}

/** Turns each node of a schema into a function, when a value first reaches it. */
class Planner {
  readonly #compiler: Compiler
  readonly #plans = new Map<Schema, Mend<object>>()

  constructor(root: JsonSchema) {
    this.#compiler = new Compiler(root)
  }

  anyValue(schema: Schema): Mend {
    if (isNever(schema)) return (value) => ({ value, cost: 0, isSuspect: true })
    const outlook = this.#compiler.outlook(schema)
    const kinds = new Set(KINDS.filter((kind) => admitsKind(outlook, kind)))
    const [takesText, inside] = [kinds.has("string"), this.#inside(schema)]
    return (value, run, depth) => {
      if (typeof value === "object" && value !== null) return inside(value, run, depth)
      if (takesText || typeof value !== "string") return undefined
      const read = parsed(value, run)
      if (!kinds.has(kindOf(read))) return kinds.has("boolean") ? { value, cost: 0, isSuspect: true } : undefined
      const inner = typeof read === "object" && read !== null ? inside(read, run, depth) : undefined
      return combined({ value: read, cost: PARSE_COST, isSuspect: false }, inner)
    }
  }

  /** For an object or an array. */
  #inside(schema: Schema): Mend<object> {
    if (!isRecord(schema)) return () => undefined
    let mend: Mend<object> | undefined
    return (value, run, depth) => {
      run.isTooDeep ||= depth >= MAX_DEPTH
      mend ??= this.#plans.get(schema) ?? this.#plan(schema)
      return run.isTooDeep ? undefined : mend(value, run, depth)
    }
  }

  #plan(schema: JsonSchema): Mend<object> {
    const [target, branches] = [this.#compiler.targetOf(schema), branchesOf(schema)]
    const [fields, elements] = [this.#fields(schema), this.#elements(schema)]
    const members: Mend<object> = (value, run, depth) =>
      Array.isArray(value) ? elements(value, run, depth) : fields(value as Record<string, unknown>, run, depth)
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
    return (value, run, depth) => {
      const known = run.repairs.get(target) ?? new Map<object, Repair | undefined>()
      run.repairs.set(target, known)
      // The first entry ends a circle of references that consumes nothing.
      if (!known.has(value)) known.set(value, undefined).set(value, mend(value, run, depth))
      return known.get(value)
    }
  }

  #union(schemas: readonly Schema[]): Mend<object> {
    const branches = schemas.map((schema) => {
      const { outlook, check, tags } = branchOf(schema, this.#compiler)
      return { outlook, check, tags: [...tags].map(([name, values]) => ({ name, values })), mend: this.#inside(schema) }
    })
    const ofArrays = branches.filter(({ outlook }) => admitsKind(outlook, "array"))
    const ofObjects = branches.filter(({ outlook }) => admitsKind(outlook, "object"))
    return (value, run, depth) => {
      const meant = isRecord(value) ? ofObjects.filter(({ tags }) => mayHaveTags(value, tags, run)) : ofArrays
      if (meant.length <= 1) return meant[0]?.mend(value, run, depth)
      let best: Repair | undefined
      let isSuspect = false
      for (const { mend, check } of meant) {
        const repair = mend(value, run, depth)
        isSuspect ||= repair?.isSuspect === true
        if (run.isTooDeep || check(repair ? repair.value : value, run.checks)) continue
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
    return (fields, run, depth) => {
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
        const repair = value === undefined ? undefined : mend(value, run, depth + 1)
        if (repair) repairs = (repairs ?? new Map()).set(key, repair)
      }
      if (!repairs) return undefined
      const entries = Object.entries(fields).map(([key, value]) => [key, (repairs.get(key) ?? { value }).value])
      return summed(repairs.values(), fields, Object.fromEntries(entries.filter(([, value]) => value !== undefined)))
    }
  }

  #optional(field: Schema, mend: Mend): Mend {
    const check = this.#compiler.lazy(field)
    return (value, run, depth) =>
      value === null && check(null, run.checks)
        ? { value: undefined, cost: DROP_COST, isSuspect: false }
        : mend(value, run, depth)
  }

  #elements(schema: JsonSchema): Mend<unknown[]> {
    const { prefix, rest = true } = elementsOf(schema)
    const [first, later] = [prefix.map((element) => this.anyValue(element)), this.anyValue(rest)]
    return (list, run, depth) => {
      let repairs: Map<number, Repair> | undefined
      for (let at = 0; at < list.length; at++) {
        const repair = (first[at] ?? later)(list[at], run, depth + 1)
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
function mayHaveTags(fields: Record<string, unknown>, tags: readonly Tag[], run: Run): boolean {
  for (const { name, values } of tags) {
    const tag = own(fields, name) ?? undefined
    if (tag === undefined || values.includes(tag)) continue
    if (typeof tag !== "string" || values.some((it) => typeof it === "string")) return false
    if (!values.includes(parsed(tag, run))) return false
  }
  return true
}

/** Nothing for what is not JSON, or is a whole number that would lose digits. */
function parsed(text: string, run: Run): unknown {
  if (run.parsed.has(text)) return run.parsed.get(text)
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch {}
  if (/^\s*-?\d+\s*$/.test(text) && !Number.isSafeInteger(value)) value = undefined
  run.parsed.set(text, value)
  return value
}

function inTurn(first: Mend<object>, second: Mend<object>): Mend<object> {
  return (value, run, depth) => {
    const repair = first(value, run, depth)
    return repair ? combined(repair, second(repair.value as object, run, depth)) : second(value, run, depth)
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
