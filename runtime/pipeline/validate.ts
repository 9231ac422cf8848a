// The validator interprets schemas rather than compiling them, so a route with
// thousands of tools pays only for those that are called.

import { Validator } from "@cfworker/json-schema"
import type { JsonSchema } from "../route.js"
import { type Problem, problemsOf } from "./problems.js"

/** It has the shape of a Standard Schema result. */
export type Validation = { readonly value: unknown; readonly issues?: undefined } | { readonly issues: Problem[] }

export type Validate = (args: unknown) => Promise<Validation>

const MAX_DEPTH = 128

export function limitDepth(validate: Validate): Validate {
  return async (args) =>
    isDeeperThan(args, MAX_DEPTH)
      ? { issues: [{ path: [], message: `nested more than ${MAX_DEPTH} levels deep` }] }
      : validate(args)
}

export function jsonValidator(schema: JsonSchema): Validate {
  let validator: Validator | undefined
  return limitDepth(async (args) => {
    // The validator writes into the schema that it is given.
    validator ??= new Validator(structuredClone(schema), "2020-12")
    const { valid, errors } = validator.validate(JSON.parse(JSON.stringify(args) ?? "null"))
    return valid ? { value: args } : { issues: problemsOf(errors) }
  })
}

function isDeeperThan(value: unknown, limit: number): boolean {
  if (typeof value !== "object" || value === null) return false
  return limit === 0 || Object.values(value).some((member) => isDeeperThan(member, limit - 1))
}
