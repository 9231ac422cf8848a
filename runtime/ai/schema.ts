// One object that is both the AI SDK's own kind of schema and a Standard Schema.
//
// The SDK reads the first kind: given only the second, it would ask for draft-07 and close every open object.

import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec"
import { jsonSchema, type Schema } from "ai"
import type { JsonSchema } from "../facts.js"
import { schemasOf } from "../pipeline/authored.js"
import type { ShownTool } from "../pipeline/provider.js"
import type { Format } from "../providers/rules.js"
import type { CompiledTool } from "../route.js"
import { without } from "../schemas/keywords.js"
import { isStandardSchema } from "../schemas/standard.js"
import { rewriteAll } from "../schemas/subschemas.js"
import { describeIssues } from "../validation/issues.js"
import { canonicalJson } from "../values.js"

/** The SDK does not say which model a schema is for. The others take all that OpenAI does. */
export const ANY_PROVIDER: Format = "openai"

/** `source` is the tool as it was compiled, before any provider's conversion. */
export function inputSchemaOf(
  tool: ShownTool,
  source: CompiledTool,
  provider: Format | undefined,
): Schema & StandardSchemaV1 & StandardJSONSchemaV1 {
  const { validate, parameters: shown } = tool
  const exported = source.schema
  const sent = (): JsonSchema => (provider === "gemini-openapi" ? rewriteAll(shown, withNullBranch) : shown)
  // The SDK keeps the arguments, not the tool's input, so that an exported schema transforms them once, in the pipeline.
  const forSdk = jsonSchema(() => inDialect(sent(), "draft-2020-12"), {
    async validate(value) {
      const reading = await validate(value)
      if (reading.issues) return { success: false, error: new Error(describeIssues(tool.name, reading.issues)) }
      // The SDK shows an approver the value that is returned here, so return the repaired arguments. The call will
      // restore them again, so fall back to those that were sent if that would change them.
      const kept = reading.repaired ?? (provider ? value : tool.restore(value))
      const isStable = kept === value || canonicalJson(tool.restore(kept)) === canonicalJson(kept)
      return { success: true, value: isStable ? kept : value }
    },
  })
  const own: Partial<StandardJSONSchemaV1.Props> = isStandardSchema(exported) ? exported["~standard"] : {}
  const converter: StandardJSONSchemaV1.Converter = {
    input: ({ target }) => inDialect(shown, target),
    output: (options) => own.jsonSchema?.output(options) ?? inDialect(schemasOf(source).parameters, options.target),
  }
  return Object.assign(forSdk, {
    "~standard": { version: 1 as const, vendor: "toolc", validate, jsonSchema: converter },
  })
}

/** The SDK's providers take JSON Schema, and would drop OpenAPI's `nullable`. */
function withNullBranch({ nullable, ...node }: JsonSchema): JsonSchema {
  return nullable ? { anyOf: [node, { type: "null" }] } : node
}

/** It validates nothing, since the output of a call may also be a denial. */
export function outputSchemaOf(schema: JsonSchema): Schema {
  return jsonSchema(() => inDialect(schema, "draft-2020-12"))
}

/** A copy, since callers write into the schemas that they get. */
function inDialect(schema: JsonSchema, target: string): Record<string, unknown> {
  if (target === "draft-2020-12") return structuredClone(schema)
  if (target === "draft-07") return structuredClone(rewriteAll(without(schema, "$schema"), draft07Node))
  throw new Error(`toolc writes draft-2020-12 and draft-07 schemas, not ${target}.`)
}

function draft07Node({ $defs, $ref, prefixItems, ...node }: JsonSchema): JsonSchema {
  const reference = typeof $ref === "string" && { $ref: $ref.replace(/^#\/\$defs\//, "#/definitions/") }
  return {
    ...node,
    ...($defs !== undefined && { definitions: $defs }),
    ...(prefixItems !== undefined && { items: prefixItems, additionalItems: node.items ?? true }),
    // Draft-07 ignores whatever stands beside a reference.
    ...(reference && (Object.keys(node).length > 0 ? { allOf: [reference, node.allOf ?? []].flat() } : reference)),
  }
}
