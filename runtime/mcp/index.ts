// `toolc/mcp`: a route's authored tools as an MCP server.

import type { McpServer } from "@modelcontextprotocol/server"
import type { RouteModule } from "../route.js"
import { localTools, type ToolOptions } from "./local.js"
import { createServer, type ServerInfo } from "./server.js"
import { serveOverStdio } from "./stdio.js"

export interface McpOptions extends ToolOptions, ServerInfo {}

/** A server for any transport of the MCP SDK, as in `createMcpHandler(() => createMcpServer(route))`. */
export function createMcpServer(route: RouteModule, options: McpOptions = {}): McpServer {
  return createServer(localTools(route, options), options)
}

/** Serves until stdin ends. Meanwhile, what this process writes to `process.stdout` goes to stderr. */
export function serveMcp(route: RouteModule, options: McpOptions = {}): { close(): Promise<void> } {
  const { close } = serveOverStdio(localTools(route, options), options)
  return { close }
}
