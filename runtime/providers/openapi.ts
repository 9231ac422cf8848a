// Respells a schema in the subset of OpenAPI that Gemini takes in `parameters`, and reads arguments back from it.
//
// That subset has no references, maps, tuples or untyped values. So a map travels as a list of entries, and what has no
// finite form as JSON text. A bound that has no keyword goes into the description, and validation still enforces it.

import type { JsonSchema } from "../facts.js"
import {
  branchesOf,
  entriesAt,
  isNever,
  listAt,
  literalsOf,
  type Schema,
  schemaAt,
  targetOf,
  typesOf,
  without,
} from "../schemas/keywords.js"
import { summarisesBranches } from "../schemas/unions.js"
import { kindOf } from "../validation/kinds.js"
import { isRecord } from "../values.js"
import { withNotes } from "./notes.js"
import type { PathStep } from "./places.js"

/** Whether a value is valid for a part of `OpenApiForm.root`. It tells the branches of a union apart. */
type Fits = (schema: Schema, value: unknown) => boolean

/** A value that is not in the expected form comes back as it is, for validation to judge. */
type Decode = (value: unknown, fits: Fits) => unknown

interface Form {
  readonly schema: JsonSchema
  /** Absent where values arrive as the tool takes them. */
  readonly decode?: Decode
}

export interface OpenApiForm extends Form {
  readonly root: JsonSchema
  /** The places that need decoding. */
  readonly encodings: readonly { readonly path: readonly PathStep[]; readonly how: string }[]
}

const KEPT: Readonly<Record<string, readonly string[]>> = {
  string: ["minLength", "maxLength", "pattern"],
  number: ["minimum", "maximum"],
  integer: ["minimum", "maximum"],
}
const NOTED = [
  ...["exclusiveMinimum", "exclusiveMaximum", "multipleOf", "uniqueItems", "minProperties", "maxProperties"],
  ...["propertyNames", "dependentRequired", "contains", "not", "default", "deprecated", "examples"],
]

/** `@langchain/google-genai` deletes these keys wherever they stand, even as the names of fields. */
const STRIPPED_NAMES = ["strict", "additionalProperties", "$schema"]

/** How often a recursive type is written out inside itself, and how many references are written out in all. */
const MAX_UNROLLING = 2
const MAX_EXPANSIONS = 200

export function openApiForm(root: JsonSchema): OpenApiForm {
  const writer = new Writer(root)
  return { ...writer.form(root, []), root, encodings: writer.encodings }
}

class Writer {
  readonly encodings: { path: readonly PathStep[]; how: string }[] = []
  /** The targets of the references that are being written out. */
  readonly #open: Schema[] = []
  #expansions = 0

  constructor(private readonly root: JsonSchema) {}

  form(schema: Schema, path: readonly PathStep[]): Form {
    if (typeof schema === "boolean") return this.#text({}, path, "Any JSON value")
    const target = targetOf(this.root, schema)
    if (target !== undefined) return this.#reference(schema, target, path)
    if (schema.allOf !== undefined) return this.form(merged(without(schema, "allOf"), ...listAt(schema, "allOf")), path)
    const types = typesOf(schema)
    const values = literalsOf(schema)
    const kinds = types.length > 0 ? types : [...new Set(values.map(kindOf))]
    if (branchesOf(schema).length > 0) return this.#union(schema, this.#branches(schema), path)
    if (kinds.length > 1) {
      const ofType = (type: unknown): JsonSchema => ({ ...without(schema, "description"), type })
      return this.#union(schema, kinds.map(ofType), path)
    }
    const [type = schema.properties && "object"] = kinds
    if (type === "object") return this.#object(schema, path)
    if (type === "array") return this.#array(schema, path)
    return typeof type === "string"
      ? { schema: scalar(schema, type, values) }
      : this.#text(schema, path, "Any JSON value")
  }

  #reference(schema: JsonSchema, target: Schema, path: readonly PathStep[]): Form {
    const name = String(schema.$ref).split("/").at(-1)?.replace("#", "Input")
    const depth = this.#open.filter((open) => open === target).length
    if (depth >= MAX_UNROLLING) return this.#text(schema, path, `Another ${name}, shaped like the one around it`)
    if (++this.#expansions > MAX_EXPANSIONS) return this.#text(schema, path, `A ${name}`)
    this.#open.push(target)
    const form = this.form(merged({ title: name, ...without(schema, "$ref") }, target), path)
    this.#open.pop()
    return form
  }

