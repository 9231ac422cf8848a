// Tools as one provider takes them: each shows the converted schema, and maps arguments back before it validates.

import type { Finding } from "../providers/findings.js"
import { restoreArguments } from "../providers/restore.js"
import type { Format } from "../providers/rules.js"
import { convertEach } from "../providers/tools.js"
import { gateTool, type Pipeline } from "./call.js"
import type { GatedTool, NestedCallOptions, ToolSpec } from "./types.js"

/** What to do about `findings` is the host's choice. */
export function gateTools<Options extends NestedCallOptions>(
  pipeline: Pipeline,
  specs: readonly ToolSpec<Options>[],
  format: Format | undefined,
): { readonly tools: GatedTool<Options>[]; readonly findings: readonly Finding[] } {
  if (!format) return { tools: specs.map((spec) => gateTool(pipeline, spec)), findings: [] }
  const { converted, findings } = convertEach(format, specs)
  const tools = converted.map(({ tool, parameters }) =>
    gateTool(pipeline, { ...tool, parameters }, (args) => restoreArguments(format, tool.parameters, args)),
  )
  return { tools, findings }
}
