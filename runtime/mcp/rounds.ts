// A call that needs something of the client takes several rounds, through the protocol's input request. The server keeps
// nothing between them: the answers so far travel through the client, signed.

import {
  createRequestStateCodec,
  type InputRequest,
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
import type { Attempt, ClientRequest } from "./source.js"

export type Answered = Required<Pick<Attempt, "answers" | "responses">>

interface State extends Answered {
  /** The key of the approval that is out. Without one, it is a request of the tool's own. */
  readonly pending?: string
}

export const ROUND_SECONDS = 3600
const KEY_BYTES = 32

/** Made on first use, since Workers give no random values while a module loads. */
let keyOfProcess: Uint8Array | undefined

export class Rounds {
  #codec: RequestStateCodec<State> | undefined

  constructor(private readonly secret: string | undefined) {
    if (secret !== undefined && secret.length < KEY_BYTES) {
      throw new Error(`approvalSecret must have at least ${KEY_BYTES} characters.`)
    }
  }

  async answeredIn(ctx: ServerContext): Promise<Answered> {
    const signed = ctx.mcpReq.requestState<unknown>()
    if (typeof signed !== "string") return { answers: {}, responses: [] }
    const invalid = new ProtocolError(ProtocolErrorCode.InvalidParams, "Invalid or expired requestState")
    const { answers, responses, pending } = await this.#signer()
      .verify(signed, ctx)
      .catch(() => Promise.reject(invalid))
    const { inputResponses } = ctx.mcpReq
    if (pending === undefined) return { answers, responses: responses.concat(inputResponses?.request ?? []) }
    const response = inputResponse(inputResponses, "approval")
    if (response.kind !== "elicit") return { answers, responses }
    const approval = response.content?.always === true ? "always" : "once"
    return { answers: { ...answers, [pending]: response.action === "accept" ? approval : "deny" }, responses }
  }

  askApproval(question: ApprovalRequest, key: string, answered: Answered): Promise<InputRequiredResult> {
    const { detail, allowAlways = true } = question
    const always = { type: "boolean", title: `Always allow ${detail.suggestedPattern}`, default: false } as const
    const approval = inputRequired.elicit({
      message: questionText(question),
      requestedSchema: { type: "object", properties: allowAlways ? { always } : {} },
    })
    return this.#next({ approval }, { ...answered, pending: key })
  }

  /** The SDK checks the tool's parameters against the protocol. */
  askForTool({ kind, params }: ClientRequest, answered: Answered): Promise<InputRequiredResult> {
    const build = kind === "elicitation" ? inputRequired.elicit : inputRequired.createMessage
    return this.#next({ request: build(params as never) }, answered)
  }

  async #next(inputRequests: Record<string, InputRequest>, state: State): Promise<InputRequiredResult> {
    return inputRequired({ inputRequests, requestState: await this.#signer().mint(state) })
  }

  #signer(): RequestStateCodec<State> {
    keyOfProcess ??= crypto.getRandomValues(new Uint8Array(KEY_BYTES))
    this.#codec ??= createRequestStateCodec<State>({ key: this.secret ?? keyOfProcess, ttlSeconds: ROUND_SECONDS })
    return this.#codec
  }
}
