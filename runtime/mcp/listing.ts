// A tool as `tools/list` gives it.

import type { Tool } from "@modelcontextprotocol/server"
import type { JsonSchema } from "../facts.js"
import type { GatedTool } from "../pipeline/index.js"
import { withNotes } from "../providers/notes.js"
import { rulesOf } from "../providers/rules.js"
import { without } from "../schemas/keywords.js"
import { rewriteAll } from "../schemas/subschemas.js"
import { isRecord } from "../values.js"

export type Listable = Pick<GatedTool, "name" | "description" | "parameters" | "title" | "annotations" | "outputSchema">

/** zod takes values of these formats that a client's validator refuses, such as a URL with a letter outside ASCII. */
const DISPUTED_FORMATS = ["uri", "duration", "hostname"]

/** Clients pass names on to providers, which refuse a whole request over one that is outside the protocol's rule. */
export function checkNames(names: readonly string[]): void {
  const { pattern, inWords } = rulesOf("mcp").toolName
  const refused = names.filter((name) => !pattern.test(name)).map((name) => JSON.stringify(name))
  if (refused.length === 0) return
  throw new Error(`MCP clients refuse a tool called ${refused.join(" or ")}. Rename it: use ${inWords}.`)
}

/** `parameters` has been converted. */
export function listed({
  name,
  title,
  description,
  parameters: inputSchema,
  outputSchema,
  annotations,
}: Listable): Tool {
  // Clients refuse the whole list if one tool's schema is not an object.
  if (inputSchema.type !== "object") throw new Error(`${name}: MCP takes only an object as a tool's input.`)
  return {
    name,
    ...(title && { title }),
    description,
    inputSchema: inputSchema as Tool["inputSchema"],
    ...(outputSchema && { outputSchema: withRootType(rewriteAll(outputSchema, withoutDisputedFormat)) }),
    ...(annotations && { annotations }),
  }
}

function withoutDisputedFormat(node: JsonSchema): JsonSchema {
  const isDisputed = DISPUTED_FORMATS.includes(String(node.format))
  return isDisputed ? withNotes(without(node, "format"), [["format", node.format]]) : node
}

/** The older protocol moves a result under `result` unless its schema's root says that it is an object. */
function withRootType(schema: JsonSchema): JsonSchema {
  const { anyOf } = schema
  const isObject = Array.isArray(anyOf) && anyOf.every((branch) => isRecord(branch) && branch.type === "object")
  return isObject ? { type: "object", ...schema } : schema
}
