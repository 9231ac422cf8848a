// Between the protocol and the tools. Attempts and replies are JSON, so the tools can live in another process.

import type { CallToolResult, Tool } from "@modelcontextprotocol/server"
import type { McpElicitation, McpLogLevel, McpSampling } from "../authoring/mcp.js"
import type { Progress } from "../authoring/tool.js"
import type { JsonSchema } from "../facts.js"
import type { ApprovalRequest } from "../pipeline/index.js"

/** One attempt at a call. A call that needs something of the client is attempted again with the answer. */
export interface Attempt {
  readonly name: string
  readonly args: unknown
  /** A person's answers so far, by `Reply.key`. Absent if the client cannot ask. */
  readonly answers?: Readonly<Record<string, string>>
  /** What the client can be asked for, and its responses so far to the tool's own requests, in order. */
  readonly abilities?: readonly ClientRequest["kind"][]
  readonly responses?: readonly unknown[]
  /** Asks for `Finished.value`. */
  readonly wantsValue?: boolean
}

export type ClientRequest =
  | { readonly kind: "elicitation"; readonly params: McpElicitation }
  | { readonly kind: "sampling"; readonly params: McpSampling }

export interface LogMessage {
  readonly level: McpLogLevel
  readonly data: unknown
}

export interface Listeners {
  readonly signal: AbortSignal
  readonly onProgress?: (update: Progress) => void | Promise<void>
  readonly onLog?: (message: LogMessage) => void
}

export interface Finished {
  readonly result: CallToolResult
  /** As it is listed. The older protocol spells `structuredContent` by it. */
  readonly outputSchema?: JsonSchema
  /** What the tool returned, unwrapped. */
  readonly value?: unknown
}

export type Reply =
  | Finished
  | { readonly question: ApprovalRequest; readonly key: string }
  | { readonly request: ClientRequest }
  | { readonly unknownTool: true }

export interface ToolSource {
  list(): Promise<Tool[]>
  attempt(attempt: Attempt, listeners: Listeners): Promise<Reply>
}

/** What the app's auth and middleware see of an HTTP request. */
export interface HttpRequest {
  readonly method: string
  /** The path and query. */
  readonly url: string
  readonly headers: Readonly<Record<string, string>>
  readonly body?: unknown
}

export interface Rejection {
  readonly status: number
  readonly body?: unknown
}

/** Runs the app's auth and middleware. The source that it gives calls tools on behalf of that request. */
export type Admit = (
  request: HttpRequest,
) => Promise<{ readonly source: ToolSource } | { readonly rejection: Rejection }>

export function errorReply(text: string): Finished {
  return { result: { content: [{ type: "text", text }], isError: true } }
}
