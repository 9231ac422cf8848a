// The validator interprets schemas rather than compiling them, so a route with
// thousands of tools pays only for those that are called.

import { Validator } from "@cfworker/json-schema"
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec"
import type { JsonSchema } from "../route.js"
import { isRecord } from "../values.js"
import { type Problem, problemsOf } from "./problems.js"

/** It has the shape of a Standard Schema result. */
export type Validation = { readonly value: unknown; readonly issues?: undefined } | { readonly issues: Problem[] }

export type Validate = (args: unknown) => Promise<Validation>

const MAX_DEPTH = 128

/** `schema` is a Standard Schema, whose output is what the tool gets, or a JSON Schema, which changes nothing. */
export function validatorFor(schema: unknown): Validate {
  const validate = isStandardSchema(schema) ? standardValidator(schema) : jsonValidator(schema)
  return async (args) =>
    isDeeperThan(args, MAX_DEPTH)
      ? { issues: [{ path: [], message: `nested more than ${MAX_DEPTH} levels deep` }] }
      : validate(args)
}

/** The JSON Schema of what `schema` accepts, where it can give one. */
export function jsonSchemaOf(schema: unknown): JsonSchema | undefined {
  if (!isStandardSchema(schema)) return isRecord(schema) ? schema : undefined
  const { jsonSchema }: Partial<StandardJSONSchemaV1.Props> = schema["~standard"]
  if (!jsonSchema) return undefined
  const { $schema: _dialect, ...converted } = jsonSchema.input({ target: "draft-2020-12" })
  return converted
}

export function isStandardSchema(schema: unknown): schema is StandardSchemaV1 {
  return (isRecord(schema) || typeof schema === "function") && "~standard" in schema
}

function standardValidator(schema: StandardSchemaV1): Validate {
  return async (args) => {
    const result = await schema["~standard"].validate(args)
    if (!result.issues) return { value: result.value }
    const issues = result.issues.map(({ message, path = [] }) => {
      const keys = Array.from(path, (step) => (typeof step === "object" ? step.key : step))
      return { message, path: keys.map((key) => (typeof key === "number" ? key : String(key))) }
    })
    return { issues }
  }
}

function jsonValidator(schema: unknown): Validate {
  // Any other object would read as a schema without keywords, and accept everything.
  if (!isRecord(schema) || Object.values(schema).some((member) => typeof member === "function")) {
    throw new Error("it is neither a Standard Schema, such as Zod's, nor a JSON Schema")
  }
  let validator: Validator | undefined
  return async (args) => {
    // The validator writes into the schema that it is given.
    validator ??= new Validator(structuredClone(schema), "2020-12")
    const { valid, errors } = validator.validate(JSON.parse(JSON.stringify(args) ?? "null"))
    return valid ? { value: args } : { issues: problemsOf(errors) }
  }
}

function isDeeperThan(value: unknown, limit: number): boolean {
  if (typeof value !== "object" || value === null) return false
  return limit === 0 || Object.values(value).some((member) => isDeeperThan(member, limit - 1))
}
