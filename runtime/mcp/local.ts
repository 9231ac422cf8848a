// Runs calls through the pipeline, in this process.

import type { Tool } from "@modelcontextprotocol/server"
import { requireCaller } from "../admission/guards.js"
import type { Caller } from "../admission/owner.js"
import { authoredSpecs } from "../pipeline/authored.js"
import { callerIn } from "../pipeline/context.js"
import { createPipeline, type Pipeline, type PipelineOptions } from "../pipeline/pipeline.js"
import { gateTools, warnOfRefusals } from "../pipeline/provider.js"
import { warnOfNoSearch } from "../pipeline/scope.js"
import type { AppOptions, CallerOptions, CallOptions, GatedTool, NestedCallOptions } from "../pipeline/types.js"
import type { Format } from "../providers/rules.js"
import type { CompiledTool, RouteModule } from "../route.js"
import { Conversation } from "./conversation.js"
import { listed } from "./listing.js"
import { type Structure, structurer } from "./output.js"
import { resultOf } from "./results.js"
import { type Attempt, type ClientQuestion, errorReply, type Listeners, type Reply, type ToolSource } from "./source.js"
import { stackOf } from "./stack.js"

export interface ToolOptions extends AppOptions, CallerOptions, Pick<CallOptions, "params"> {
  /** Lists the schemas as this API takes them, for a client that passes them on unchanged. */
  readonly provider?: Format
}

interface LocalOptions extends PipelineOptions, Pick<ToolOptions, "params" | "provider"> {
  /** False if no model will see the list. */
  readonly isListed?: boolean
}

interface Served {
  readonly tool: GatedTool<NestedCallOptions>
  readonly listing: Tool
  readonly structure?: Structure
}

export class LocalTools {
  readonly listed: Tool[]
  readonly #pipeline: Pipeline
  readonly #served = new Map<string, Served>()

  constructor(
    route: RouteModule,
    private readonly options: LocalOptions,
  ) {
    const pipeline = createPipeline(route, options)
    this.#pipeline = pipeline
    const { provider = "mcp", isListed = true } = options
    const { tools, findings } = gateTools(pipeline, authoredSpecs(pipeline), provider)
    if (provider !== "mcp") warnOfRefusals(route.pathname, findings)
    if (isListed && pipeline.scope.deferred.length > 0) warnOfNoSearch(route.pathname, "MCP")
    for (const tool of tools) {
      const structure = tool.outputSchema && structurer(route.tools[tool.name] as CompiledTool, tool.outputSchema)
      this.#served.set(tool.name, { tool, listing: listed(tool), structure })
    }
    this.listed = [...this.#served.values()].map(({ listing }) => listing)
  }

  /** Throws if the app has auth or a middleware, and `options` says nothing of it. */
  for(options: CallerOptions): ToolSource {
    requireCaller(this.#pipeline.route, options)
    const caller = callerIn(options)
    return {
      owner: this.#pipeline.ownerOf(caller),
      list: async () => this.listed,
      attempt: (attempt, listeners) => this.#attempt(attempt, listeners, caller),
    }
  }

  async #attempt(attempt: Attempt, listeners: Listeners, caller: Caller): Promise<Reply> {
    const served = this.#served.get(attempt.name)
    if (!served) return { unknownTool: true }
    const { tool, listing, structure } = served
    const conversation = new Conversation(attempt, listeners)
    const { signal, onProgress } = listeners
    const call = { params: this.options.params, session: attempt.session, signal, onProgress }
    const outcome = await tool
      .call(attempt.args, { ...call, ...caller, ...conversation.options() })
      .catch((thrown) => (conversation.pending ? undefined : Promise.reject(thrown)))
    if (conversation.pending || !outcome) return { question: conversation.pending as ClientQuestion }
    if (outcome.status === "failed") console.error(`toolc: ${tool.name} threw ${stackOf(outcome.cause)}`)
    if (outcome.status !== "completed") return errorReply(outcome.text)

    const result = structure ? await structure(outcome) : resultOf(outcome)
    if (typeof result === "string") {
      const text = `${tool.name} ran, but its result does not fit its output schema:\n${result}`
      console.error(`toolc: ${text}`)
      return errorReply(text)
    }
    return { result, outputSchema: listing.outputSchema, ...(attempt.wantsValue && { value: outcome.value }) }
  }
}
