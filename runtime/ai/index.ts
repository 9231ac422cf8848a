// `toolc/ai`: a route's tools for the Vercel AI SDK, versions 6 and 7.

import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec"
import type { ModelMessage, Tool } from "ai"
import { type AppOptions, type CallOptions, createTools, type GatedTool } from "../pipeline/index.js"
import { convertSchema } from "../providers/convert.js"
import { convertTools, type Format } from "../providers/index.js"
import { rulesOf } from "../providers/rules.js"
import type { CompiledTool, RouteModule } from "../route.js"
import { own } from "../values.js"
import { type DeniedOutput, denied, isDenied, modelOutput } from "./output.js"
import { inputSchemaOf, outputSchemaOf, restorerFor } from "./schema.js"

export type { DeniedOutput }

export interface ToolSetOptions extends AppOptions, Omit<CallOptions, "signal" | "toolCallId" | "decision"> {
  /** Converts each schema for this API, and maps arguments back. Throws if the API would refuse a tool. */
  readonly provider?: Format
}

type InputOf<Run> = Run extends (input: infer Input, ...rest: never[]) => unknown ? NeverAsUnknown<Input> : unknown
type NeverAsUnknown<Type> = [Type] extends [never] ? unknown : Type
type OutputOf<Run> = Run extends (...args: never[]) => infer Output ? Awaited<Output> : unknown

/** A call's `input` stays as the model sent it, so with a `provider` it need not have the tool's type. */
export type RouteToolSet<Tools extends RouteModule["tools"], Options = object> = {
  [Name in keyof Tools]: Tool<
    Options extends { provider: Format } ? unknown : InputOf<Tools[Name]["run"]>,
    OutputOf<Tools[Name]["run"]> | DeniedOutput
  > & { inputSchema: StandardSchemaV1<unknown, InputOf<Tools[Name]["run"]>> & StandardJSONSchemaV1 }
}

/** The `tools` of `generateText`, `streamText` or an agent: each behind its validation and the route's gates. */
export function createToolSet<Tools extends RouteModule["tools"], Options extends ToolSetOptions = ToolSetOptions>(
  route: RouteModule<Tools>,
  options?: Options,
): RouteToolSet<Tools, Options> {
  const { appRoot, config, provider, ...callOptions }: ToolSetOptions = options ?? {}
  const tools = createTools(route, { appRoot, config })
  if (provider) requireAccepted(route, provider, tools)
  const entries = tools.map((tool) => [tool.name, sdkTool(tool, route.tools[tool.name], provider, callOptions)])
  return Object.fromEntries(entries)
}

/** A `stopWhen` condition: a tool that exports `returnDirect` has just succeeded. */
export function returnedDirect(route: RouteModule) {
  type Result = { readonly toolName: string; readonly output: unknown }
  const endsRun = ({ toolName, output }: Result) => own(route.tools, toolName)?.returnDirect && !isDenied(output)
  return ({ steps }: { readonly steps: readonly { readonly toolResults: readonly Result[] }[] }): boolean =>
    steps.at(-1)?.toolResults.some(endsRun) ?? false
}

function requireAccepted(route: RouteModule, provider: Format, tools: readonly GatedTool[]): void {
  const errors = convertTools(provider, tools).findings.filter((finding) => finding.severity === "error")
  if (errors.length === 0) return
  const lines = errors.map(({ tool = "all tools", message }) => `- ${tool}: ${message}`)
  throw new Error([`${route.pathname}:`, ...lines, `Run \`toolc check --provider ${provider}\`.`].join("\n"))
}

function sdkTool(tool: GatedTool, source: CompiledTool | undefined, provider: Format | undefined, base: CallOptions) {
  const rules = provider && rulesOf(provider)
  const shown = rules ? convertSchema(rules, tool.parameters) : tool.parameters
  const restore = restorerFor(provider, tool.parameters)
  return {
    description: tool.description,
    ...(tool.title !== undefined && { title: tool.title }),
    ...(tool.outputSchema && { outputSchema: outputSchemaOf(tool.outputSchema) }),
    inputSchema: inputSchemaOf(tool, shown, restore, source?.schema),
    ...(rules && { strict: rules.strict !== undefined }),
    // Version 6 denies an approved call that no longer needs approval, as when a rule has been saved meanwhile.
    needsApproval: async (args, { toolCallId, messages }) =>
      isApproved(toolCallId, messages) ||
      (await tool.approvalFor(restore(args), { ...base, toolCallId })) !== undefined,
    async execute(args, { toolCallId, messages, abortSignal: signal }) {
      const decision = isApproved(toolCallId, messages) ? "once" : undefined
      const outcome = await tool.call(restore(args), { ...base, toolCallId, signal, decision })
      if (outcome.status === "completed") return outcome.output
      if (outcome.status === "denied") return denied(outcome.text)
      throw new Error(outcome.text)
    },
    toModelOutput: ({ output }) => modelOutput(output),
  } satisfies Tool<unknown, unknown>
}

/** Only the last message counts, since a model may use a call's id again later. */
function isApproved(toolCallId: string, messages: readonly ModelMessage[] = []): boolean {
  const last = messages.at(-1)
  if (last?.role !== "tool") return false
  if (last.content.some((part) => part.type === "tool-result" && part.toolCallId === toolCallId)) return false
  const request = messages
    .flatMap((message) => (message.role === "assistant" && Array.isArray(message.content) ? message.content : []))
    .filter((part) => part.type === "tool-approval-request")
    .findLast((part) => part.toolCallId === toolCallId)
  return last.content.some(
    (part) => part.type === "tool-approval-response" && part.approvalId === request?.approvalId && part.approved,
  )
}
