// Between the protocol and the tools. All that crosses is JSON, so the tools can live in another process.

import type { CallToolResult, Tool } from "@modelcontextprotocol/server"
import type { ApprovalRequest } from "../pipeline/index.js"

/** One attempt at a call. A call that needs approval is attempted again with the answer. */
export interface Attempt {
  readonly name: string
  readonly args: unknown
  /** A person's answers so far, by `Reply.key`. Absent if the client cannot ask. */
  readonly answers?: Readonly<Record<string, string>>
}

export type Reply =
  | { readonly result: CallToolResult }
  | { readonly question: ApprovalRequest; readonly key: string }
  | { readonly unknownTool: true }

export interface ToolSource {
  list(): Promise<Tool[]>
  attempt(attempt: Attempt, signal: AbortSignal): Promise<Reply>
}

export function errorReply(text: string): Reply {
  return { result: { content: [{ type: "text", text }], isError: true } }
}
