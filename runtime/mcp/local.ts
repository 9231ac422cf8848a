// Runs calls through the pipeline, in this process.

import type { CallToolResult, Tool } from "@modelcontextprotocol/server"
import { requireCaller } from "../admission/guards.js"
import type { Caller } from "../admission/owner.js"
import { authoredSpecs } from "../pipeline/authored.js"
import { callerIn } from "../pipeline/context.js"
import { createPipeline, type Pipeline, type PipelineOptions } from "../pipeline/pipeline.js"
import { gateTools } from "../pipeline/provider.js"
import type { AppOptions, CallerOptions, CallOptions, GatedTool, NestedCallOptions } from "../pipeline/types.js"
import type { RouteModule } from "../route.js"
import { jsonValidator, type Validate } from "../validation/index.js"
import { Conversation } from "./conversation.js"
import { listed } from "./listing.js"
import { resultOf } from "./results.js"
import { type Attempt, type ClientQuestion, errorReply, type Listeners, type Reply, type ToolSource } from "./source.js"
import { stackOf } from "./stack.js"

export interface ToolOptions extends AppOptions, CallerOptions, Pick<CallOptions, "params"> {}

interface Served {
  readonly tool: GatedTool<NestedCallOptions>
  readonly listing: Tool
  readonly validateOutput?: Validate
}

export class LocalTools {
  readonly listed: Tool[]
  readonly #pipeline: Pipeline
  readonly #served = new Map<string, Served>()

  constructor(
    route: RouteModule,
    private readonly options: PipelineOptions & Pick<CallOptions, "params">,
  ) {
    const pipeline = createPipeline(route, options)
    this.#pipeline = pipeline
    for (const tool of gateTools(pipeline, authoredSpecs(pipeline), "mcp").tools) {
      const validateOutput = tool.outputSchema && jsonValidator(tool.outputSchema)
      this.#served.set(tool.name, { tool, listing: listed(tool), validateOutput })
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
    const { tool, listing, validateOutput } = served
    const conversation = new Conversation(attempt, listeners)
    const { signal, onProgress } = listeners
    const call = { params: this.options.params, session: attempt.session, signal, onProgress }
    const outcome = await tool
      .call(attempt.args, { ...call, ...caller, ...conversation.options() })
      .catch((thrown) => (conversation.pending ? undefined : Promise.reject(thrown)))
    if (conversation.pending || !outcome) return { question: conversation.pending as ClientQuestion }
    if (outcome.status === "failed") console.error(`toolc: ${tool.name} threw ${stackOf(outcome.cause)}`)
    if (outcome.status !== "completed") return errorReply(outcome.text)

    const result = resultOf(outcome, validateOutput !== undefined)
    const misfit = validateOutput && !result.isError && (await misfitOf(result, validateOutput))
    if (misfit) {
      const text = `${tool.name} ran, but its result does not fit its output schema:\n${misfit}`
      console.error(`toolc: ${text}`)
      return errorReply(text)
    }
    return { result, outputSchema: listing.outputSchema, ...(attempt.wantsValue && { value: outcome.value }) }
  }
}

/** A client would throw such a result away, and tell neither the model nor the tool's author why. */
async function misfitOf({ structuredContent }: CallToolResult, validate: Validate): Promise<string | undefined> {
  if (structuredContent === undefined) return "- it has no structuredContent"
  const { issues } = await validate(structuredContent)
  return issues?.map(({ path, message }) => `- ${["result", ...path].join(".")}: ${message}`).join("\n")
}
