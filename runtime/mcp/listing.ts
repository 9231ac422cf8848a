// A tool as `tools/list` gives it.

import type { Tool } from "@modelcontextprotocol/server"
import type { JsonSchema } from "../facts.js"
import type { GatedTool } from "../pipeline/index.js"
import { convertSchema } from "../providers/convert.js"
import { RULES } from "../providers/rules.js"
import { isRecord } from "../values.js"

export type Listable = Pick<GatedTool, "name" | "description" | "parameters" | "title" | "annotations" | "outputSchema">

export function listed({ name, title, description, parameters, outputSchema, annotations }: Listable): Tool {
  const inputSchema = convertSchema(RULES.mcp, parameters)
  // One such tool would make clients refuse the whole list.
  if (inputSchema.type !== "object") throw new Error(`${name}: MCP takes only an object as a tool's input.`)
  return {
    name,
    ...(title && { title }),
    description,
    inputSchema: inputSchema as Tool["inputSchema"],
    ...(outputSchema && { outputSchema: withRootType(outputSchema) }),
    ...(annotations && { annotations }),
  }
}

/** The older protocol moves a result under `result` unless its schema's root says that it is an object. */
function withRootType(schema: JsonSchema): JsonSchema {
  const { anyOf } = schema
  const isObject = Array.isArray(anyOf) && anyOf.every((branch) => isRecord(branch) && branch.type === "object")
  return isObject ? { type: "object", ...schema } : schema
}
