import { Writable } from "node:stream"
import { INVALID_REQUEST, type McpServer } from "@modelcontextprotocol/server"
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio"
import { LineLimit } from "./line-limit.js"
import { MAX_MESSAGE_BYTES, type ServerOptions, serverFactory, TOO_LARGE } from "./server.js"
import type { ToolSource } from "./source.js"

export interface Transported {
  announceChange(): void
  close(): Promise<void>
}

/** Keeps stdout for the protocol: anything else written to it goes to stderr. */
export function serveOverStdio(source: ToolSource, options: ServerOptions): Transported {
  const createServer = serverFactory(() => source, options)
  const { stdin, stdout, stderr } = process
  const write = stdout.write
  const output = new Writable({ write: (chunk, encoding, done) => write.call(stdout, chunk, encoding, done) })
  const onError = (error: Error) => output.destroy(error)
  stdout.on("error", onError)
  stdout.write = stderr.write.bind(stderr)

  const report = (error: Error) => console.error(`toolc: ${error.message}`)
  // Past its own limit, the SDK's transport stops reading for good.
  const input = new LineLimit(MAX_MESSAGE_BYTES, (id) => {
    console.error(`toolc: refused a message. ${TOO_LARGE}`)
    transport.send({ jsonrpc: "2.0", id, error: { code: INVALID_REQUEST, message: TOO_LARGE } }).catch(report)
  })
  const transport = new StdioServerTransport(stdin.pipe(input), output, { maxBufferSize: MAX_MESSAGE_BYTES + 1 })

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
      stdout.write = write
      stdout.off("error", onError)
    },
  }
}
