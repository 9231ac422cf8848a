// A gated tool in the form that `createAgent` takes.

import type { BaseChatModel } from "@langchain/core/language_models/chat_models"
import { type ContentBlock, ToolMessage } from "@langchain/core/messages"
import { getCallbackManagerForConfig, patchConfig, pickRunnableConfigKeys } from "@langchain/core/runnables"
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons"
import { StructuredTool, type ToolRunnableConfig } from "@langchain/core/tools"
import { Command, type LangGraphRunnableConfig } from "@langchain/langgraph"
import type { B4Config } from "../authoring/config.js"
import type { AgentCallOptions } from "../capabilities/catalog.js"
import type { JsonSchema } from "../facts.js"
import type { Pipeline } from "../pipeline/pipeline.js"
import type { GatedTool, Outcome } from "../pipeline/types.js"
import { describeIssues } from "../validation/issues.js"
import { isRecord } from "../values.js"
import { interrupting } from "./approvals.js"
import { emit } from "./events.js"
import { selectMedia } from "./media.js"
import { offload } from "./offload.js"
import { ownerOfRun, runOf, withRun } from "./run.js"
import type { StateFields } from "./state.js"

type CallConfig = ToolRunnableConfig & LangGraphRunnableConfig

/** What the tools of one agent share. */
export interface AgentHost {
  readonly pipeline: Pipeline
  readonly model: BaseChatModel
  readonly stateFields: StateFields
  readonly toolOutput: B4Config["toolOutput"]
  /** The agent has the built-in `readFile`, without which a moved result would be lost to it. */
  readonly canReadBack: boolean
  dispatch(pathname: string, input: string, config: LangGraphRunnableConfig): Promise<string>
}

/** `readFile` is how the model gets a moved result back, and a subagent writes its answer to be read whole. */
const NEVER_MOVED = ["readFile", "task"]

/** The only field of a call whose arguments were not JSON. It holds their text. */
export const UNPARSED = "__unparsed"

export function endsRun(message: ToolMessage): boolean {
  return message.metadata?.returnDirect === true
}

export class RouteTool extends StructuredTool {
  readonly name: string
  readonly description: string
  readonly schema: JsonSchema
  readonly #tool: GatedTool<AgentCallOptions>
  readonly #host: AgentHost

  constructor(tool: GatedTool<AgentCallOptions>, host: AgentHost) {
    super()
    this.name = tool.name
    this.description = tool.description
    this.schema = structuredClone(tool.parameters)
    this.#tool = tool
    this.#host = host
  }

  /** Replaces LangChain's own validation, which sends the model a stack trace and names no field. */
  override async call(args: unknown, config: ToolRunnableConfig = {}): Promise<never> {
    const callbacks = await getCallbackManagerForConfig(config)
    const input = args as Record<string, unknown>
    const id = config.toolCall?.id
    const trace = await callbacks?.handleToolStart(this.toJSON(), input, undefined, undefined, [], {}, this.name, id)
    const inner = patchConfig(config, { callbacks: trace?.getChild() })
    try {
      const [message, update] = await AsyncLocalStorageProviderSingleton.runWithConfig(
        pickRunnableConfigKeys(inner),
        () => this._call(args, undefined, inner),
      )
      await trace?.handleToolEnd(forClients(message))
      return (update ? new Command({ update: { ...update, messages: [message] } }) : message) as never
    } catch (error) {
      await trace?.handleToolError(error)
      throw error
    }
  }

  protected async _call(
    args: unknown,
    _trace: unknown,
    config: CallConfig,
  ): Promise<[ToolMessage, object | undefined]> {
    const outcome = await this.#outcome(args, config)
    return [await this.#message(outcome, config), this.#stateUpdate(outcome)]
  }

  async #outcome(args: unknown, config: CallConfig): Promise<Outcome> {
    if (isRecord(args) && UNPARSED in args) {
      return { status: "invalid", text: describeIssues(this.name, [{ path: [], message: "not valid JSON" }]) }
    }
    const { pending, ...run } = runOf(config)
    return this.#tool.call(args, {
      ...run,
      signal: config.signal,
      store: config.store,
      toolCallId: config.toolCall?.id,
      ...(pending && interrupting(pending, config)),
      onStep: (step) => emit(`${this.#host.pipeline.route.flavour}.step`, step, config),
      onProgress: (update) => emit(`${this.#host.pipeline.route.flavour}.progress`, update, config),
      dispatch: (pathname, input, outerCalls) => {
        const parents = [...(run.parents ?? []), this.#host.pipeline.scope]
        return this.#host.dispatch(pathname, input, withRun(config, { ...runOf(config), outerCalls, parents }))
      },
    })
  }

  async #message(outcome: Outcome, config: CallConfig): Promise<ToolMessage> {
    const { pipeline, model, toolOutput, canReadBack } = this.#host
    const call = { name: this.name, tool_call_id: config.toolCall?.id ?? "" }
    if (outcome.status !== "completed") {
      return new ToolMessage({
        ...call,
        content: outcome.text,
        status: outcome.status === "denied" ? "success" : "error",
      })
    }
    const { parts } = outcome
    const { blocks, dropped } = selectMedia(parts ?? [], model)
    if (dropped.length > 0) {
      await emit("content_parts_dropped", { toolCallId: call.tool_call_id, parts: dropped }, config)
    }
    // A result that ends the run goes to the client, which can't read the workspace.
    const staysWhole =
      !canReadBack ||
      outcome.endsRun ||
      NEVER_MOVED.includes(this.name) ||
      toolOutput?.noOffloadTools?.includes(this.name)
    const owner = ownerOfRun(pipeline, runOf(config))
    const text = staysWhole
      ? outcome.text
      : await offload(outcome.text, pipeline.workspace, owner, toolOutput, config.signal)
    return new ToolMessage({
      ...call,
      status: "success",
      content: contentOf(text, blocks, dropped.length > 0),
      ...(parts && { artifact: { parts } }),
      ...(outcome.endsRun && { metadata: { returnDirect: true } }),
    })
  }

  #stateUpdate(outcome: Outcome): object | undefined {
    if (outcome.status !== "completed" || !outcome.state) return undefined
    const declared = Object.entries(outcome.state).filter(([name]) => {
      const isDeclared = Object.hasOwn(this.#host.stateFields, name)
      if (!isDeclared) console.warn(`toolc: ${this.name} returned the state field "${name}", which state.ts lacks.`)
      return isDeclared
    })
    return Object.fromEntries(declared)
  }
}

function contentOf(text: string, media: ContentBlock[], hasDropped: boolean): string | ContentBlock[] {
  if (media.length > 0) return text === "" ? media : [{ type: "text", text }, ...media]
  return text === "" && hasDropped ? "The tool returned media that you cannot be shown." : text
}

/** AG-UI's `TOOL_CALL_RESULT` is made from this, so it has every part, whatever the model is shown. */
function forClients(message: ToolMessage): ToolMessage {
  const { name, tool_call_id, status, artifact } = message
  return artifact
    ? new ToolMessage({ name, tool_call_id, status, artifact, content: JSON.stringify(artifact.parts) })
    : message
}
