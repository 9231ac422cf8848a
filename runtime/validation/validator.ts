// Turns each node of one schema into a check.

import type { JsonSchema } from "../facts.js"
import { isNever, listAt, type Schema, schemaAt } from "../schemas/keywords.js"
import { resolveReferences, type Target } from "../schemas/references.js"
import { summarisesBranches } from "../schemas/unions.js"
import { cached, canonicalJson, isRecord } from "../values.js"
import { arrayCheck } from "./arrays.js"
import { type Check, everyCheck, type Fault, rule } from "./faults.js"
import { expectation, kindOf, type Outlook, outlookOf, ownOutlook } from "./kinds.js"
import { objectCheck } from "./objects.js"
import { numberCheck, stringCheck } from "./scalars.js"
import { unionCheck } from "./unions.js"

/** What TypeBox's `Refine` adds to a schema. */
interface Refinement {
  check(value: unknown): boolean
  error(value: unknown): string
}

const NOT_ALLOWED: Fault = { message: "no value is allowed here" }
const pass: Check = () => undefined

export class Validator {
  readonly #targets: ReadonlyMap<JsonSchema, Target>
  readonly #checks = new Map<Schema, Check>()
  readonly #outlooks = new Map<Schema, Outlook>()

  constructor(private readonly root: JsonSchema) {
    this.#targets = resolveReferences(root)
  }

  check(schema: Schema): Check {
    return cached(this.#checks, schema, () => this.#compile(schema))
  }

  /** Compiles at the first use. */
  lazy(schema: Schema): Check {
    let check: Check | undefined
    return (value, memo) => {
      check ??= this.check(schema)
      return check(value, memo)
    }
  }

  targetOf(schema: JsonSchema): Schema | undefined {
    return this.#targets.get(schema)?.schema
  }

  outlook(schema: Schema): Outlook {
    let outlook = this.#outlooks.get(schema)
    if (!outlook) {
      // A placeholder, for a recursive reference to this schema.
      this.#outlooks.set(schema, {})
      const target = typeof schema === "boolean" ? undefined : this.targetOf(schema)
      outlook = outlookOf(schema, (inner) => this.outlook(inner), target)
      this.#outlooks.set(schema, outlook)
    }
    return outlook
  }

  #compile(schema: Schema): Check {
    if (isNever(schema)) return () => NOT_ALLOWED
    if (typeof schema === "boolean") return pass
    if (typeof schema !== "object" || schema === null) throw new Error(`The tool's schema has ${schema} for a schema.`)
    const check = this.#keywordsCheck(schema) ?? pass
    const refinements = listAt<Refinement>(schema, "~refine")
    return refinements.length === 0 ? check : (value, memo) => check(value, memo) ?? refinementFault(refinements, value)
  }

  #keywordsCheck(schema: JsonSchema): Check | undefined {
    const own = this.#ownCheck(schema)
    const others = this.#combined(schema)
    // A root union's own fields repeat those of all branches, and their faults would only confuse.
    if (own && others && schema === this.root && summarisesBranches(schema)) {
      return (value, memo) => others(value, memo) ?? own(value, memo)
    }
    return everyCheck([own, others])
  }

  /** The keywords that look at the value itself. A value of the wrong type is told only that. */
  #ownCheck(schema: JsonSchema): Check | undefined {
    const outlook = ownOutlook(schema)
    const text = stringCheck(schema)
    const number = numberCheck(schema)
    const array = arrayCheck(schema, this)
    const object = objectCheck(schema, this)
    if (!outlook.types && !outlook.values && !text && !number && !array && !object) return undefined
    const isAdmitted = typeAndValueTest(schema, outlook)
    let expected: string | undefined
    const general: Check = (value, memo) => {
      const kind = kindOf(value)
      if (!isAdmitted(value, kind)) {
        expected ??= expectation([outlook])
        return outlook.values ? { expected } : { expected, got: kind }
      }
      if (kind === "string") return text?.(value as string, memo)
      if (kind === "number") return number?.(value as number, memo)
      if (kind === "object") return object?.(value as Record<string, unknown>, memo)
      return kind === "array" ? array?.(value as unknown[], memo) : undefined
    }
    // Most nodes have one type, and most values have that type.
    switch (!outlook.values && schema.type) {
      case "string":
        return (value, memo) => (typeof value === "string" ? text?.(value, memo) : general(value, memo))
      case "number":
        return (value, memo) => (Number.isFinite(value) ? number?.(value as number, memo) : general(value, memo))
      case "array":
        return (value, memo) => (Array.isArray(value) ? array?.(value, memo) : general(value, memo))
      case "object":
        return (value, memo) => (isRecord(value) ? object?.(value, memo) : general(value, memo))
      default:
        return general
    }
  }

  /** The keywords that hand the same value to other schemas. */
  #combined(schema: JsonSchema): Check | undefined {
    const target = this.targetOf(schema)
    const [not, condition, then, otherwise] = ["not", "if", "then", "else"].map((keyword) => {
      const inner = schemaAt(schema, keyword)
      return inner === undefined ? undefined : this.lazy(inner)
    })
    return everyCheck([
      target !== undefined && this.#remembered(target),
      ...listAt(schema, "allOf").map((part) => this.lazy(part)),
      schema.anyOf !== undefined && unionCheck(listAt(schema, "anyOf"), false, this),
      schema.oneOf !== undefined && unionCheck(listAt(schema, "oneOf"), true, this),
      not && rule(`must not fit ${canonicalJson(schema.not)}`, (value, memo) => not(value, memo) !== undefined),
      condition && ((value, memo) => (condition(value, memo) ? otherwise : then)?.(value, memo)),
    ])
  }

  /**
   * Caches the verdict on each value. Many branches can reach one target with the same value, so without the cache a
   * recursive union takes time exponential in the value's depth.
   */
  #remembered(target: Schema): Check {
    const check = this.lazy(target)
    return (value, memo) => {
      let found = memo.get(target)
      if (!found) {
        found = new Map()
        memo.set(target, found)
      }
      if (found.has(value)) return found.get(value)
      // A placeholder, which ends a cycle of references that never descends into the value.
      found.set(value, NOT_ALLOWED)
      const fault = check(value, memo)
      found.set(value, fault)
      return fault
    }
  }
}

function typeAndValueTest(schema: JsonSchema, { types, values }: Outlook): (value: unknown, kind: string) => boolean {
  const [only] = types?.length === 1 ? types : []
  const takesIntegers = types?.includes("integer") === true
  const isOfType = (value: unknown, kind: string): boolean =>
    kind === only || !types || types.includes(kind) || (takesIntegers && Number.isInteger(value))
  if (!values) return isOfType
  const isInEnum = (value: unknown): boolean =>
    listAt(schema, "enum").some((it) => canonicalJson(it) === canonicalJson(value))
  const listed = schema.const !== undefined && schema.enum !== undefined ? values.filter(isInEnum) : values
  const scalars = new Set(listed)
  const composites = new Set(listed.filter((value) => typeof value === "object").map((value) => canonicalJson(value)))
  return (value, kind) =>
    isOfType(value, kind) &&
    (scalars.has(value) || (composites.size > 0 && typeof value === "object" && composites.has(canonicalJson(value))))
}

function refinementFault(refinements: readonly Refinement[], value: unknown): Fault | undefined {
  const failed = refinements.find((refinement) => !refinement.check(value))
  return failed && { message: failed.error(value) }
}
