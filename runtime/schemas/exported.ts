// The forms that an exported `schema` may take, each read as one thing: a validator, and perhaps a JSON Schema.

import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec"
import type { JsonSchema } from "../route.js"
import { jsonValidator, limitDepth, type Validate, type Validation } from "../validation/index.js"
import { isRecord, messageOf, own } from "../values.js"
import { pointerStep } from "./references.js"
import { respelled } from "./root.js"

export interface ExportedSchema {
  /** Its output is what the tool gets. */
  readonly validate: Validate
  /** The JSON Schema of what it accepts, where it can give one. A library may throw instead. */
  jsonSchema(): JsonSchema | undefined
}

/** What the AI SDK's `jsonSchema()` and `zodSchema()` return. */
interface SdkSchema {
  readonly jsonSchema: JsonSchema | PromiseLike<JsonSchema>
  readonly validate?: (value: unknown) => SdkResult | PromiseLike<SdkResult>
}
type SdkResult = { readonly success: true; readonly value: unknown } | { readonly success: false; error: unknown }

export function readSchema(schema: unknown): ExportedSchema {
  const read = readAnyForm(schema)
  return { ...read, validate: limitDepth(read.validate) }
}

export function isStandardSchema(schema: unknown): schema is StandardSchemaV1 {
  return (isRecord(schema) || typeof schema === "function") && "~standard" in schema
}

function readAnyForm(schema: unknown): ExportedSchema {
  if (isStandardSchema(schema)) return standardSchema(schema)
  // The SDK's lazy form takes no argument. A function that takes one is some validator of the user's own.
  const made: unknown = typeof schema === "function" && schema.length === 0 ? schema() : schema
  if (isRecord(made) && Symbol.for("vercel.ai.schema") in made) return sdkSchema(made as unknown as SdkSchema)
  if (isShape(schema)) return shapeSchema(schema)
  // Any other object would read as a schema without keywords, and accept everything.
  if (!isRecord(schema) || !isData(schema, new Set()) || isFieldList(schema)) {
    throw new Error("it is neither a Standard Schema, such as Zod's, nor an object of them, nor a JSON Schema")
  }
  return { validate: jsonValidator(schema), jsonSchema: () => schema }
}

function standardSchema(schema: StandardSchemaV1): ExportedSchema {
  return {
    async validate(args) {
      const result = await schema["~standard"].validate(args)
      return result.issues ? failure(result.issues) : { value: result.value }
    },
    jsonSchema() {
      const { jsonSchema }: Partial<StandardJSONSchemaV1.Props> = schema["~standard"]
      return jsonSchema?.input({ target: "draft-2020-12" })
    },
  }
}

function failure(issues: readonly StandardSchemaV1.Issue[]): Validation {
  return {
    issues: Array.from(issues, (issue) => {
      const { message, path = [] } = issue
      const keys = Array.from(path, (step) => (typeof step === "object" ? step.key : step))
      const problem = { message, path: keys.map((key) => (typeof key === "number" ? key : String(key))) }
      return isOfUnion(issue) ? { ...problem, isOfUnion: true } : problem
    }),
  }
}

/** By Zod's `code`, or by Valibot's `type`. */
function isOfUnion(issue: object): boolean {
  const { code, type }: { code?: unknown; type?: unknown } = issue
  return /^(invalid_)?(union|variant)/.test(String(code ?? type))
}

/** A library says little more than "Invalid input" of a union. What the `shown` schema finds there says what to change. */
export function explainingUnions(validate: Validate, shown: JsonSchema): Validate {
  const validateShown = jsonValidator(shown)
  return async (args) => {
    const result = await validate(args)
    if (!result.issues?.some((issue) => "isOfUnion" in issue)) return result
    const { issues: found = [] } = await validateShown(args)
    const issues = result.issues.flatMap(({ path, message, ...marks }) => {
      const within = "isOfUnion" in marks ? found.filter((it) => path.every((key, at) => it.path[at] === key)) : []
      return within.length > 0 ? within : [{ path, message }]
    })
    return { issues }
  }
}

function sdkSchema(schema: SdkSchema): ExportedSchema {
  let fromJson: Validate | undefined
  return {
    async validate(args) {
      // The SDK checks nothing without a `validate` of the user's. Here the JSON Schema holds.
      if (!schema.validate) {
        fromJson ??= jsonValidator(await schema.jsonSchema)
        return fromJson(args)
      }
      const result = await schema.validate(args)
      if (result.success) return { value: result.value }
      const issues = isRecord(result.error) && [result.error.issues, result.error.cause].find(Array.isArray)
      return failure(issues || [{ message: messageOf(result.error) }])
    },
    jsonSchema: () => (typeof schema.jsonSchema.then === "function" ? undefined : (schema.jsonSchema as JsonSchema)),
  }
}

function isShape(schema: unknown): schema is Record<string, StandardSchemaV1> {
  const members = isRecord(schema) ? Object.values(schema) : []
  return members.length > 0 && members.every(isStandardSchema)
}

/** As `z.object(shape)`: other keys are dropped, and a field is optional if its schema takes `undefined`. */
function shapeSchema(shape: Readonly<Record<string, StandardSchemaV1>>): ExportedSchema {
  const fields = Object.entries(shape).map(([name, source]) => ({ name, source, ...standardSchema(source) }))
  return {
    async validate(args) {
      if (!isRecord(args)) return { issues: [{ path: [], message: "expected object" }] }
      const results = await Promise.all(
        fields.map(async (it) => [it.name, await it.validate(own(args, it.name))] as const),
      )
      const issues = results.flatMap(([name, { issues = [] }]) =>
        issues.map((it) => ({ ...it, path: [name, ...it.path] })),
      )
      const values = results.flatMap(([name, it]) => (it.issues || it.value === undefined ? [] : [[name, it.value]]))
      return issues.length > 0 ? { issues } : { value: Object.fromEntries(values) }
    },
    jsonSchema() {
      const properties: [string, JsonSchema][] = []
      for (const { name, jsonSchema } of fields) {
        const schema = jsonSchema()
        if (!schema) return undefined
        properties.push([name, respelled(schema, `#/properties/${pointerStep(name)}`)])
      }
      const required = fields.filter(({ source }) => !takesUndefined(source)).map(({ name }) => name)
      return { type: "object", properties: Object.fromEntries(properties), ...(required.length > 0 && { required }) }
    },
  }
}

/** A field whose answer would have to be awaited is shown as required, which no valid call suffers from. */
function takesUndefined(schema: StandardSchemaV1): boolean {
  const result = schema["~standard"].validate(undefined)
  if (!(result instanceof Promise)) return !result.issues
  result.catch(() => {})
  return false
}

function isData(value: unknown, seen: Set<unknown>): boolean {
  if (typeof value === "function" || isStandardSchema(value)) return false
  if (typeof value !== "object" || value === null || seen.has(value)) return true
  seen.add(value)
  return Object.values(value).every((member) => isData(member, seen))
}

/** `{ cents: { type: "number" } }`: fields without the object around them. */
function isFieldList(schema: JsonSchema): boolean {
  const entries = Object.entries(schema)
  const isKeyword = (name: string): boolean => /^(not|if|propertyNames|\w*[pP]roperties|dependen\w+)$/.test(name)
  return entries.length > 0 && entries.every(([name, value]) => isRecord(value) && !isKeyword(name))
}
