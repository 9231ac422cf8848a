// toolc's own server. The handlers are set on the low-level one, since the list may change and the pipeline validates.

import { isInputRequiredResult, McpServer, type ServerContext, type Transport } from "@modelcontextprotocol/server"
import type { JsonSchema } from "../facts.js"
import { answerCall } from "./call.js"
import { hasMarkedField } from "./mirrored.js"
import { pageOf } from "./pages.js"
import { ROUND_SECONDS, type RoundOptions, Rounds } from "./rounds.js"
import type { ToolSource } from "./source.js"

export interface ServerOptions extends RoundOptions {
  readonly name?: string
  readonly version?: string
  readonly instructions?: string
}

class ToolServer extends McpServer {
  /** That of the one request that this server is for, if it is for one. */
  source?: ToolSource
  /** That request was a call, and it is over. */
  hasAnswered = false

  /**
   * The SDK compares mirrored headers by the schemas of the tools that are registered with it, and toolc registers
   * none.
   */
  override toolInputSchemaJson(name: string): JsonSchema | undefined {
    const schema = this.source?.find(name)?.inputSchema
    return schema && hasMarkedField(schema) ? schema : undefined
  }

  /** On closing, the SDK makes an error for the requests that are still open. Its stack costs a twentieth of a call. */
  override async connect(transport: Transport): Promise<void> {
    await super.connect(transport)
    const { onclose } = transport
    transport.onclose = () => {
      const limit = Error.stackTraceLimit
      // `Reflect.set` does not throw where the built-in objects are frozen.
      if (this.hasAnswered) Reflect.set(Error, "stackTraceLimit", 0)
      try {
        onclose?.()
      } finally {
        Reflect.set(Error, "stackTraceLimit", limit)
      }
    }
  }
}

/**
 * Gives a function that makes a server, as the SDK wants one for each connection or request. For a request, it is given
 * the source.
 */
export function serverFactory(
  sourceOf: (ctx: ServerContext) => ToolSource,
  options: ServerOptions,
  isOnlyProcess = false,
): (source?: ToolSource) => McpServer {
  const { name = "toolc", version = "0.0.0", instructions } = options
  const rounds = new Rounds(options)
  const inputRequired = { roundTimeoutMs: ROUND_SECONDS * 1000 }

  return (source) => {
    const mcp = new ToolServer({ name, version }, { instructions, inputRequired })
    mcp.source = source
    const { server } = mcp
    server.registerCapabilities({ tools: { listChanged: true }, logging: {} })
    server.setRequestHandler("tools/list", async ({ params }, ctx) =>
      pageOf(await sourceOf(ctx).list(), params?.cursor),
    )
    server.setRequestHandler("tools/call", async ({ params }, ctx) => {
      const answerer = { server, source: sourceOf(ctx), rounds, isOnlyProcess }
      const { result, outputSchema } = await answerCall(answerer, { name: params.name, args: params.arguments }, ctx)
      mcp.hasAnswered = source !== undefined
      return isInputRequiredResult(result) ? result : server.projectCallToolResult(result, outputSchema)
    })
    return mcp
  }
}
