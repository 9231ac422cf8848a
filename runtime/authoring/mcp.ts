/** The MCP client that made a call. */
export interface McpClient {
  /** Sends a log message, if the client wants that level. */
  log(level: McpLogLevel, data: unknown): void
  /** Asks the client's user to fill in a form. Throws if the client can't, or if its answer does not fit. */
  elicit(request: McpElicitation): Promise<{
    readonly action: "accept" | "decline" | "cancel"
    /** Present on `accept`. It fits `requestedSchema`, and has no other fields. */
    readonly content?: Readonly<Record<string, unknown>>
  }>
  /** Asks the client's model for a message. Throws if the client can't. */
  sample(request: McpSampling): Promise<McpMessage & { readonly model: string; readonly stopReason?: string }>
}

export type McpLogLevel = "debug" | "info" | "notice" | "warning" | "error" | "critical" | "alert" | "emergency"

export interface McpElicitation {
  readonly message: string
  /** A JSON Schema of an object whose fields are primitives or enums. */
  readonly requestedSchema: object
}

export interface McpSampling {
  readonly messages: readonly McpMessage[]
  readonly maxTokens: number
  readonly systemPrompt?: string
  readonly temperature?: number
}

export interface McpMessage {
  readonly role: "user" | "assistant"
  readonly content:
    | { readonly type: "text"; readonly text: string }
    | { readonly type: "image" | "audio"; readonly data: string; readonly mimeType: string }
}
