// Approvals in the AI SDK. The answer comes back in the messages, which often pass through a client.

import type { ModelMessage } from "ai"
import { OutstandingRequests } from "../permissions/outstanding.js"
import { SpentAnswers } from "../permissions/spent.js"
import type { CompiledTool } from "../route.js"
import { cached } from "../values.js"

/**
 * The ids of the approvals that the call has been given, or nothing if it lacks one.
 *
 * Only the last message counts, since a model may use a call's id again later. If it did so within one turn, the SDK
 * cannot tell which call an answer is for, so all of them must have been approved.
 */
export function approvalsOf(toolCallId: string, messages: readonly ModelMessage[] = []): string[] | undefined {
  const last = messages.at(-1)
  if (last?.role !== "tool") return undefined
  if (last.content.some((part) => part.type === "tool-result" && part.toolCallId === toolCallId)) return undefined
  const approved = last.content.flatMap((it) =>
    it.type === "tool-approval-response" && it.approved ? [it.approvalId] : [],
  )
  const requested = messages.map((message) => requestedIn(message, toolCallId)).findLast((ids) => ids.length > 0)
  return requested?.every((id) => approved.includes(id)) ? requested : undefined
}

/** The ids of the approvals that `message` asks for that call. */
function requestedIn({ role, content }: ModelMessage, toolCallId: string): string[] {
  if (role !== "assistant" || typeof content === "string") return []
  return content.flatMap((part) =>
    part.type === "tool-approval-request" && part.toolCallId === toolCallId ? [part.approvalId] : [],
  )
}

export const spentAnswers = new SpentAnswers()

/** By compiled tool, since a server makes a tool set for each request. */
const outstanding = new WeakMap<CompiledTool, OutstandingRequests>()

export function requestsOf(tool: CompiledTool): OutstandingRequests {
  return cached(outstanding, tool, () => new OutstandingRequests())
}
