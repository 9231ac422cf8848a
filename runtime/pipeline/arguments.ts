// From the arguments that a model sent to the input of a tool: repair, and then validation.

import { jsonValidator, type Validation } from "../validation/index.js"
import { type Repair, repairer } from "../validation/repair.js"
import type { ToolSpec } from "./types.js"

/** `repaired` is present if the valid arguments are not those that were sent. */
export type ParsedArguments = Validation & { readonly repaired?: unknown }

export function argumentReader({
  parameters,
  validate,
  isLenient,
}: Pick<ToolSpec, "parameters" | "validate" | "isLenient">): (args: unknown) => Promise<ParsedArguments> {
  const repair = repairer(parameters)

  async function validateRepaired(repaired: unknown): Promise<ParsedArguments> {
    const validation = await validate(repaired)
    return validation.issues ? validation : { ...validation, repaired }
  }

  if (!isLenient) {
    return async (args) => {
      const validation = await validate(args)
      const repaired = validation.issues && repair(args)
      return repaired?.cost ? withIssuesAsSent(await validateRepaired(repaired.value), validation) : validation
    }
  }

  // A library would pass `"false"` as true and drop a misspelt field, so here repair can't wait for a refusal.
  const validateShown = jsonValidator(parameters)
  async function unlessMisread(args: unknown, reading: ParsedArguments): Promise<ParsedArguments> {
    if (!reading.issues && !isMisread(args, reading.value)) return reading
    const shown = await validateShown(args)
    return shown.issues ? shown : reading
  }

  async function readRepaired(args: unknown, { value, cost, isSuspect }: Repair): Promise<ParsedArguments> {
    const reading = await (cost > 0 ? validateRepaired(value) : validate(args))
    if (isSuspect) return unlessMisread(value, reading)
    // A schema that exists only at run time is shown by the tool's type, which a transform may have changed.
    const asSent = reading.issues && (await validate(args))
    if (!asSent) return reading
    return asSent.issues ? withIssuesAsSent(reading, asSent) : asSent
  }

  return (args) => {
    const repaired = repair(args)
    return repaired ? readRepaired(args, repaired) : validate(args)
  }
}

/** If the call is invalid even after repair, this lists the remaining issues first, and then those that were mended. */
function withIssuesAsSent(repaired: ParsedArguments, asSent: Validation): ParsedArguments {
  if (!repaired.issues || !asSent.issues) return repaired
  const distinct = new Map([...repaired.issues, ...asSent.issues].map((issue) => [JSON.stringify(issue), issue]))
  return { issues: [...distinct.values()] }
}

/** Whether a library has dropped a field, or taken a word for a boolean. */
function isMisread(sent: unknown, read: unknown): boolean {
  if (typeof sent === "string") return typeof read === "boolean"
  if (typeof sent !== "object" || sent === null) return false
  return Object.entries(sent).some(
    ([key, member]) =>
      member !== undefined && (!Object.hasOwn(Object(read), key) || isMisread(member, Object(read)[key])),
  )
}
