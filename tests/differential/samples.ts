// Values that are in a schema, and values that are near it.

import fc from "fast-check"
import type { Random } from "../support/random.js"

/** The keywords that toolc writes for a type, without those that only tags give. */
export interface Schema {
  $ref?: string
  $defs?: Record<string, Schema>
  anyOf?: Schema[]
  not?: Schema
  enum?: unknown[]
  type?: string
  pattern?: string
  properties?: Record<string, Schema>
  required?: string[]
  additionalProperties?: Schema | false
  patternProperties?: Record<string, Schema>
  prefixItems?: Schema[]
  items?: Schema | false
  minItems?: number
  maxItems?: number
}

/** Below this, a value has only what it must have. */
const FULL_DEPTH = 4
const MAX_DEPTH = 12

const STRANGERS = ["a", "b", "z", "", 0, 1, 7, true, false, null, [], ["a"], [1], {}]

/** Thrown where a schema has no value, or none that is small enough. */
class NoValue extends Error {}

export class Sampler {
  constructor(
    private readonly random: Random,
    private readonly root: Schema,
  ) {}

  /** A value of the schema, if this try finds one. The fields that it leaves out are `undefined`. */
  member(): unknown {
    try {
      return this.valueOf(this.root, 0)
    } catch (error) {
      if (error instanceof NoValue) return undefined
      throw error
    }
  }

  /** `value`, with one part replaced, removed or added. */
  damaged(value: unknown): unknown {
    const { random } = this
    if (typeof value !== "object" || value === null || random.chance(15)) return random.pick(STRANGERS)
    if (Array.isArray(value)) {
      if (value.length === 0 || random.chance(20)) return [...value, random.pick(STRANGERS)]
      const at = random.below(value.length)
      return random.chance(20) ? value.slice(0, at) : value.with(at, this.damaged(value[at]))
    }
    const entries = Object.entries(value)
    if (entries.length === 0) return random.pick(STRANGERS)
    const [key, part] = random.pick(entries)
    return { ...value, [key]: random.chance(15) ? undefined : this.damaged(part) }
  }

  private valueOf(schema: Schema, depth: number): unknown {
    const { random } = this
    if (schema.not || depth > MAX_DEPTH) throw new NoValue()
    if (schema.$ref) return this.valueOf(this.definition(schema.$ref), depth)
    if (schema.anyOf) return this.valueOf(random.pick(schema.anyOf), depth)
    if (schema.enum) return random.pick(schema.enum)
    switch (schema.type) {
      case "string":
        return schema.pattern ? this.matching(schema.pattern) : random.pick(["a", "z", ""])
      case "number":
        return random.pick([0, 1, 7.5])
      case "boolean":
        return random.chance(50)
      case "null":
        return null
      case "array":
        return this.array(schema, depth + 1)
      case "object":
        return this.object(schema, depth + 1)
      default:
        return random.pick(STRANGERS)
    }
  }

  private definition(reference: string): Schema {
    return reference === "#" ? this.root : (this.root.$defs?.[reference.replace("#/$defs/", "")] as Schema)
  }

  private array({ prefixItems = [], items = {}, minItems = 0, maxItems }: Schema, depth: number): unknown[] {
    const most = depth > FULL_DEPTH ? minItems : (maxItems ?? prefixItems.length + 2)
    return this.random.times(minItems, most, (at) => this.valueOf(prefixItems[at] ?? (items || { not: {} }), depth))
  }

  private object(schema: Schema, depth: number): Record<string, unknown> {
    const { properties = {}, required = [], patternProperties = {}, additionalProperties } = schema
    const isWanted = (part: Schema) => !part.not && depth <= FULL_DEPTH && this.random.chance(60)
    const value: Record<string, unknown> = {}
    for (const [pattern, part] of Object.entries(patternProperties)) {
      // The pattern of a numeric key also admits spellings that JavaScript never prints.
      const key = new RegExp(pattern).test("7") ? "7" : this.matching(pattern)
      if (isWanted(part)) value[key] = this.valueOf(part, depth)
    }
    if (additionalProperties && isWanted(additionalProperties)) value.other = this.valueOf(additionalProperties, depth)
    for (const [key, part] of Object.entries(properties)) {
      value[key] = required.includes(key) || isWanted(part) ? this.valueOf(part, depth) : undefined
    }
    return value
  }

  private matching(pattern: string): string {
    const strings = fc.stringMatching(new RegExp(pattern), { size: "xsmall" })
    return fc.sample(strings, { seed: this.random.below(1 << 30), numRuns: 1 })[0] as string
  }
}
