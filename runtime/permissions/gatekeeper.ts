// Settles the questions of one call: by rule where there is one, else by a person.

import { isVisitor, type Owner } from "../admission/owner.js"
import { coded, type Flavour } from "../flavour.js"
import { approvalKey, digest, interruptIdOf } from "./identity.js"
import type { Policy } from "./policy.js"
import type { ApprovalRequest, Question } from "./questions.js"

/** Asks a person. Only the answers `"once"` and `"always"` approve. */
export interface Approver {
  /** May throw to suspend the call; the pipeline then throws the same value. */
  ask(request: ApprovalRequest): unknown
  /** Whether an earlier attempt at this call put the question. If so, the answer counts even where a rule now allows. */
  hasAsked?(request: ApprovalRequest): boolean
}

/** Its message is the call's result. */
export class Denial extends Error {}

export interface CallDetails extends Pick<ApprovalRequest, "toolCallId" | "threadId" | "step"> {
  readonly owner?: Owner
  /** All that tells this call from any other, its arguments included. */
  readonly identity?: readonly unknown[]
  /** The ids of the requests that earlier attempts made. */
  readonly asked?: readonly string[]
  /** The `lineage` of the `task` call that led to this one. */
  readonly outerCalls?: string
}

export class Gatekeeper {
  #suspension: { readonly thrown: unknown } | undefined
  #digest: Promise<string> | undefined

  constructor(
    private readonly policy: Policy,
    private readonly flavour: Flavour,
    private readonly call: CallDetails,
  ) {}

  /** Whether an earlier attempt at this call, or a subagent that it started, asked for an approval. */
  async isResumed(): Promise<boolean> {
    if (!this.call.asked?.length) return false
    const own = await this.#ownDigest()
    return this.call.asked.some((id) => id.includes(own))
  }

  /** The digests of this call and the `task` calls above it. A subagent's request ids include them, for `isResumed`. */
  async lineage(): Promise<string> {
    return (this.call.outerCalls ?? "") + (await this.#ownDigest())
  }

  /** Throws a `Denial` if a deny rule covers `question`. It never asks a person. */
  async checkDenyRules(question: Question): Promise<void> {
    if ((await this.policy.rule(question)) === "forbidden") throw this.denial(question, "a deny rule forbids it")
  }

  /** The request for a person, or nothing if a rule allows. Throws a `Denial` if a rule or the mode refuses. */
  async requestFor(question: Question): Promise<ApprovalRequest | undefined> {
    const ruling = await this.policy.rule(question, this.call.owner)
    if (ruling === "allowed") return undefined
    if (ruling === "forbidden") throw this.denial(question, "a deny rule forbids it")
    if (!this.policy.interactive) throw this.denial(question, "no allow rule covers it")
    // The caller answers its own questions, and a command or an outside path can reach every owner's data.
    if ((question.kind === "command" || question.kind === "path") && !this.policy.isOperator(this.call.owner)) {
      throw this.denial(
        question,
        "no allow rule covers it, and only an account in permissions.operators can approve it",
      )
    }
    return this.#request(question)
  }

  /** Throws unless `question` is permitted. If it is not `needed`, a person is asked only if an earlier attempt asked. */
  async require(question: Question, approver: Approver | undefined, needed = true): Promise<void> {
    this.throwIfSuspended()
    const earlier = await this.#askedEarlier(question, approver)
    const required = needed || earlier ? await this.requestFor(question) : undefined
    const request = required ?? earlier
    if (!request) return
    if (!approver) throw this.denial(question, "it needs approval, and nobody can be asked in this run")

    const answer = await this.#ask(approver, request)
    if (answer !== "once" && answer !== "always") throw this.denial(question, "the user did not approve it")
    // A deny rule may have been added while the person was deciding.
    await this.checkDenyRules(question)
    if (answer === "always" && required && required.allowAlways !== false) {
      await this.policy.saveAlways(question, this.call.owner)
    }
  }

  /** Throws the approver's exception again, since a tool may have caught it, as in `ctx.fs.readFile(…).catch(…)`. */
  throwIfSuspended(): void {
    if (this.#suspension) throw this.#suspension.thrown
  }

  denial(question: Question, why: string): Denial {
    const code = question.kind === "subagent" ? "E3002" : "E3001"
    return new Denial(coded(this.flavour, code, `Permission denied for ${question.subject}: ${why}.`))
  }

  async #askedEarlier(question: Question, approver: Approver | undefined): Promise<ApprovalRequest | undefined> {
    const { asked = [] } = this.call
    if (asked.length === 0 && !approver?.hasAsked) return undefined
    const request = await this.#request(question)
    const isAmongAsked = asked.map(approvalKey).includes(approvalKey(request))
    return isAmongAsked || approver?.hasAsked?.(request) ? request : undefined
  }

  async #ask(approver: Approver, request: ApprovalRequest): Promise<unknown> {
    try {
      return await approver.ask(request)
    } catch (thrown) {
      this.#suspension ??= { thrown }
      throw thrown
    }
  }

  #ownDigest(): Promise<string> {
    this.#digest ??= digest(this.call.identity)
    return this.#digest
  }

  async #request(question: Question): Promise<ApprovalRequest> {
    const { kind, detail } = question
    const { toolCallId, threadId, step, owner, outerCalls = "" } = this.call
    const isOnlyOnce = question.allowAlways === false || question.isOnlyOnce || isVisitor(owner)
    return {
      interruptId: await interruptIdOf(outerCalls, await this.#ownDigest(), question),
      type: "permission-request",
      kind,
      ...(isOnlyOnce && { allowAlways: false }),
      ...(toolCallId !== undefined && { toolCallId }),
      ...(kind === "subagent" && { callId: toolCallId, threadId }),
      ...(step && { step }),
      detail,
    }
  }
}