  #text(schema: JsonSchema, path: readonly PathStep[], what: string): Form {
    this.encodings.push({ path, how: "this value as JSON text" })
    const description = `${schema.description ?? ""} (${what}, written as JSON text)`.trimStart()
    return { schema: { type: "string", description }, decode: parsed }
  }

  /** What stands beside the branches holds for each of them. */
  #branches(schema: JsonSchema): Schema[] {
    const shared = without(schema, "anyOf", "oneOf", "description", "title", "$defs", "definitions", ...NOTED)
    const isBare = Object.keys(shared).length === 0 || summarisesBranches({ ...schema, $defs: this.root.$defs })
    return branchesOf(schema)
      .filter((it) => !isNever(it))
      .map((branch) => (isBare ? branch : merged(shared, branch)))
  }

  /** Gemini takes no other keyword beside `anyOf`, so the branches get the description. */
  #union(union: JsonSchema, schemas: readonly Schema[], path: readonly PathStep[]): Form {
    const branches = schemas.map((original) => ({ original, ...this.form(original, path) }))
    const written = branches.flatMap(alternativesOf)
    const [first = { type: "null" }, ...others] = written.filter(({ type }) => type !== "null")
    const description = [annotated({}, union).description, first.description].filter(Boolean).join(" ")
    const isNullable = first.type !== "null" && written.some(({ type }) => type === "null")
    const head = { ...first, ...(description && { description }), ...(isNullable && { nullable: true }) }
    const schema = others.length > 0 ? { anyOf: [head, ...others] } : head
    if (!branches.some(({ decode }) => decode)) return { schema }
    // An encoded value may also pass for a plain one, as JSON text does for a string.
    const ordered = branches.toSorted((left, right) => Number(!left.decode) - Number(!right.decode))
    const decode: Decode = (value, fits) => {
      const readings = ordered.map(({ original, decode }) => ({ original, read: decode ? decode(value, fits) : value }))
      const best =
        readings.find(({ original, read }) => fits(original, read)) ?? readings.find(({ read }) => read !== value)
      return best ? best.read : value
    }
    return { schema, decode }
  }

  #array(schema: JsonSchema, path: readonly PathStep[]): Form {
    const prefix = listAt(schema, "prefixItems")
    const rest = schemaAt(schema, "items") ?? true
    const isClosed = isNever(rest) || Number(schema.maxItems) <= prefix.length
    const forms = [...prefix, ...(isClosed ? [] : [rest])].map((element) => this.form(element, [...path, "element"]))
    const written = forms.flatMap(alternativesOf)
    const [only = { type: "string" }, ...others] = new Map(written.map((it) => [JSON.stringify(it), it])).values()
    const maxItems = isClosed ? Math.min(prefix.length, Number(schema.maxItems ?? prefix.length)) : schema.maxItems
    const bounds = present({ minItems: schema.minItems, maxItems })
    const array = annotated(
      { type: "array", items: others.length > 0 ? { anyOf: [only, ...others] } : only, ...bounds },
      schema,
    )
    const order = forms.map((form) => form.schema.type ?? "any of the items")
    const decode: Decode = (value, fits) =>
      Array.isArray(value) ? value.map((it, at) => decodedBy(forms[at] ?? forms.at(-1), it, fits)) : value
    return {
      schema: prefix.length > 0 && others.length > 0 ? withNotes(array, [["in this order", order]]) : array,
      decode: forms.some((form) => form.decode) ? decode : undefined,
    }
  }

  #object(schema: JsonSchema, path: readonly PathStep[]): Form {
    const declared = entriesAt(schema, "properties").filter(([, field]) => !isNever(field))
    const entries = this.#entries(schema, path, declared.length === 0)
    if (declared.length === 0 && path.length > 0) return entries ?? this.#text(schema, path, "An object with no fields")

    const taken = new Set([...declared.map(([name]) => name), ...STRIPPED_NAMES])
    const spare = (name: string): string => (taken.has(name) ? spare(`${name}_`) : name)
    const fields = new Map(
      declared.map(([name, field]) => {
        const sent = STRIPPED_NAMES.includes(name) ? spare(name.replace("$", "")) : name
        if (sent !== name) this.encodings.push({ path: [...path, { field: name }], how: `this field as \`${sent}\`` })
        return [sent, { name, ...this.form(field, [...path, { field: name }]) }]
      }),
    )
    const others = spare("otherFields")
    const properties = [...fields, ...(entries ? [[others, entries] as const] : [])].map(([sent, it]) => [
      sent,
      it.schema,
    ])
    const required = [...fields].flatMap(([sent, { name }]) =>
      listAt<string>(schema, "required").includes(name) ? [sent] : [],
    )
    const object = {
      type: "object",
      properties: Object.fromEntries(properties),
      ...(required.length > 0 && { required }),
    }

    const decode: Decode = (value, fits) => {
      if (!isRecord(value)) return value
      const members = Object.entries(value).flatMap(([sent, member]) => {
        const map = sent === others && decodedBy(entries, member, fits)
        if (entries && isRecord(map)) return Object.entries(map).filter(([name]) => !Object.hasOwn(value, name))
        return [[fields.get(sent)?.name ?? sent, decodedBy(fields.get(sent), member, fits)]]
      })
      return Object.fromEntries(members)
    }
    const isEncoded = entries || [...fields].some(([sent, field]) => field.decode || field.name !== sent)
    return { schema: annotated(object, schema), decode: isEncoded ? decode : undefined }
  }

  /** The fields that are not declared, if any are allowed. Without `additionalProperties`, only a nested object with no fields is open. */
  #entries(schema: JsonSchema, path: readonly PathStep[], isBare: boolean): Form | undefined {
    const patterns = entriesAt(schema, "patternProperties")
    const other = schemaAt(schema, "additionalProperties") ?? (isBare && path.length > 0)
    const [only, ...more] = [...patterns.map(([, value]) => value), other].filter((value) => !isNever(value))
    if (only === undefined) return undefined
    this.encodings.push({ path, how: "this object's open keys as a list of entries" })
    const value = this.form(more.length > 0 ? { anyOf: [only, ...more] } : only, [...path, "entry"])
    const key = { type: "string", ...(isNever(other) && { pattern: patterns.map(([it]) => it).join("|") }) }
    const items = { type: "object", properties: { key, value: value.schema }, required: ["key", "value"] }
    const isEntry = (it: unknown): it is { key: string; value: unknown } =>
      isRecord(it) && typeof it.key === "string" && "value" in it
    return {
      schema: isBare ? annotated({ type: "array", items }, schema) : { type: "array", items },
      decode: (list, fits) =>
        Array.isArray(list) && list.every(isEntry)
          ? Object.fromEntries(list.map((it) => [it.key, decodedBy(value, it.value, fits)]))
          : list,
    }
  }
}

