// Tools as one provider takes them: each shows the converted schema, and maps arguments back before it validates.

import type { Finding } from "../providers/findings.js"
import { restoreArguments } from "../providers/restore.js"
import type { Format } from "../providers/rules.js"
import { convertEach } from "../providers/tools.js"
import { authoredSpecs } from "./authored.js"
import { gateTool } from "./call.js"
import type { Pipeline } from "./pipeline.js"
import type { AppOptions, GatedTool, NestedCallOptions, ToolSpec } from "./types.js"

export interface ShownTool<Options = NestedCallOptions> extends GatedTool<Options> {
  /** From arguments for the converted schema to those for the tool's own. */
  restore(args: unknown): unknown
}

/** What to do about `findings` is the host's choice. */
export function gateTools<Options extends NestedCallOptions>(
  pipeline: Pipeline,
  specs: readonly ToolSpec<Options>[],
  format: Format | undefined,
): { readonly tools: ShownTool<Options>[]; readonly findings: readonly Finding[] } {
  if (!format)
    return { tools: specs.map((spec) => ({ ...gateTool(pipeline, spec), restore: (args) => args })), findings: [] }
  const { converted, findings } = convertEach(format, specs)
  const tools = converted.map(({ tool, parameters }) => {
    const restore = (args: unknown): unknown => restoreArguments(format, tool.parameters, args)
    return { ...gateTool(pipeline, tool, { parameters, restore }), restore }
  })
  return { tools, findings }
}

/** Only a warning: a server that speaks a provider's protocol need not share its limits. */
export function warnOfRefusals(pathname: string, findings: readonly Finding[]): void {
  for (const { severity, tool, message, help } of findings) {
    if (severity === "error") console.warn(`toolc: ${pathname}: ${tool ? `${tool}: ` : ""}${message}; ${help}`)
  }
}

export interface ToolsOptions extends AppOptions {
  /** Each tool shows its schema as this API takes it, and maps arguments back. Throws if the API would refuse a tool. */
  readonly provider?: Format
}

/** As `createTools`, with converted schemas. It is separate so that a bundle of `toolc/runtime` holds no converter. */
export function createProviderTools(pipeline: Pipeline, provider: Format | undefined): ShownTool[] {
  const { tools, findings } = gateTools(pipeline, authoredSpecs(pipeline), provider)
  const errors = findings.filter(({ severity }) => severity === "error")
  if (errors.length === 0) return tools
  const lines = errors.map(({ tool = "all tools", message }) => `- ${tool}: ${message}`)
  throw new Error([`${pipeline.route.pathname}:`, ...lines, `Run \`toolc check --provider ${provider}\`.`].join("\n"))
}
