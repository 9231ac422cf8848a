// Validation against a JSON Schema, in time proportional to the value.
//
// A schema becomes closures, part by part as values first reach them, so a route with thousands of tools pays only for
// those that are called. No code is generated, since edge runtimes forbid that.

import type { JsonSchema } from "../route.js"
import { Compiler } from "./compiler.js"
import type { Check } from "./faults.js"
import { type Problem, problemsOf } from "./problems.js"

/** It has the shape of a Standard Schema result. */
export type Validation = { readonly value: unknown; readonly issues?: undefined } | { readonly issues: Problem[] }

export type Validate = (args: unknown) => Promise<Validation>

const MAX_DEPTH = 128

/** Valid arguments come back as they are. */
export function jsonValidator(schema: JsonSchema): Validate {
  let check: Check | undefined
  return limitDepth(async (args) => {
    check ??= new Compiler(schema).check(schema)
    const fault = check(args, new Map())
    return fault ? { issues: problemsOf(fault) } : { value: args }
  })
}

export function limitDepth(validate: Validate): Validate {
  return async (args) =>
    isTooDeep(args) ? { issues: [{ path: [], message: `nested more than ${MAX_DEPTH} levels deep` }] } : validate(args)
}

export function isTooDeep(value: unknown): boolean {
  return typeof value === "object" && value !== null && isDeeperThan(value, MAX_DEPTH)
}

function isDeeperThan(value: object, limit: number): boolean {
  if (limit === 0) return true
  if (Array.isArray(value)) {
    for (const part of value)
      if (typeof part === "object" && part !== null && isDeeperThan(part, limit - 1)) return true
    return false
  }
  for (const key in value) {
    const part = (value as Record<string, unknown>)[key]
    if (typeof part === "object" && part !== null && isDeeperThan(part, limit - 1)) return true
  }
  return false
}
