// A reference JSON Schema for a type, read off the TypeScript checker, and sample values for it.

import type { Checker, Type, TypeScript6 } from "./typescript6.js"

interface Schema {
  $ref?: string
  anyOf?: Schema[]
  const?: unknown
  enum?: unknown[]
  type?: string
  items?: Schema | false
  properties?: Record<string, Schema | false>
  required?: string[]
  additionalProperties?: Schema | false
}

export interface Reference extends Schema {
  $defs: Record<string, Schema>
}

/** Thrown for a type whose JSON form is a matter of policy, which this comparison leaves out. */
export class OutOfScope extends Error {}

const CONSTRAINT_TAGS = /^(min|max|exclusive|multipleOf|pattern|format|integer|uniqueItems)/

const PRIMITIVES: Record<string, unknown> = { string: "text", number: 1.5, null: null }

const targetOf = ($defs: Reference["$defs"], { $ref = "" }: Schema) => $defs[$ref.replace("#/$defs/", "")]

export function referenceSchema(ts: TypeScript6, checker: Checker, root: Type): Reference {
  const $defs: Reference["$defs"] = {}
  let objects = 0
  const { TypeFlags } = ts

  function convert(type: Type): Schema | false {
    if (type.intrinsicName === "error") throw new OutOfScope()
    if (type.flags & (TypeFlags.Any | TypeFlags.Unknown)) return {}
    if (type.flags & TypeFlags.Never) return false
    if (type.isStringLiteral() || type.isNumberLiteral()) return { const: type.value }
    if (type.flags & TypeFlags.BooleanLiteral) return { const: type.intrinsicName === "true" }
    for (const name of ["String", "Number", "Null"] as const) {
      if (type.flags & TypeFlags[name]) return { type: name.toLowerCase() }
    }
    if (type.flags & TypeFlags.Undefined) return false
    if (type.isUnion()) {
      const members = type.types.map(convert).filter((member) => member !== false)
      if (members.length === 0) return false
      return members.every((m) => "const" in m) ? { enum: members.map((m) => m.const) } : { anyOf: members }
    }
    const primitive = type.isIntersection() && type.types.find((m) => m.flags & (TypeFlags.String | TypeFlags.Number))
    if (primitive) return convert(primitive)
    if (checker.isArrayType(type)) {
      if (!(type.id in $defs)) {
        $defs[type.id] = { type: "array" }
        $defs[type.id] = { type: "array", items: convert(checker.getTypeArguments(type)[0]) }
      }
      return { $ref: `#/$defs/${type.id}` }
    }
    if (!(type.flags & (TypeFlags.Object | TypeFlags.Intersection)) || checker.isArrayLikeType(type))
      throw new OutOfScope()
    if (!(type.id in $defs)) {
      if (objects++ > 150) throw new OutOfScope()
      $defs[type.id] = { type: "object" }
      $defs[type.id] = convertObject(type)
    }
    return { $ref: `#/$defs/${type.id}` }
  }

  function convertObject(type: Type): Schema {
    const rest = type.getStringIndexType()
    const properties = type.getProperties()
    if (type.getCallSignatures().length || type.getNumberIndexType() || (!rest && !properties.length))
      throw new OutOfScope()
    const additionalProperties = rest ? convert(rest) : false
    const [fields, required]: [Record<string, Schema | false>, string[]] = [{}, []]
    for (const property of properties) {
      if (property.getJsDocTags(checker).some((tag) => CONSTRAINT_TAGS.test(tag.name))) throw new OutOfScope()
      const value = checker.getTypeOfSymbol(property)
      const omittable = (value.isUnion() ? value.types : [value]).some((m) => m.flags & TypeFlags.Undefined)
      fields[property.name] = convert(value)
      if (!omittable && !(property.flags & ts.SymbolFlags.Optional)) required.push(property.name)
    }
    return { type: "object", properties: fields, required, additionalProperties }
  }

  const schema = convert(root)
  const isObject = (branch: Schema) => targetOf($defs, branch)?.type === "object"
  if (!schema || !(schema.anyOf ?? [schema]).every(isObject)) throw new OutOfScope()
  return { ...schema, $defs }
}

const isContainer = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null

/** Values that follow the schema, and as many with one place changed. Seeded, so runs repeat. */
export function samples(schema: Reference, count: number): unknown[] {
  let state = 1
  const random = () => {
    state = (state * 48271) % 2147483647
    return state / 2147483647
  }
  const pick = <T>(list: readonly T[]) => list[Math.floor(random() * list.length)]

  function value(node: Schema | false | undefined, depth: number): unknown {
    if (!node || depth > 12) return null
    if (node.$ref) return value(targetOf(schema.$defs, node), depth)
    if (node.anyOf) return value(pick(node.anyOf), depth)
    if (node.enum) return pick(node.enum)
    if ("const" in node) return node.const
    if (node.type === "array") return depth < 6 && node.items ? [value(node.items, depth + 1)] : []
    if (node.type !== "object") return PRIMITIVES[node.type ?? "string"]
    const chance = 1 / (depth + 2)
    const kept = Object.entries(node.properties ?? {}).filter(
      ([key, sub]) => node.required?.includes(key) || (sub && random() < chance),
    )
    if (node.additionalProperties && depth < 6) kept.push(["anyKey", node.additionalProperties])
    return Object.fromEntries(kept.map(([key, sub]) => [key, value(sub, depth + 1)]))
  }

  function damage(parent: Record<string, unknown>): void {
    const key = pick(Object.keys(parent))
    const child = key === undefined ? undefined : parent[key]
    if (isContainer(child) && random() < 0.7) {
      damage(child)
      return
    }
    const roll = random()
    if (Array.isArray(parent)) parent[0] = pick([null, 7, "other", true])
    else if (key === undefined || roll < 0.15) parent.unlistedKey = 1
    else if (roll < 0.45) delete parent[key]
    else parent[key] = pick([null, 7, "other", true, [], {}])
  }

  return Array.from({ length: count }, (_, index) => {
    const sample = value(schema, 0)
    if (index % 2 && isContainer(sample)) damage(sample)
    return sample
  })
}
