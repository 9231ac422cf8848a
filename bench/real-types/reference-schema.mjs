// A reference JSON Schema for a type, read off the TypeScript checker, and sample values for it.

/** Thrown for a type whose JSON form is a matter of policy, which this comparison leaves out. */
export class OutOfScope extends Error {}

const CONSTRAINT_TAGS = /^(min|max|exclusive|multipleOf|pattern|format|integer|uniqueItems)/

export function referenceSchema(ts, checker, root) {
  const $defs = {}
  let objects = 0
  const { TypeFlags } = ts

  function convert(type) {
    if (type.intrinsicName === "error") throw new OutOfScope()
    if (type.flags & (TypeFlags.Any | TypeFlags.Unknown)) return {}
    if (type.flags & TypeFlags.Never) return false
    if (type.isStringLiteral() || type.isNumberLiteral()) return { const: type.value }
    if (type.flags & TypeFlags.BooleanLiteral) return { const: type.intrinsicName === "true" }
    for (const name of ["String", "Number", "Null"]) {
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
        $defs[type.id].items = convert(checker.getTypeArguments(type)[0])
      }
      return { $ref: `#/$defs/${type.id}` }
    }
    if (!(type.flags & (TypeFlags.Object | TypeFlags.Intersection)) || checker.isArrayLikeType(type))
      throw new OutOfScope()
    if (!(type.id in $defs)) {
      if (objects++ > 150) throw new OutOfScope()
      $defs[type.id] = { type: "object", properties: {}, required: [] }
      fillObject(type, $defs[type.id])
    }
    return { $ref: `#/$defs/${type.id}` }
  }

  function fillObject(type, schema) {
    const rest = type.getStringIndexType()
    const properties = type.getProperties()
    if (type.getCallSignatures().length || type.getNumberIndexType() || (!rest && !properties.length))
      throw new OutOfScope()
    schema.additionalProperties = rest ? convert(rest) : false
    for (const property of properties) {
      if (property.getJsDocTags(checker).some((tag) => CONSTRAINT_TAGS.test(tag.name))) throw new OutOfScope()
      const value = checker.getTypeOfSymbol(property)
      const omittable = (value.isUnion() ? value.types : [value]).some((m) => m.flags & TypeFlags.Undefined)
      schema.properties[property.name] = convert(value)
      if (!omittable && !(property.flags & ts.SymbolFlags.Optional)) schema.required.push(property.name)
    }
  }

  const schema = convert(root)
  const isObject = ({ $ref }) => $defs[$ref?.split("/").pop()]?.type === "object"
  if (!schema || !(schema.anyOf ?? [schema]).every(isObject)) throw new OutOfScope()
  return { ...schema, $defs }
}

/** Values that follow the schema, and as many with one place changed. Seeded, so runs repeat. */
export function samples(schema, count) {
  let state = 1
  const random = () => {
    state = (state * 48271) % 2147483647
    return state / 2147483647
  }
  const pick = (list) => list[Math.floor(random() * list.length)]

  function value(node, depth) {
    if (!node || depth > 12) return null
    if (node.$ref) return value(schema.$defs[node.$ref.split("/").pop()], depth)
    if (node.anyOf) return value(pick(node.anyOf), depth)
    if (node.enum) return pick(node.enum)
    if ("const" in node) return node.const
    if (node.type === "array") return depth < 6 && node.items ? [value(node.items, depth + 1)] : []
    if (node.type !== "object") return { string: "text", number: 1.5, null: null }[node.type ?? "string"]
    const chance = 1 / (depth + 2)
    const kept = Object.entries(node.properties).filter(
      ([key, sub]) => node.required.includes(key) || (sub && random() < chance),
    )
    if (node.additionalProperties && depth < 6) kept.push(["anyKey", node.additionalProperties])
    return Object.fromEntries(kept.map(([key, sub]) => [key, value(sub, depth + 1)]))
  }

  function damage(parent) {
    const key = pick(Object.keys(parent))
    if (parent[key] && typeof parent[key] === "object" && random() < 0.7) return damage(parent[key])
    const roll = random()
    if (Array.isArray(parent)) parent[0] = pick([null, 7, "other", true])
    else if (key === undefined || roll < 0.15) parent.unlistedKey = 1
    else if (roll < 0.45) delete parent[key]
    else parent[key] = pick([null, 7, "other", true, [], {}])
  }

  return Array.from({ length: count }, (_, index) => {
    const sample = value(schema, 0)
    if (index % 2) damage(sample)
    return sample
  })
}
