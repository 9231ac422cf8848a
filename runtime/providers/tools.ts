// A tool list in the form that each API takes.

import type { JsonSchema } from "../facts.js"
import { entriesAt } from "../schemas/keywords.js"
import { convertSchema } from "./convert.js"
import { deferralFindings, type Finding, listFindings, toolFindings } from "./findings.js"
import { type Format, rulesOf } from "./rules.js"

export interface ToolSchema {
  readonly name: string
  readonly description: string
  readonly parameters: JsonSchema
  /** The model must search for it, where the API has a search. */
  readonly deferred?: boolean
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
  return { tools: requestTools(format, shown), findings: [...findings, ...deferralFindings(rulesOf(format), tools)] }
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
  const { strict, toolSearch } = rulesOf(format)
  const search = toolSearch && tools.some(({ deferred }) => deferred) ? [{ ...toolSearch }] : []
  const withSchemaAs = (key: string): JsonSchema[] =>
    tools.map(({ name, description, parameters, deferred }) => ({
      name,
      description,
      [key]: parameters,
      ...(strict && { strict: true }),
      ...(deferred && toolSearch && { defer_loading: true }),
    }))
  switch (format) {
    case "openai":
    case "openai-strict":
      return withSchemaAs("parameters").map((definition) => ({ type: "function", function: definition }))
    case "openai-responses":
      // This API tries strict mode unless it is told not to.
      return [...withSchemaAs("parameters").map((it) => ({ type: "function", ...it, strict: false })), ...search]
    case "anthropic":
    case "anthropic-strict":
      return [...withSchemaAs("input_schema"), ...search]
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
