import { INVALID_REQUEST, type McpServer } from "@modelcontextprotocol/server"
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio"
import { MAX_MESSAGE_BYTES, TOO_LARGE } from "./limits.js"
import { LineLimit } from "./line-limit.js"
import { type ServerOptions, serverFactory } from "./server.js"
import type { ToolSource } from "./source.js"
import { type KeptStdout, keepStdout } from "./stdout.js"

export interface Transported {
  announceChange(): void
  close(): Promise<void>
}

export function serveOverStdio(source: ToolSource, options: ServerOptions, kept?: KeptStdout): Transported {
  const createServer = serverFactory(() => source, options)
  const { stdin } = process
  const stdout = kept ?? keepStdout()

  const report = (error: Error) => console.error(`toolc: ${error.message}`)
  // Past its own limit, the SDK's transport stops reading for good.
  const input = new LineLimit(MAX_MESSAGE_BYTES, (id) => {
    console.error(`toolc: refused a message. ${TOO_LARGE}`)
    transport.send({ jsonrpc: "2.0", id, error: { code: INVALID_REQUEST, message: TOO_LARGE } }).catch(report)
  })
  const transport = new StdioServerTransport(stdin.pipe(input), stdout.output, { maxBufferSize: MAX_MESSAGE_BYTES + 1 })

  // The SDK may discard the server that answered a probe, so the one in use is the last.
  let server: McpServer | undefined
  const create = (): McpServer => {
    server = createServer()
    return server
  }
  const handle = serveStdio(create, { transport, onerror: report })
  return {
    announceChange() {
      if (server?.isConnected()) server.server.sendToolListChanged().catch(report)
    },
    async close() {
      await handle.close()
      stdin.unpipe(input)
      stdout.release()
    },
  }
}
