// Runs calls through the pipeline, in this process.

import type { Tool } from "@modelcontextprotocol/server"
import { requireCaller } from "../admission/guards.js"
import type { Admission } from "../admission/index.js"
import type { Caller } from "../admission/owner.js"
import { authoredSpecs } from "../pipeline/authored.js"
import { callerIn } from "../pipeline/context.js"
import { createPipeline, type Pipeline, type PipelineOptions } from "../pipeline/pipeline.js"
import { gateTools, warnOfRefusals } from "../pipeline/provider.js"
import { warnOfNoSearch } from "../pipeline/scope.js"
import type {
  AppOptions,
  CallerOptions,
  CallOptions,
  GatedTool,
  NestedCallOptions,
  ToolSpec,
} from "../pipeline/types.js"
import type { Format } from "../providers/rules.js"
import { convertEach } from "../providers/tools.js"
import type { CompiledTool, RouteModule } from "../route.js"
import { Conversation } from "./conversation.js"
import { checkNames, listed } from "./listing.js"
import { type Structure, structurer } from "./output.js"
import { resultOf } from "./results.js"
import {
  type Admit,
  type Attempt,
  type ClientQuestion,
  type Entrance,
  errorReply,
  type Listeners,
  type Reply,
  type ToolSource,
} from "./source.js"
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
  readonly #pipeline: Pipeline
  readonly #specs: ReadonlyMap<string, ToolSpec>
  /** A tool is made ready for its first use, so that a start takes no longer with many of them. */
  readonly #served = new Map<string, Served>()

  constructor(
    route: RouteModule,
    private readonly options: LocalOptions,
  ) {
    const pipeline = createPipeline(route, options)
    this.#pipeline = pipeline
    const { provider = "mcp", isListed = true } = options
    const specs = authoredSpecs(pipeline)
    this.#specs = new Map(specs.map((spec) => [spec.name, spec]))
    if (isListed) checkNames([...this.#specs.keys()])
    if (provider !== "mcp") warnOfRefusals(route.pathname, convertEach(provider, specs).findings)
    if (isListed && pipeline.scope.deferred.length > 0) warnOfNoSearch(route.pathname, "MCP")
  }

  get count(): number {
    return this.#specs.size
  }

  get listed(): Tool[] {
    return [...this.#specs.keys()].flatMap((name) => this.#find(name)?.listing ?? [])
  }

  /** The way in for HTTP requests, behind the app's auth and middleware. */
  behind(admission: Admission): Entrance {
    if (!admission.hasAuth && !admission.hasMiddleware) {
      const admitted = { source: this.for({ principal: undefined, middleware: undefined }) }
      return { admit: async () => admitted }
    }
    const admit: Admit = async (request) => {
      const admitted = await admission.admit(this.#pipeline.route, { ...request, params: this.options.params ?? {} })
      return "rejection" in admitted ? admitted : { source: this.for(admitted) }
    }
    return { admit, oauth: admission.oauth }
  }

  /** Throws if the app has auth or a middleware, and `options` says nothing of it. */
  for(options: CallerOptions): ToolSource {
    requireCaller(this.#pipeline.route, options)
    const caller = callerIn(options)
    return {
      owner: this.#pipeline.ownerOf(caller),
      list: async () => this.listed,
      find: (name) => this.#find(name)?.listing,
      attempt: (attempt, listeners) => this.#attempt(attempt, listeners, caller),
    }
  }

  #find(name: string): Served | undefined {
    const spec = this.#specs.get(name)
    if (spec && !this.#served.has(name)) {
      const compiled = this.#pipeline.route.tools[name] as CompiledTool
      for (const tool of gateTools(this.#pipeline, [spec], this.options.provider ?? "mcp").tools) {
        const structure = tool.outputSchema && structurer(compiled, tool.outputSchema)
        this.#served.set(name, { tool, listing: listed(tool), structure })
      }
    }
    return this.#served.get(name)
  }

  async #attempt(attempt: Attempt, listeners: Listeners, caller: Caller): Promise<Reply> {
    const served = this.#find(attempt.name)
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
