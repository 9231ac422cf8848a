// `toolc/mcp`: a route's authored tools as an MCP server. This is the entry for runtimes without Node's modules.

import type { McpServer } from "@modelcontextprotocol/server"
import { requireGuards } from "../admission/guards.js"
import { type AdmissionOptions, createAdmission } from "../admission/index.js"
import type { CallerOptions } from "../pipeline/types.js"
import type { RouteModule } from "../route.js"
import { createHttpHandler, type HttpOptions } from "./http.js"
import { LocalTools, type ToolOptions } from "./local.js"
import { type ServerOptions, serverFactory } from "./server.js"

export { type AdmitOptions, admit } from "../admission/request.js"
export { type RegisterOptions, registerTools } from "./register.js"

export interface McpOptions extends ToolOptions, ServerOptions {}

export interface McpFetchOptions
  extends Omit<ToolOptions, keyof CallerOptions>,
    HttpOptions,
    Pick<AdmissionOptions, "auth" | "middleware"> {}

export interface McpFetchHandler {
  (request: Request): Promise<Response>
  /** Ends the open sessions and streams, and disposes of the middleware. */
  close(): Promise<void>
}

/** A server for any transport of the MCP SDK. */
export function createMcpServer(route: RouteModule, options: McpOptions = {}): McpServer {
  const source = new LocalTools(route, options).for(options)
  return serverFactory(() => source, options)()
}

/** Answers Streamable HTTP at whatever path it is mounted on. `auth` and `middleware` run for each request. */
export function createMcpFetchHandler(route: RouteModule, options: McpFetchOptions = {}): McpFetchHandler {
  requireGuards(route, { auth: options.auth, middleware: options.middleware })
  const tools = new LocalTools(route, options)
  const admission = createAdmission(options)
  const handler = createHttpHandler(tools.behind(admission), options, false)
  const close = async (): Promise<void> => {
    await handler.close()
    await admission.dispose()
  }
  return Object.assign((request: Request) => handler.fetch(request), { close })
}

/** Only Node can serve over stdio, so `node.ts` replaces this. */
export function serveMcp(_route: RouteModule, _options?: McpOptions): { close(): Promise<void> } {
  throw new Error(
    "serveMcp needs stdio, and this bundle was not made for Node. Serve HTTP with createMcpFetchHandler, or bundle for Node.",
  )
}
