// The protocol's side. The handlers are set on the low-level server, since the pipeline does the validating.

import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from "@modelcontextprotocol/server"
import { APPROVAL_SECONDS, answersOf, ask, stateCodec } from "./approvals.js"
import type { ToolSource } from "./source.js"

/** How the server introduces itself to clients. */
export interface ServerInfo {
  readonly name?: string
  readonly version?: string
  readonly instructions?: string
}

export function createServer(source: ToolSource, info: ServerInfo): McpServer {
  const { name = "toolc", version = "0.0.0", instructions } = info
  const mcp = new McpServer(
    { name, version },
    {
      instructions,
      requestState: { verify: stateCodec.verify },
      // A tool may ask about one path after another.
      inputRequired: { maxRounds: 100, roundTimeoutMs: APPROVAL_SECONDS * 1000 },
    },
  )
  const { server } = mcp

  function canAsk({ mcpReq }: ServerContext): boolean {
    // The newer protocol states them in each request, and the older one once.
    const stated: ClientCapabilities | undefined = Reflect.get(mcpReq.envelope ?? {}, CLIENT_CAPABILITIES_META_KEY)
    const { elicitation } = stated ?? server.getClientCapabilities() ?? {}
    // Naming no mode means forms.
    return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined)
  }

  server.registerCapabilities({ tools: { listChanged: true } })
  server.setRequestHandler("tools/list", async () => ({ tools: await source.list() }))
  server.setRequestHandler("tools/call", async ({ params }, ctx) => {
    const answers = answersOf(ctx)
    const attempt = { name: params.name, args: params.arguments ?? {}, answers: canAsk(ctx) ? answers : undefined }
    const reply = await source.attempt(attempt, ctx.mcpReq.signal)
    if ("result" in reply) return reply.result
    if ("question" in reply) return ask(reply.question, { answers, pending: reply.key })
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${JSON.stringify(params.name)}.`)
  })
  return mcp
}
