// Validation against a JSON Schema, in time proportional to the value.
//
// A schema becomes closures, part by part as values first reach them, so a route with thousands of tools pays only for
// those that are called. No code is generated, since edge runtimes forbid that.

import type { JsonSchema } from "../facts.js"
import { limitDepth } from "./depth.js"
import type { Check } from "./faults.js"
import { type Issue, issuesOf } from "./issues.js"
import { Validator } from "./validator.js"

/** It has the shape of a Standard Schema result. */
export type Validation = { readonly value: unknown; readonly issues?: undefined } | { readonly issues: Issue[] }

export type Validate = (args: unknown) => Promise<Validation>

/** Valid arguments come back as they are. */
export function jsonValidator(schema: JsonSchema): Validate {
  let check: Check | undefined
  return limitDepth(async (args) => {
    check ??= new Validator(schema).check(schema)
    const fault = check(args, new Map())
    return fault ? { issues: issuesOf(fault) } : { value: args }
  })
}
