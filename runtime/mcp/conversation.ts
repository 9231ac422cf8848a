// What one attempt at a call asks of the client: approvals, and the questions of `ctx.mcp`.

import type { McpClient, McpElicitation } from "../authoring/mcp.js"
import type { JsonSchema } from "../facts.js"
import { approvalKey, digest } from "../permissions/identity.js"
import { OutstandingRequests } from "../permissions/outstanding.js"
import type { ApprovalRequest, CallOptions } from "../pipeline/index.js"
import { jsonForm } from "../pipeline/json.js"
import { jsonValidator } from "../validation/index.js"
import { isRecord, own } from "../values.js"
import type { Attempt, ClientQuestion, Listeners } from "./source.js"

type Sampled = Awaited<ReturnType<McpClient["sample"]>>

const outstanding = new OutstandingRequests()

export class Conversation {
  /** The question that has ended the attempt. It is kept here, since a tool may catch what suspends it. */
  pending: ClientQuestion | undefined
  /** The digests of the tool's questions so far. To ask the same thing twice takes two answers. */
  readonly #asked: string[] = []

  constructor(
    private readonly attempt: Attempt,
    private readonly listeners: Listeners,
  ) {}

  options(): Pick<CallOptions, "mcp" | "approver" | "asked"> {
    const { answers = {}, abilities } = this.attempt
    const mcp: McpClient = {
      log: (level, data) =>
        this.listeners.onLog?.({ level, data: JSON.parse(JSON.stringify(jsonForm(data)) ?? "null") }),
      elicit: async (params) =>
        filledForm(params, await this.#ask({ kind: "elicitation", params, key: await this.#keyOf(params) })),
      sample: async (params) => sampled(await this.#ask({ kind: "sampling", params, key: await this.#keyOf(params) })),
    }
    if (!abilities?.includes("approval")) return { mcp }
    const approver = {
      ask: (params: ApprovalRequest) => this.#ask({ kind: "approval", params, key: approvalKey(params) }),
      hasAsked: (request: ApprovalRequest) => own(answers, approvalKey(request)) !== undefined,
    }
    return { mcp, approver, asked: Object.keys(answers).flatMap((key) => outstanding.take(key)) }
  }

  async #keyOf(params: object): Promise<string> {
    const question = await digest(params)
    this.#asked.push(question)
    return `${question}-${this.#asked.filter((earlier) => earlier === question).length}`
  }

  async #ask(question: ClientQuestion): Promise<unknown> {
    const { abilities = [], answers } = this.attempt
    if (!abilities.includes(question.kind)) throw new Error(`The client does not offer ${question.kind}.`)
    const known = own(answers, question.key)
    if (known !== undefined) return known
    // A tool that has not started can be attempted again, so the call need not be held while the person decides.
    const hasStarted = question.kind !== "approval" || question.params.kind !== "tool"
    if (hasStarted && this.listeners.ask) return this.listeners.ask(question)
    if (!this.pending && question.kind === "approval") outstanding.add(question.key, question.params)
    this.pending ??= question
    throw new Error("The call is suspended until the client answers.")
  }
}

async function filledForm({ requestedSchema }: McpElicitation, answer: unknown): ReturnType<McpClient["elicit"]> {
  const { action, content: sent } = Object(answer)
  if (action !== "accept") return { action: action === "decline" ? "decline" : "cancel" }
  const fields = Object.keys(Object(requestedSchema).properties ?? {})
  const content = Object.fromEntries(Object.entries(sent ?? {}).filter(([name]) => fields.includes(name)))
  const { issues } = await jsonValidator(requestedSchema as JsonSchema)(content)
  if (!issues) return { action, content }
  const faults = issues.map(({ path, message }) => [...path, message].join(": "))
  throw new Error(`The client's answer does not fit the form. ${faults.join("; ")}`)
}

function sampled(answer: unknown): Sampled {
  const isMessage = isRecord(answer) && typeof answer.model === "string" && isRecord(answer.content)
  if (!isMessage) throw new Error("The client's answer is not a message.")
  return answer as unknown as Sampled
}
