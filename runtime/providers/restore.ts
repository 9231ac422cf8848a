// Maps arguments written for a converted schema back to the tool's declared type.

import type { JsonSchema } from "../facts.js"
import { isTooDeep } from "../validation/depth.js"
import { Validator } from "../validation/validator.js"
import { isRecord } from "../values.js"
import { needsWrapper, openApiFormOf, WRAPPER } from "./convert.js"
import { withoutAbsentFields } from "./nulls.js"
import type { OpenApiForm } from "./openapi.js"
import { withKeysListed } from "./records.js"
import { type Format, rulesOf } from "./rules.js"

/**
 * Undoes what `format` did to `parameters`, the tool's own schema: a moved root is unwrapped, an encoded value is
 * decoded, a `null` that stood for an absent field goes, and a `null` that the type allows stays. It validates nothing
 * and never changes `args`.
 */
export function restoreArguments(format: Format, parameters: JsonSchema, args: unknown): unknown {
  const rules = rulesOf(format)
  const sent = rules.isOpenApi ? decoded(openApiFormOf(rules, parameters), args) : args
  const isWrapped = needsWrapper(rules, parameters) && isRecord(sent) && Object.keys(sent).join() === WRAPPER
  const input = isWrapped ? sent[WRAPPER] : sent
  return rules.strict?.nullForAbsent ? withoutAbsentFields(withKeysListed(parameters), input) : input
}

function decoded({ root, decode }: OpenApiForm, args: unknown): unknown {
  if (!decode) return args
  const [validator, memo] = [new Validator(root), new Map()]
  return decode(args, (schema, value) => !isTooDeep(value) && !validator.check(schema)(value, memo))
}
