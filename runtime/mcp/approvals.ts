// An approval as the protocol's input request. The server keeps nothing between attempts: the answers so far travel
// through the client, signed.

import {
  createRequestStateCodec,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  ProtocolError,
  ProtocolErrorCode,
  type RequestStateCodec,
  type ServerContext,
} from "@modelcontextprotocol/server"
import type { ApprovalRequest } from "../pipeline/index.js"
import { questionText } from "./question.js"

type Answers = Readonly<Record<string, string>>

interface State {
  readonly answers: Answers
  /** The key of the question that is out. */
  readonly pending: string
}

export const APPROVAL_SECONDS = 3600
const KEY_BYTES = 32

/** Made on first use, since Workers give no random values while a module loads. */
let keyOfProcess: Uint8Array | undefined

export class Approvals {
  #codec: RequestStateCodec<State> | undefined

  constructor(private readonly secret: string | undefined) {
    if (secret !== undefined && secret.length < KEY_BYTES) {
      throw new Error(`approvalSecret must have at least ${KEY_BYTES} characters.`)
    }
  }

  async answersOf(ctx: ServerContext): Promise<Answers> {
    const signed = ctx.mcpReq.requestState<unknown>()
    if (typeof signed !== "string") return {}
    const state = await this.#signer()
      .verify(signed, ctx)
      .catch(() =>
        Promise.reject(new ProtocolError(ProtocolErrorCode.InvalidParams, "Invalid or expired requestState")),
      )
    const response = inputResponse(ctx.mcpReq.inputResponses, "approval")
    if (response.kind !== "elicit") return state.answers
    const approval = response.content?.always === true ? "always" : "once"
    return { ...state.answers, [state.pending]: response.action === "accept" ? approval : "deny" }
  }

  async ask(question: ApprovalRequest, state: State): Promise<InputRequiredResult> {
    const { detail, allowAlways = true } = question
    const always = { type: "boolean", title: `Always allow ${detail.suggestedPattern}`, default: false } as const
    const approval = inputRequired.elicit({
      message: questionText(question),
      requestedSchema: { type: "object", properties: allowAlways ? { always } : {} },
    })
    return inputRequired({ inputRequests: { approval }, requestState: await this.#signer().mint(state) })
  }

  #signer(): RequestStateCodec<State> {
    keyOfProcess ??= crypto.getRandomValues(new Uint8Array(KEY_BYTES))
    this.#codec ??= createRequestStateCodec<State>({ key: this.secret ?? keyOfProcess, ttlSeconds: APPROVAL_SECONDS })
    return this.#codec
  }
}
