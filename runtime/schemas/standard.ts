// A Standard Schema, such as Zod's or Valibot's, as a validator.

import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec"
import type { JsonSchema } from "../facts.js"
import { jsonValidator, type Validate, type Validation } from "../validation/index.js"
import { isRecord } from "../values.js"
import type { ExportedSchema } from "./exported.js"
import { zodInputSchema } from "./zod.js"

export function isStandardSchema(schema: unknown): schema is StandardSchemaV1 {
  return (isRecord(schema) || typeof schema === "function") && "~standard" in schema
}

export function standardSchema(schema: StandardSchemaV1): ExportedSchema {
  return {
    async validate(args) {
      const result = await schema["~standard"].validate(args)
      return result.issues ? failure(result.issues) : { value: result.value }
    },
    jsonSchema() {
      const { jsonSchema }: Partial<StandardJSONSchemaV1.Props> = schema["~standard"]
      if (jsonSchema && schema["~standard"].vendor === "zod") return zodInputSchema(jsonSchema)
      return jsonSchema?.input({ target: "draft-2020-12" })
    },
  }
}

export function failure(issues: readonly StandardSchemaV1.Issue[]): Validation {
  return {
    issues: Array.from(issues, (issue) => {
      const { message, path = [] } = issue
      const keys = Array.from(path, (step) => (typeof step === "object" ? step.key : step))
      const read = { message, path: keys.map((key) => (typeof key === "number" ? key : String(key))) }
      return isOfUnion(issue) ? { ...read, isOfUnion: true } : read
    }),
  }
}

/** By Zod's `code`, or by Valibot's `type`. */
function isOfUnion(issue: object): boolean {
  const { code, type }: { code?: unknown; type?: unknown } = issue
  return /^(invalid_)?(union|variant)/.test(String(code ?? type))
}

/** A library says only "Invalid input" of a union, so its issue is replaced by those that the `shown` schema gives. */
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
