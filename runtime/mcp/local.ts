// Runs calls through the pipeline, in this process.

import type { CallToolResult, Tool } from "@modelcontextprotocol/server"
import { approvalKey } from "../permissions/identity.js"
import { OutstandingRequests } from "../permissions/outstanding.js"
import { authoredSpecs } from "../pipeline/authored.js"
import type { AppOptions, ApprovalRequest, CallOptions, GatedTool } from "../pipeline/index.js"
import { createPipeline } from "../pipeline/pipeline.js"
import { gateTools } from "../pipeline/provider.js"
import type { RouteModule } from "../route.js"
import { jsonValidator, type Validate } from "../validation/index.js"
import { own } from "../values.js"
import { ClientRequests } from "./client-requests.js"
import { listed } from "./listing.js"
import { resultOf } from "./results.js"
import { type Attempt, errorReply, type Listeners, type Reply, type ToolSource } from "./source.js"
import { stackOf } from "./stack.js"

/** Who is calling, as tools see it. */
export type Caller = Pick<CallOptions, "middleware" | "principal">

export interface ToolOptions extends AppOptions, Caller, Pick<CallOptions, "params"> {}

/** Suspends a call until the client has asked a person. */
class Unanswered {
  constructor(readonly reply: Reply) {}
}

const outstanding = new OutstandingRequests()

interface Served {
  readonly tool: GatedTool
  readonly listing: Tool
  readonly validateOutput?: Validate
}

export class LocalTools {
  readonly listed: Tool[]
  readonly #served = new Map<string, Served>()

  constructor(
    route: RouteModule,
    private readonly options: Omit<ToolOptions, keyof Caller>,
  ) {
    const pipeline = createPipeline(route, options)
    for (const tool of gateTools(pipeline, authoredSpecs(pipeline), "mcp").tools) {
      const validateOutput = tool.outputSchema && jsonValidator(tool.outputSchema)
      this.#served.set(tool.name, { tool, listing: listed(tool), validateOutput })
    }
    this.listed = [...this.#served.values()].map(({ listing }) => listing)
  }

  for({ middleware, principal }: Caller): ToolSource {
    return {
      list: async () => this.listed,
      attempt: (attempt, listeners) =>
        this.#attempt(attempt, listeners, { middleware, principal }).catch((thrown) =>
          thrown instanceof Unanswered ? thrown.reply : Promise.reject(thrown),
        ),
    }
  }

  async #attempt(attempt: Attempt, listeners: Listeners, caller: Caller): Promise<Reply> {
    const served = this.#served.get(attempt.name)
    if (!served) return { unknownTool: true }
    const { tool, listing, validateOutput } = served
    const asking = attempt.answers && askingWith(attempt.answers)
    const requests = new ClientRequests(attempt, listeners)
    const { signal, onProgress } = listeners
    const options = { params: this.options.params, signal, onProgress, mcp: requests.client, ...caller, ...asking }
    const outcome = await tool.call(attempt.args, options)
    if (requests.pending) return { request: requests.pending }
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

function askingWith(answers: NonNullable<Attempt["answers"]>): Pick<CallOptions, "approver" | "asked"> {
  const hasAsked = (question: ApprovalRequest): boolean => own(answers, approvalKey(question)) !== undefined
  function ask(question: ApprovalRequest): unknown {
    const key = approvalKey(question)
    if (hasAsked(question)) return answers[key]
    outstanding.add(key, question)
    throw new Unanswered({ question, key })
  }
  return { approver: { ask, hasAsked }, asked: Object.keys(answers).flatMap((key) => outstanding.take(key)) }
}

/** A client would throw such a result away, and tell neither the model nor the tool's author why. */
async function misfitOf({ structuredContent }: CallToolResult, validate: Validate): Promise<string | undefined> {
  if (structuredContent === undefined) return "- it has no structuredContent"
  const { issues } = await validate(structuredContent)
  return issues?.map(({ path, message }) => `- ${["result", ...path].join(".")}: ${message}`).join("\n")
}
