// Approvals in the AI SDK. The answer comes back in the messages, which often pass through a client.

import type { ModelMessage } from "ai"
import { OutstandingRequests } from "../permissions/outstanding.js"
import type { CompiledTool } from "../route.js"

/**
 * Only the last message counts, since a model may use a call's id again later. If it did so within one turn, the SDK
 * cannot tell which call an answer is for, so all of them must have been approved.
 */
export function isApproved(toolCallId: string, messages: readonly ModelMessage[] = []): boolean {
  const last = messages.at(-1)
  if (last?.role !== "tool") return false
  if (last.content.some((part) => part.type === "tool-result" && part.toolCallId === toolCallId)) return false
  const approved = last.content.flatMap((it) =>
    it.type === "tool-approval-response" && it.approved ? [it.approvalId] : [],
  )
  const requested = messages.map((message) => requestedIn(message, toolCallId)).findLast((ids) => ids.length > 0)
  return requested?.every((id) => approved.includes(id)) ?? false
}

/** The ids of the approvals that `message` asks for that call. */
function requestedIn({ role, content }: ModelMessage, toolCallId: string): string[] {
  if (role !== "assistant" || typeof content === "string") return []
  return content.flatMap((part) =>
    part.type === "tool-approval-request" && part.toolCallId === toolCallId ? [part.approvalId] : [],
  )
}

/** By compiled tool, since a server makes a tool set for each request. */
const outstanding = new WeakMap<CompiledTool, OutstandingRequests>()

export function requestsOf(tool: CompiledTool): OutstandingRequests {
  const requests = outstanding.get(tool) ?? new OutstandingRequests()
  outstanding.set(tool, requests)
  return requests
}
