// A call that needs something of the client takes several rounds, through the protocol's input request. The answers so
// far travel through the client, signed, in a state that serves one caller, one call and one retry.

import {
  createRequestStateCodec,
  type InputRequiredResult,
  inputRequired,
  ProtocolError,
  ProtocolErrorCode,
  type RequestStateCodec,
  type ServerContext,
} from "@modelcontextprotocol/server"
import { digest } from "../permissions/identity.js"
import { SpentAnswers } from "../permissions/spent.js"
import { onlyLogged } from "../secrets.js"
import { answerIn, requestOf } from "./question.js"
import type { ClientQuestion } from "./source.js"

export interface RoundOptions {
  /** Signs approvals, so that several processes can share them. At least 32 characters. The default is random. */
  readonly approvalSecret?: string
  /** Records an answer's id where all those processes see it, for an hour. Gives false if it was there already. */
  readonly spendAnswer?: (id: string) => boolean | Promise<boolean>
}

/** What a call has from its earlier rounds. */
export interface History {
  /** It is the same in each round. */
  readonly callId: string
  readonly answers: Readonly<Record<string, unknown>>
  /** The tool has started, and waits in the process that asked. */
  readonly isWaiting?: boolean
}

interface State extends History {
  readonly id: string
  readonly askedAt: number
  /** A digest of the caller and the call. */
  readonly subject: string
  readonly question: Pick<ClientQuestion, "kind" | "key">
}

export const ROUND_SECONDS = 3600
const KEY_BYTES = 32

/** Made on first use, since Workers give no random values while a module loads. */
let keyOfProcess: Uint8Array | undefined
const spent = new SpentAnswers()

export function invalidState(): ProtocolError {
  return new ProtocolError(ProtocolErrorCode.InvalidParams, "Invalid or expired requestState")
}

export class Rounds {
  #codec: RequestStateCodec<State> | undefined

  constructor(private readonly options: RoundOptions) {
    if (options.approvalSecret !== undefined && options.approvalSecret.length < KEY_BYTES) {
      throw new Error(`approvalSecret must have at least ${KEY_BYTES} characters.`)
    }
  }

  /** `subject` is the caller and the call. Gives nothing for a first round, or for another subject's state. */
  async historyIn(ctx: ServerContext, subject: unknown): Promise<History | undefined> {
    const signed = ctx.mcpReq.requestState<unknown>()
    if (typeof signed !== "string") return undefined
    const state = await this.#signer()
      .verify(signed, ctx)
      .catch(() => Promise.reject(invalidState()))
    const { id, askedAt, callId, answers, isWaiting, question } = state
    if (state.subject !== (await digest(subject))) return undefined
    if (!spent.spend(id, askedAt)) throw invalidState()
    const { spendAnswer } = this.options
    if (spendAnswer && !(await onlyLogged("spendAnswer", () => spendAnswer(id)))) throw invalidState()

    const response = ctx.mcpReq.inputResponses?.[inputNameOf(question)] ?? undefined
    const answer = response === undefined ? {} : { [question.key]: answerIn(response, question.kind) }
    return { callId, answers: { ...answers, ...answer }, isWaiting }
  }

  async ask(question: ClientQuestion, history: History, subject: unknown): Promise<InputRequiredResult> {
    const { kind, key } = question
    const round = { id: crypto.randomUUID(), askedAt: Date.now(), subject: await digest(subject) }
    const requestState = await this.#signer().mint({ ...history, ...round, question: { kind, key } })
    return inputRequired({ inputRequests: { [inputNameOf(question)]: requestOf(question) }, requestState })
  }

  #signer(): RequestStateCodec<State> {
    keyOfProcess ??= crypto.getRandomValues(new Uint8Array(KEY_BYTES))
    const key = this.options.approvalSecret ?? keyOfProcess
    this.#codec ??= createRequestStateCodec<State>({ key, ttlSeconds: ROUND_SECONDS })
    return this.#codec
  }
}

function inputNameOf({ kind }: Pick<ClientQuestion, "kind">): string {
  return kind === "approval" ? "approval" : "request"
}
