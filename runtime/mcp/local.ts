// Runs calls through the pipeline, in this process.

import type { CallToolResult, Tool } from "@modelcontextprotocol/server"
import {
  type AppOptions,
  type ApprovalRequest,
  type CallOptions,
  createTools,
  type GatedTool,
} from "../pipeline/index.js"
import { restoreArguments } from "../providers/restore.js"
import type { RouteModule } from "../route.js"
import { jsonValidator, type Validate } from "../validation/index.js"
import { own } from "../values.js"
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

interface Served {
  readonly tool: GatedTool
  readonly listing: Tool
  readonly validateOutput?: Validate
}

export class LocalTools {
  readonly listed: Tool[]
  readonly #served = new Map<string, Served>()

  constructor(
    private readonly route: RouteModule,
    private readonly options: Omit<ToolOptions, keyof Caller>,
  ) {
    for (const tool of createTools(route, options)) {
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
    const args = restoreArguments("mcp", tool.parameters, attempt.args)
    const approver = attempt.answers && this.#approver(attempt)
    const outcome = await tool.call(args, { params: this.options.params, ...caller, ...listeners, approver })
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

  #approver({ name, args, answers }: Attempt): CallOptions["approver"] {
    // An answer counts only for the very call and question that it was given to.
    const keyOf = ({ kind, detail }: ApprovalRequest): string =>
      JSON.stringify([this.route.pathname, name, args, kind, detail])
    const hasAsked = (question: ApprovalRequest): boolean => own(answers, keyOf(question)) !== undefined
    const ask = (question: ApprovalRequest): unknown => {
      if (!hasAsked(question)) throw new Unanswered({ question, key: keyOf(question) })
      return own(answers, keyOf(question))
    }
    return { ask, hasAsked }
  }
}

/** A client would throw such a result away, and tell neither the model nor the tool's author why. */
async function misfitOf({ structuredContent }: CallToolResult, validate: Validate): Promise<string | undefined> {
  if (structuredContent === undefined) return "- it has no structuredContent"
  const { issues } = await validate(structuredContent)
  return issues?.map(({ path, message }) => `- ${["result", ...path].join(".")}: ${message}`).join("\n")
}
