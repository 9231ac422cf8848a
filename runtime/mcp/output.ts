// Holds a result to the tool's output schema. A client would silently discard a result that does not fit.

import type { CallToolResult } from "@modelcontextprotocol/server"
import type { JsonSchema } from "../facts.js"
import { jsonForm } from "../pipeline/json.js"
import { exportedOutputOf, hasField } from "../pipeline/output.js"
import type { CompiledTool } from "../route.js"
import { readSchema } from "../schemas/exported.js"
import { jsonValidator, type Validate } from "../validation/index.js"
import type { Issue } from "../validation/issues.js"
import { messageOf } from "../values.js"
import { type Completed, isOwnShape, resultOf } from "./results.js"

/** Gives the result with its `structuredContent`, or the lines that say what does not fit. */
export type Structure = (outcome: Completed) => Promise<CallToolResult | string>

export function structurer(tool: CompiledTool, schema: JsonSchema): Structure {
  const [exported, hasContentField] = [exportedOutputOf(tool), hasField(schema, "content")]
  let validate: Validate | undefined

  /** A library takes the value itself or its JSON, as for `z.date()` or `z.iso.datetime()`, and may fill in defaults. */
  async function checked(value: unknown): Promise<{ readonly json: unknown; readonly issues?: Issue[] }> {
    const json = asJson(value)
    try {
      validate ??= exported ? readSchema(exported).validate : jsonValidator(schema)
      const first = await validate(json)
      const result = first.issues && exported ? await validate(value) : first
      return result.issues
        ? { json, issues: first.issues }
        : { json: result.value === json ? json : asJson(result.value) }
    } catch (error) {
      return { json, issues: [{ path: [], message: messageOf(error) }] }
    }
  }

  return async (outcome) => {
    const { value, parts } = outcome
    const isOwn = isOwnShape(value) && !(hasContentField && !value.isError && value.structuredContent === undefined)
    if (isOwn && value.structuredContent === undefined)
      return value.isError ? resultOf(outcome) : "- it has no structuredContent"
    const { json, issues } = await checked(isOwn ? value.structuredContent : value)
    if (issues && isOwn && value.isError) {
      const { structuredContent: _misfit, ...result } = resultOf(outcome)
      return result
    }
    if (issues) return issues.map(({ path, message }) => `- ${["result", ...path].join(".")}: ${message}`).join("\n")
    if (parts || (isOwn && value.content)) return { ...resultOf(outcome), structuredContent: json }
    const text = typeof json === "string" ? json : JSON.stringify(json)
    return { ...(isOwn && resultOf(outcome)), content: [{ type: "text", text }], structuredContent: json }
  }
}

function asJson(value: unknown): unknown {
  return JSON.parse(JSON.stringify(jsonForm(value)) ?? "null")
}
