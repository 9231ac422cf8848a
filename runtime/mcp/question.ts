// A question in the protocol's terms, and its answer in the call's.

import { type InputRequest, inputRequired } from "@modelcontextprotocol/server"
import type { ClientQuestion } from "./source.js"
import { questionText } from "./wording.js"

/** The SDK checks a tool's own parameters against the protocol. */
export function requestOf(question: ClientQuestion): InputRequest {
  if (question.kind === "elicitation") return inputRequired.elicit(question.params as never)
  if (question.kind === "sampling") return inputRequired.createMessage(question.params as never)
  const { detail, allowAlways = true } = question.params
  const always = { type: "boolean", title: `Always allow ${detail.suggestedPattern}`, default: false } as const
  return inputRequired.elicit({
    message: questionText(question.params),
    requestedSchema: { type: "object", properties: allowAlways ? { always } : {} },
  })
}

/** An approval's answer is a decision. One that does not fit its form denies. */
export function answerIn(response: unknown, kind: ClientQuestion["kind"]): unknown {
  if (kind !== "approval") return response
  const { action, content } = Object(response)
  const always: unknown = content?.always ?? false
  if (action !== "accept" || typeof always !== "boolean") return "deny"
  return always ? "always" : "once"
}
