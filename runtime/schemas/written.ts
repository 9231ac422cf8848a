// A JSON Schema that a user wrote, as a validator.

import type { JsonSchema } from "../facts.js"
import { jsonValidator, type Validate } from "../validation/index.js"
import { matcherOf } from "../validation/patterns.js"
import { isRecord } from "../values.js"
import { entriesAt } from "./keywords.js"
import { resolveReferences } from "./references.js"
import { subschemasOf } from "./subschemas.js"

/** Throws if the schema is malformed. The lazy validator would notice only in a call, and blame the arguments. */
export function writtenValidator(root: JsonSchema): Validate {
  resolveReferences(root)
  const reached = new Set([root])
  for (const schema of reached) {
    if (typeof schema.pattern === "string") matcherOf(schema.pattern)
    for (const [pattern] of entriesAt(schema, "patternProperties")) matcherOf(pattern)
    for (const [keys, inner] of subschemasOf(schema)) {
      const isNameList = keys[0] === "dependencies" && Array.isArray(inner)
      if (isRecord(inner)) reached.add(inner)
      else if (typeof inner !== "boolean" && inner !== undefined && !isNameList) {
        throw new Error(`${keys.join(".")} is ${JSON.stringify(inner)}, which is no schema`)
      }
    }
  }
  return jsonValidator(root)
}
