// toolc's own server. The handlers are set on the low-level one, since the list may change and the pipeline validates.

import { isInputRequiredResult, McpServer, type ServerContext } from "@modelcontextprotocol/server"
import { answerCall } from "./call.js"
import { ROUND_SECONDS, type RoundOptions, Rounds } from "./rounds.js"
import type { ToolSource } from "./source.js"

/** The size of the largest message that a server takes. */
export const MAX_MESSAGE_BYTES = 10 * 1024 * 1024
export const TOO_LARGE = `A message can't be larger than ${MAX_MESSAGE_BYTES / 1024 / 1024} MiB.`

export interface ServerOptions extends RoundOptions {
  readonly name?: string
  readonly version?: string
  readonly instructions?: string
}

/** Gives a function that makes a server, as the SDK wants one for each connection or request. */
export function serverFactory(
  sourceOf: (ctx: ServerContext) => ToolSource,
  options: ServerOptions,
  isOnlyProcess = false,
): () => McpServer {
  const { name = "toolc", version = "0.0.0", instructions } = options
  const rounds = new Rounds(options)
  const inputRequired = { roundTimeoutMs: ROUND_SECONDS * 1000 }

  return () => {
    const mcp = new McpServer({ name, version }, { instructions, inputRequired })
    const { server } = mcp
    server.registerCapabilities({ tools: { listChanged: true }, logging: {} })
    server.setRequestHandler("tools/list", async (_request, ctx) => ({ tools: await sourceOf(ctx).list() }))
    server.setRequestHandler("tools/call", async ({ params }, ctx) => {
      const host = { server, source: sourceOf(ctx), rounds, isOnlyProcess }
      const { result, outputSchema } = await answerCall(host, { name: params.name, args: params.arguments }, ctx)
      return isInputRequiredResult(result) ? result : server.projectCallToolResult(result, outputSchema)
    })
    return mcp
  }
}
