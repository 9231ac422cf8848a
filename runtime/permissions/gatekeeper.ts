// Settles the questions of one call: by rule where there is one, else by a person.

import { randomUUID } from "node:crypto"
import { coded, type Flavour } from "../flavour.js"
import type { Policy } from "./policy.js"
import type { ApprovalRequest, Question } from "./questions.js"

/** The way to a person. Only the answers `"once"` and `"always"` approve. */
export interface Approver {
  /** May throw to suspend the call; the pipeline then throws the same value. */
  ask(request: ApprovalRequest): unknown
  /** Whether an earlier attempt at this call put the question. If so, the answer counts even where a rule now allows. */
  hasAsked?(request: ApprovalRequest): boolean
}

/** Its message is the call's result. */
export class Denial extends Error {}

type CallDetails = Pick<ApprovalRequest, "toolCallId" | "threadId" | "step">

export class Gatekeeper {
  #suspension: { readonly thrown: unknown } | undefined

  constructor(
    private readonly policy: Policy,
    private readonly flavour: Flavour,
    private readonly call: CallDetails,
  ) {}

  /** The request for a person, or nothing if a rule allows. Throws a `Denial` if a rule or the mode refuses. */
  async requestFor(question: Question): Promise<ApprovalRequest | undefined> {
    const ruling = await this.policy.rule(question)
    if (ruling === "allowed") return undefined
    if (ruling === "forbidden") throw this.#denial(question, "a deny rule forbids it")
    if (!this.policy.interactive) throw this.#denial(question, "no allow rule covers it")
    return this.#request(question)
  }

  /** Returns once `question` is permitted, and otherwise throws. One that is not `needed` waits only if already asked. */
  async require(question: Question, approver: Approver | undefined, needed = true): Promise<void> {
    this.throwIfSuspended()
    const required = needed ? await this.requestFor(question) : undefined
    const request = required ?? this.#request(question)
    if (!required && !approver?.hasAsked?.(request)) return
    if (!approver) throw this.#denial(question, "it needs approval, and nobody can be asked in this run")

    const answer = await this.#ask(approver, request)
    if (answer !== "once" && answer !== "always") throw this.#denial(question, "the user did not approve it")
    if (required && answer === "always" && question.allowAlways !== false) await this.policy.saveAlways(question)
  }

  /** A tool may catch what suspends it, as `ctx.fs.readFile(…).catch(…)` does, so the suspension is kept here. */
  throwIfSuspended(): void {
    if (this.#suspension) throw this.#suspension.thrown
  }

  async #ask(approver: Approver, request: ApprovalRequest): Promise<unknown> {
    try {
      return await approver.ask(request)
    } catch (thrown) {
      this.#suspension ??= { thrown }
      throw thrown
    }
  }

  #request({ kind, allowAlways, detail }: Question): ApprovalRequest {
    const { toolCallId, threadId, step } = this.call
    return {
      interruptId: `perm-${Date.now()}-${randomUUID().slice(0, 8)}`,
      type: "permission-request",
      kind,
      ...(allowAlways === false && { allowAlways }),
      ...(toolCallId !== undefined && { toolCallId }),
      ...(kind === "subagent" && { callId: toolCallId, threadId }),
      ...(step && { step }),
      detail,
    }
  }

  #denial(question: Question, why: string): Denial {
    const code = question.kind === "subagent" ? "E3002" : "E3001"
    return new Denial(coded(this.flavour, code, `Permission denied for ${question.subject}: ${why}.`))
  }
}
