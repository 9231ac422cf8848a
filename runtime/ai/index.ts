// `toolc/ai`: a route's tools for the Vercel AI SDK, versions 6 and 7.

import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec"
import type { Tool } from "ai"
import { requireCaller } from "../admission/guards.js"
import type { Owner } from "../admission/owner.js"
import { digest } from "../permissions/identity.js"
import { authoredSpecs } from "../pipeline/authored.js"
import { callerIn } from "../pipeline/context.js"
import type {
  ApprovalRequest,
  CallerOptions,
  CallOptions,
  GatedTool,
  Outcome,
  PreparedCall,
} from "../pipeline/index.js"
import { wrapperTestOf } from "../pipeline/output.js"
import { createPipeline } from "../pipeline/pipeline.js"
import { createProviderTools, gateTools, type ShownTool, type ToolsOptions } from "../pipeline/provider.js"
import { warnOfNoSearch } from "../pipeline/scope.js"
import type { Format } from "../providers/index.js"
import { rulesOf } from "../providers/rules.js"
import type { CompiledTool, RouteModule } from "../route.js"
import { cached, canonicalJson, own } from "../values.js"
import { approvalsOf, requestsOf, spentAnswers } from "./approvals.js"
import { type DeniedOutput, isDenied, modelOutput, storedOutput } from "./output.js"
import { ANY_PROVIDER, inputSchemaOf, outputSchemaOf } from "./schema.js"
import { toolSearch } from "./version.js"

export { type AdmitOptions, admit } from "../admission/request.js"
export type { DeniedOutput }

export interface ToolSetOptions
  extends ToolsOptions,
    CallerOptions,
    Omit<CallOptions, "signal" | "toolCallId" | "decision" | "asked" | keyof CallerOptions> {
  /** Is called for each call that pauses for approval. The SDK's own request has no room for a label or a reason. */
  readonly onApprovalRequest?: (request: ApprovalRequest) => void | Promise<void>
}

type InputOf<Run> = Run extends (input: infer Input, ...rest: never[]) => unknown ? NeverAsUnknown<Input> : unknown
type NeverAsUnknown<Type> = [Type] extends [never] ? unknown : Type
type OutputOf<Run> = Run extends (...args: never[]) => infer Output ? Stored<Awaited<Output>> : unknown
type Stored<Value> = Value extends string | readonly unknown[]
  ? Value
  : Value extends ReadonlyMap<infer Key, infer Member>
    ? [Key] extends [string]
      ? Record<Key, Member>
      : [Key, Member][]
    : Value extends Iterable<infer Item> | AsyncIterable<infer Item>
      ? Item[]
      : Value

/** With a `provider`, a call's `input` stays in the form that the model was shown, and need not have the tool's type. */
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
  const given: ToolSetOptions = options ?? {}
  requireCaller(route, given)
  const pipeline = createPipeline(route, given)
  const owner = pipeline.ownerOf(callerIn(given), given.threadId)
  const tools = given.provider
    ? createProviderTools(pipeline, given.provider)
    : gateTools(pipeline, authoredSpecs(pipeline), ANY_PROVIDER).tools
  const entries = tools.map((tool) => [tool.name, sdkTool(tool, route.tools[tool.name] as CompiledTool, given, owner)])
  return Object.fromEntries([...entries, ...searchEntries(route, tools)])
}

/** The SDK's own search, which works with any provider, under a name that no tool of the route has. */
function searchEntries(route: RouteModule, tools: readonly Pick<GatedTool, "deferred">[]): [string, unknown][] {
  if (!tools.some(({ deferred }) => deferred)) return []
  if (!toolSearch) {
    warnOfNoSearch(route.pathname, "this version of the AI SDK")
    return []
  }
  let name = "toolSearch"
  while (Object.hasOwn(route.tools, name)) name += "_"
  return [[name, toolSearch()]]
}

