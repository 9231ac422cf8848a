// `toolc/mcp` where Node's modules exist.

import type { RouteModule } from "../route.js"
import type { McpOptions } from "./index.js"
import { LocalTools } from "./local.js"
import { serveOverStdio } from "./stdio.js"

export * from "./index.js"

/** Serves until stdin ends. Meanwhile, what this process writes to `process.stdout` goes to stderr. */
export function serveMcp(route: RouteModule, options: McpOptions = {}): { close(): Promise<void> } {
  const { close } = serveOverStdio(new LocalTools(route, options).for(options), options)
  return { close }
}
