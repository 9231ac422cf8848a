// Between the protocol and the tools. Attempts and replies are JSON, so the tools can live in another process.

import type { CallToolResult, Tool } from "@modelcontextprotocol/server"
import type { Owner } from "../admission/owner.js"
import type { McpElicitation, McpLogLevel, McpSampling } from "../authoring/mcp.js"
import type { OAuthSettings } from "../authoring/oauth.js"
import type { Progress } from "../authoring/tool.js"
import type { JsonSchema } from "../facts.js"
import type { ApprovalRequest } from "../pipeline/index.js"

/** One attempt at a call. A call that could not wait for an answer is attempted again with it. */
export interface Attempt {
  readonly name: string
  readonly args: unknown
  /** The answers so far, by the keys of their questions. */
  readonly answers?: Readonly<Record<string, unknown>>
  /** What the client can be asked. */
  readonly abilities?: readonly ClientQuestion["kind"][]
  /** Tells one visitor from another. */
  readonly session?: string
  /** Asks for `Finished.value`. */
  readonly wantsValue?: boolean
}

/** `key` is the same for the same question of the same call, and for no other. */
export type ClientQuestion = { readonly key: string } & (
  | { readonly kind: "approval"; readonly params: ApprovalRequest }
  | { readonly kind: "elicitation"; readonly params: McpElicitation }
  | { readonly kind: "sampling"; readonly params: McpSampling }
)

export interface LogMessage {
  readonly level: McpLogLevel
  readonly data: unknown
}

export interface Listeners {
  readonly signal: AbortSignal
  readonly onProgress?: (update: Progress) => void | Promise<void>
  readonly onLog?: (message: LogMessage) => void
  /** Present if a tool that has started can wait for its answers. Otherwise a question ends the attempt. */
  readonly ask?: (question: ClientQuestion) => Promise<unknown>
}

export interface Finished {
  readonly result: CallToolResult
  /** As it is listed. The older protocol spells `structuredContent` by it. */
  readonly outputSchema?: JsonSchema
  /** What the tool returned, unwrapped. */
  readonly value?: unknown
}

export type Reply = Finished | { readonly question: ClientQuestion } | { readonly unknownTool: true }

export interface ToolSource {
  /**
   * Whom it calls tools for. Anonymous visitors share this, and are told apart by the secret id of a session or a
   * question.
   */
  readonly owner?: Owner
  list(): Promise<Tool[]>
  /** One tool as it is listed now. */
  find(name: string): Tool | undefined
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
  readonly headers?: Readonly<Record<string, string>>
}

/** Runs the app's auth and middleware. The source that it gives calls tools on behalf of that request. */
export type Admit = (
  request: HttpRequest,
) => Promise<{ readonly source: ToolSource } | { readonly rejection: Rejection }>

/** What stands between HTTP and the tools. */
export interface Entrance {
  readonly admit: Admit
  readonly oauth?: OAuthSettings
}

export function errorReply(text: string): Finished {
  return { result: { content: [{ type: "text", text }], isError: true } }
}