/** `enum` takes only strings that are not empty, and `format` only `date-time`. */
function scalar(schema: JsonSchema, type: string, values: readonly unknown[]): JsonSchema {
  const own = values.filter((value) => kindOf(value) === (type === "integer" ? "number" : type))
  const isEnum = type === "string" && own.length > 0 && !own.includes("")
  const isDate = type === "string" && !isEnum && schema.format === "date-time"
  const kept = present(Object.fromEntries((KEPT[type] ?? []).map((keyword) => [keyword, schema[keyword]])))
  const written = {
    type,
    ...kept,
    ...(isEnum && { format: "enum", enum: own }),
    ...(isDate && { format: "date-time" }),
  }
  const notes = present({
    "one of": isEnum || own.length === 0 ? undefined : own,
    format: isDate ? undefined : schema.format,
  })
  return withNotes(annotated(written, schema), Object.entries(notes))
}

function annotated(written: JsonSchema, original: JsonSchema): JsonSchema {
  const { title, description } = original
  const notes = NOTED.filter((keyword) => original[keyword] !== undefined).map((it) => [it, original[it]] as const)
  return withNotes({ ...written, ...present({ title, description }) }, notes)
}

/** One schema for an intersection. Where two parts set a keyword, the first is shown. */
function merged(...parts: readonly Schema[]): JsonSchema {
  const objects = parts.filter(isRecord)
  const [first, ...later] = objects.flatMap(({ pattern }) => pattern ?? [])
  const properties = objects.flatMap((part) => entriesAt(part, "properties"))
  const required = [...new Set(objects.flatMap((part) => listAt<string>(part, "required")))]
  const references = objects.filter(({ $ref }) => $ref !== undefined).slice(1)
  const allOf = [...references.map(({ $ref }) => ({ $ref })), ...objects.flatMap((part) => listAt(part, "allOf"))]
  const whole = {
    ...Object.fromEntries(objects.toReversed().flatMap((part) => Object.entries(part))),
    ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
    ...(required.length > 0 && { required }),
    ...(allOf.length > 0 && { allOf }),
    ...present({ pattern: first }),
  }
  return withNotes(
    whole,
    later.map((pattern) => ["pattern", pattern]),
  )
}

function alternativesOf({ schema }: Form): readonly JsonSchema[] {
  return schema.anyOf ? listAt<JsonSchema>(schema, "anyOf") : [schema]
}

function decodedBy(form: Form | undefined, value: unknown, fits: Fits): unknown {
  return form?.decode ? form.decode(value, fits) : value
}

function parsed(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value
  } catch {
    return value
  }
}

function present(fields: Record<string, unknown>): JsonSchema {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined))
}
