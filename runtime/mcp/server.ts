// toolc's own server. The handlers are set on the low-level one, since the list may change and the pipeline validates.

import { isInputRequiredResult, McpServer, type ServerContext } from "@modelcontextprotocol/server"
import { answerCall } from "./call.js"
import { ROUND_SECONDS, Rounds } from "./rounds.js"
import type { ToolSource } from "./source.js"

/** The size of the largest message that a server takes. */
export const MAX_MESSAGE_BYTES = 10 * 1024 * 1024
export const TOO_LARGE = `A message can't be larger than ${MAX_MESSAGE_BYTES / 1024 / 1024} MiB.`

export interface ServerOptions {
  readonly name?: string
  readonly version?: string
  readonly instructions?: string
  /** Signs approvals, so that several processes can share them. At least 32 characters. The default is random. */
  readonly approvalSecret?: string
}

/** Gives a function that makes a server, as the SDK wants one for each connection or request. */
export function serverFactory(sourceOf: (ctx: ServerContext) => ToolSource, options: ServerOptions): () => McpServer {
  const { name = "toolc", version = "0.0.0", instructions } = options
  const rounds = new Rounds(options.approvalSecret)
  // A tool may ask about one path after another.
  const inputRequired = { maxRounds: 100, roundTimeoutMs: ROUND_SECONDS * 1000 }

  return () => {
    const mcp = new McpServer({ name, version }, { instructions, inputRequired })
    const { server } = mcp
    server.registerCapabilities({ tools: { listChanged: true }, logging: {} })
    server.setRequestHandler("tools/list", async (_request, ctx) => ({ tools: await sourceOf(ctx).list() }))
    server.setRequestHandler("tools/call", async ({ params }, ctx) => {
      const host = { server, source: sourceOf(ctx), rounds }
      const { result, outputSchema } = await answerCall(host, { name: params.name, args: params.arguments }, ctx)
      return isInputRequiredResult(result) ? result : server.projectCallToolResult(result, outputSchema)
    })
    return mcp
  }
}
