// toolc's own server. The handlers are set on the low-level one, since the list may change and the pipeline validates.

import { isInputRequiredResult, type McpServer, type ServerContext } from "@modelcontextprotocol/server"
import { answerCall } from "./call.js"
import { MirroringServer } from "./mirrored.js"
import { pageOf } from "./pages.js"
import { ROUND_SECONDS, type RoundOptions, Rounds } from "./rounds.js"
import type { ToolSource } from "./source.js"

export interface ServerOptions extends RoundOptions {
  readonly name?: string
  readonly version?: string
  readonly instructions?: string
}

/** Gives a function that makes a server, as the SDK wants one for each connection or request. For a request, it is given the source. */
export function serverFactory(
  sourceOf: (ctx: ServerContext) => ToolSource,
  options: ServerOptions,
  isOnlyProcess = false,
): (source?: ToolSource) => McpServer {
  const { name = "toolc", version = "0.0.0", instructions } = options
  const rounds = new Rounds(options)
  const inputRequired = { roundTimeoutMs: ROUND_SECONDS * 1000 }

  return (source) => {
    const mcp = new MirroringServer({ name, version }, { instructions, inputRequired })
    mcp.source = source
    const { server } = mcp
    server.registerCapabilities({ tools: { listChanged: true }, logging: {} })
    server.setRequestHandler("tools/list", async ({ params }, ctx) =>
      pageOf(await sourceOf(ctx).list(), params?.cursor),
    )
    server.setRequestHandler("tools/call", async ({ params }, ctx) => {
      const host = { server, source: sourceOf(ctx), rounds, isOnlyProcess }
      const { result, outputSchema } = await answerCall(host, { name: params.name, args: params.arguments }, ctx)
      return isInputRequiredResult(result) ? result : server.projectCallToolResult(result, outputSchema)
    })
    return mcp
  }
}
