export interface JsonSchema {
  [keyword: string]: unknown
  $ref?: string
  properties?: Record<string, JsonSchema>
  patternProperties?: Record<string, JsonSchema>
  required?: string[]
}

const ANNOTATIONS = ["description", "default"]
const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength"]
const MAX_DEPTH = 6

/** What a schema says of each place in a value. Two spellings of a union or a reference give the same lines. */
export function statements(root: JsonSchema): Set<string> {
  const lines = new Set<string>()
  const visit = (node: unknown, path: string[]): void => {
    if (typeof node !== "object" || node === null || path.length > MAX_DEPTH) return
    const schema = node as JsonSchema
    const say = (text: string) => lines.add(`${path.join("/")} ${text}`)
    for (const keyword of [...ANNOTATIONS, ...BOUNDS]) {
      // The range of safe integers goes unsaid.
      const isSaid = keyword in schema && Math.abs(Number(schema[keyword])) !== Number.MAX_SAFE_INTEGER
      if (isSaid) say(`${keyword}: ${JSON.stringify(schema[keyword])}`)
    }
    for (const [name, field] of Object.entries(schema.properties ?? {})) {
      if (schema.required?.includes(name)) say(`requires ${name}`)
      visit(field, [...path, name])
    }
    const parts = [
      schema.prefixItems,
      schema.items,
      schema.additionalItems,
      schema.additionalProperties,
      Object.values(schema.patternProperties ?? {}),
    ]
    for (const part of parts.flat()) visit(part, [...path, "*"])
    const target = schema.$ref && pointed(root, schema.$ref)
    for (const branch of [target, schema.anyOf, schema.oneOf, schema.allOf].flat()) visit(branch, path)
  }
  visit(root, [])
  return lines
}

function pointed(root: JsonSchema, pointer: string): unknown {
  if (!pointer.startsWith("#")) return identified(root, pointer)
  const keys = pointer.split("/").slice(1)
  return keys.reduce((node: JsonSchema, key) => node[key] as JsonSchema, root)
}

function identified(node: unknown, id: string): unknown {
  if (typeof node !== "object" || node === null) return undefined
  return "$id" in node && node.$id === id
    ? node
    : Object.values(node)
        .map((part) => identified(part, id))
        .find(Boolean)
}
