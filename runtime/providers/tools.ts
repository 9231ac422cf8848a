// A tool list in the form that each API takes.

import type { JsonSchema } from "../facts.js"
import { entriesAt } from "../schemas/keywords.js"
import { convertSchema } from "./convert.js"
import { type Finding, listFindings, toolFindings } from "./findings.js"
import { type Format, rulesOf } from "./rules.js"

export interface ToolSchema {
  readonly name: string
  readonly description: string
  readonly parameters: JsonSchema
}

export interface ConvertedTools {
  /** The value of the request's `tools` field. With an error among the findings, the provider would refuse it. */
  readonly tools: readonly JsonSchema[]
  readonly findings: readonly Finding[]
}

/** Converts tools for one request. Pass each call's arguments through `restoreArguments`. */
export function convertTools(format: Format, tools: readonly ToolSchema[]): ConvertedTools {
  const { converted, findings } = convertEach(format, tools)
  const shown = converted.map(({ tool, parameters }) => ({ ...tool, parameters }))
  return { tools: requestTools(format, shown), findings }
}

/** Each tool with its converted schema. */
export function convertEach<Tool extends ToolSchema>(
  format: Format,
  tools: readonly Tool[],
): { converted: { tool: Tool; parameters: JsonSchema }[]; findings: Finding[] } {
  const rules = rulesOf(format)
  const converted = tools.map((tool) => ({ tool, parameters: convertSchema(rules, tool.parameters) }))
  const ofTools = converted.flatMap(({ tool, parameters }) =>
    toolFindings(rules, tool.name, tool.parameters, parameters),
  )
  const schemas = converted.map(({ parameters }) => parameters)
  return { converted, findings: [...ofTools, ...listFindings(rules, schemas)] }
}

function requestTools(format: Format, tools: readonly ToolSchema[]): JsonSchema[] {
  const strict = rulesOf(format).strict && { strict: true }
  const withSchemaAs = (key: string): JsonSchema[] =>
    tools.map(({ name, description, parameters }) => ({ name, description, [key]: parameters, ...strict }))
  switch (format) {
    case "openai":
    case "openai-strict":
      return withSchemaAs("parameters").map((definition) => ({ type: "function", function: definition }))
    case "anthropic":
    case "anthropic-strict":
      return withSchemaAs("input_schema")
    case "gemini":
      return tools.length === 0 ? [] : [{ functionDeclarations: withSchemaAs("parametersJsonSchema") }]
    case "gemini-openapi": {
      // The API refuses an object without fields.
      const functionDeclarations = tools.map(({ name, description, parameters }) =>
        entriesAt(parameters, "properties").length > 0 ? { name, description, parameters } : { name, description },
      )
      return tools.length === 0 ? [] : [{ functionDeclarations }]
    }
    case "mcp":
      return withSchemaAs("inputSchema")
  }
}
