// The forms that an exported `schema` may take, each read as one thing: a validator, and perhaps a JSON Schema.

import type { JsonSchema } from "../facts.js"
import { limitDepth } from "../validation/depth.js"
import type { Validate } from "../validation/index.js"
import { isRecord, messageOf } from "../values.js"
import { isShape, shapeSchema } from "./shape.js"
import { failure, isStandardSchema, standardSchema } from "./standard.js"
import { writtenValidator } from "./written.js"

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

/** `isLenient`: a library validates, and may take values that its JSON Schema does not. */
export function readSchema(schema: unknown): ExportedSchema & { readonly isLenient: boolean } {
  const read = readAnyForm(schema)
  return { isLenient: true, ...read, validate: limitDepth(read.validate) }
}

function readAnyForm(schema: unknown): ExportedSchema & { readonly isLenient?: false } {
  if (isStandardSchema(schema)) return standardSchema(schema)
  // The SDK's lazy form takes no argument. A function that takes one is some validator of the user's own.
  const made: unknown = typeof schema === "function" && schema.length === 0 ? schema() : schema
  if (isRecord(made) && Symbol.for("vercel.ai.schema") in made) return sdkSchema(made as unknown as SdkSchema)
  if (isShape(schema)) return shapeSchema(schema)
  // Any other object would read as a schema without keywords, and accept everything.
  if (!isRecord(schema) || !isData(schema, new Set()) || isFieldList(schema)) {
    throw new Error("it is neither a Standard Schema, such as Zod's, nor an object of them, nor a JSON Schema")
  }
  return { validate: writtenValidator(schema), jsonSchema: () => schema, isLenient: false }
}

function sdkSchema(schema: SdkSchema): ExportedSchema {
  const jsonSchema = (): JsonSchema | undefined =>
    typeof schema.jsonSchema.then === "function" ? undefined : (schema.jsonSchema as JsonSchema)
  const written = schema.validate ? undefined : jsonSchema()
  let fromJson = written && writtenValidator(written)
  return {
    async validate(args) {
      // The SDK checks nothing without a `validate` of the user's. Here the JSON Schema holds.
      if (!schema.validate) {
        fromJson ??= writtenValidator(await schema.jsonSchema)
        return fromJson(args)
      }
      const result = await schema.validate(args)
      if (result.success) return { value: result.value }
      const issues = isRecord(result.error) && [result.error.issues, result.error.cause].find(Array.isArray)
      return failure(issues || [{ message: messageOf(result.error) }])
    },
    jsonSchema,
  }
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
