import { Writable } from "node:stream"
import type { McpServer } from "@modelcontextprotocol/server"
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio"
import { createServer, type ServerInfo } from "./server.js"
import type { ToolSource } from "./source.js"

export interface StdioServer {
  announceChange(): void
  close(): Promise<void>
}

/** Keeps stdout for the protocol: anything else written to it goes to stderr. */
export function serveOverStdio(source: ToolSource, info: ServerInfo): StdioServer {
  const { stdout, stderr } = process
  const write = stdout.write
  const output = new Writable({ write: (chunk, encoding, done) => write.call(stdout, chunk, encoding, done) })
  const onError = (error: Error) => output.destroy(error)
  stdout.on("error", onError)
  stdout.write = stderr.write.bind(stderr)

  // The SDK may discard the server that answered a probe, so the one in use is the last.
  let server: McpServer | undefined
  const create = (): McpServer => {
    server = createServer(source, info)
    return server
  }
  const report = (error: Error) => console.error(`toolc: ${error.message}`)
  const handle = serveStdio(create, { transport: new StdioServerTransport(process.stdin, output), onerror: report })
  return {
    announceChange() {
      if (server?.isConnected()) server.server.sendToolListChanged().catch(report)
    },
    async close() {
      await handle.close()
      stdout.write = write
      stdout.off("error", onError)
    },
  }
}
