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
  const requests = messages
    .map((message) => (message.role === "assistant" && Array.isArray(message.content) ? message.content : []))
    .map((parts) =>
      parts.filter((it) => it.type === "tool-approval-request").filter((it) => it.toolCallId === toolCallId),
    )
    .findLast((parts) => parts.length > 0)
  const approved = last.content.flatMap((it) =>
    it.type === "tool-approval-response" && it.approved ? [it.approvalId] : [],
  )
  return requests?.every(({ approvalId }) => approved.includes(approvalId)) ?? false
}

/** By compiled tool, since a server makes a tool set for each request. */
const outstanding = new WeakMap<CompiledTool, OutstandingRequests>()

export function requestsOf(tool: CompiledTool): OutstandingRequests {
  const requests = outstanding.get(tool) ?? new OutstandingRequests()
  outstanding.set(tool, requests)
  return requests
}