/** A `stopWhen` condition: a tool that exports `returnDirect` has just succeeded. */
export function returnedDirect(route: RouteModule) {
  type Result = { readonly toolName: string; readonly output: unknown }
  const endsRun = ({ toolName, output }: Result) => own(route.tools, toolName)?.returnDirect && !isDenied(output)
  return ({ steps }: { readonly steps: readonly { readonly toolResults: readonly Result[] }[] }): boolean =>
    steps.at(-1)?.toolResults.some(endsRun) ?? false
}

/** What the SDK's hooks share about one call, before it runs. */
interface Start {
  /** Follows the run's signal, which `needsApproval` is not given. While streaming, either hook may come first. */
  readonly controller: AbortController
  prepared?: PreparedCall
  unlink?(): void
}

function sdkTool(tool: ShownTool, source: CompiledTool, options: ToolSetOptions, owner: Owner | undefined) {
  const {
    appRoot: _appRoot,
    config: _config,
    auth: _auth,
    middleware: _middleware,
    provider,
    onApprovalRequest,
    ...rest
  } = options
  const base = { ...rest, ...callerIn(options) }
  const requests = requestsOf(source)
  const isWrapper = wrapperTestOf(source)
  const stored = (outcome: Outcome): unknown => storedOutput(outcome, isWrapper)
  const labelOf = (toolCallId: string): string => JSON.stringify([base.threadId, toolCallId])
  const variantOf = (args: unknown): string => canonicalJson([owner, args])
  // Each hook is given the same input object.
  const starts = new WeakMap<object, Start>()
  const startOf = (args: unknown): Start => cached(starts, Object(args), () => ({ controller: new AbortController() }))

  return {
    description: tool.description,
    ...(tool.title !== undefined && { title: tool.title }),
    inputSchema: inputSchemaOf(tool, source, provider),
    ...(tool.outputSchema && { outputSchema: outputSchemaOf(tool.outputSchema) }),
    strict: rulesOf(provider ?? ANY_PROVIDER).strict !== undefined,
    ...(tool.deferred && toolSearch && { deferLoading: true }),
    onInputAvailable({ input, abortSignal }) {
      const start = startOf(input)
      const abort = (): void => start.controller.abort(abortSignal?.reason)
      if (abortSignal?.aborted) abort()
      abortSignal?.addEventListener("abort", abort, { once: true })
      start.unlink = () => abortSignal?.removeEventListener("abort", abort)
    },
    async needsApproval(args, { toolCallId, messages }) {
      // Version 6 denies an approved call that no longer needs approval, as when a rule has been saved meanwhile.
      if (approvalsOf(toolCallId, messages)) return true
      const start = startOf(args)
      const prepared = await tool.prepare(args, { ...base, toolCallId, signal: start.controller.signal })
      start.unlink?.()
      if (!prepared.request) {
        start.prepared = prepared
        return false
      }
      requests.add(labelOf(toolCallId), prepared.request, variantOf(args))
      await onApprovalRequest?.(prepared.request)
      return true
    },
    async execute(args, { toolCallId, messages, abortSignal: signal }) {
      const { prepared, unlink } = startOf(args)
      unlink?.()
      starts.delete(Object(args))
      if (prepared) return stored(await prepared.call({ signal }))
      const approvals = approvalsOf(toolCallId, messages)
      const call = { ...base, toolCallId, signal }
      if (!approvals) return stored(await tool.call(args, call))
      const answerId = await digest(labelOf(toolCallId), approvals, tool.name, args)
      if (!spentAnswers.spend(answerId)) {
        return stored({ status: "denied", text: "The approval of this call has been used already." })
      }
      const asked = requests.take(labelOf(toolCallId), variantOf(args))
      const outcome = await tool.call(args, { ...call, decision: "once", asked })
      if (outcome.status === "denied") spentAnswers.giveBack(answerId)
      return stored(outcome)
    },
    toModelOutput: ({ output }) => modelOutput(output, isWrapper),
  } satisfies Tool<unknown, unknown>
}
