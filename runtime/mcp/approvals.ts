// An approval as the protocol's input request. The server keeps nothing between attempts: the answers so far travel
// through the client, signed.

import { randomBytes } from "node:crypto"
import {
  createRequestStateCodec,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ServerContext,
} from "@modelcontextprotocol/server"
import type { ApprovalRequest } from "../pipeline/index.js"

type Answers = Readonly<Record<string, string>>

interface State {
  readonly answers: Answers
  /** The key of the question that is out. */
  readonly pending: string
}

export const APPROVAL_SECONDS = 3600

export const stateCodec = createRequestStateCodec<State>({ key: randomBytes(32), ttlSeconds: APPROVAL_SECONDS })

export function answersOf({ mcpReq }: ServerContext): Answers {
  const state = mcpReq.requestState<State>()
  if (!state) return {}
  const response = inputResponse(mcpReq.inputResponses, "approval")
  if (response.kind !== "elicit") return state.answers
  const approval = response.content?.always === true ? "always" : "once"
  return { ...state.answers, [state.pending]: response.action === "accept" ? approval : "deny" }
}

export async function ask(question: ApprovalRequest, state: State): Promise<InputRequiredResult> {
  const { kind, detail, step, allowAlways = true } = question
  const subject =
    kind === "path"
      ? `${detail.operation} on ${JSON.stringify(detail.path)}, outside the workspace`
      : `${detail.toolName} with ${detail.argsPreview}`
  const always = { type: "boolean", title: `Always allow ${detail.suggestedPattern}`, default: false } as const
  const approval = inputRequired.elicit({
    message: [step?.label, `Allow ${subject}?`].filter(Boolean).join("\n"),
    requestedSchema: { type: "object", properties: allowAlways ? { always } : {} },
  })
  return inputRequired({ inputRequests: { approval }, requestState: await stateCodec.mint(state) })
}
