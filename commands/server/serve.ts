// The one server of `toolc mcp` and of a bundle. They differ only in where the tools run.

import { once } from "node:events"
import type { ServerOptions } from "../../runtime/mcp/server.js"
import type { ToolSource } from "../../runtime/mcp/source.js"
import { serveOverStdio } from "../../runtime/mcp/stdio.js"
import type { KeptStdout } from "../../runtime/mcp/stdout.js"
import { type GuardedEntrance, type HttpSettings, listen } from "./listen.js"

/** Over stdio the server calls the tools directly, and over HTTP through the entrance. */
export interface ServedTools extends ToolSource, GuardedEntrance {
  readonly count: number
}

export interface ServeOptions {
  readonly identity: ServerOptions
  readonly pathname: string
  readonly http: HttpSettings | null
  /** If it had to be kept before the server could start. */
  readonly stdout?: KeptStdout
  /** Is given the way to tell clients that the tools have changed. */
  readonly onServing?: (announceChange: () => void) => void
}

/** Serves until `ending` is aborted, which over stdio the client's leaving does. */
export async function serve(tools: ServedTools, options: ServeOptions, ending: AbortController): Promise<void> {
  const { identity, pathname, http, stdout, onServing } = options
  if (!http) {
    for (const event of ["close", "end"]) process.stdin.on(event, () => ending.abort())
    process.stdout.on("error", () => ending.abort())
  }
  const listening = http && (await listen(tools, identity, http))
  const what = `${tools.count} tool${tools.count === 1 ? "" : "s"} of ${pathname}`
  console.error(`toolc: serving ${what} ${listening ? `at ${listening.url}` : "over stdio"}`)
  const transport = listening ?? serveOverStdio(tools, identity, stdout)
  onServing?.(transport.announceChange)
  if (!ending.signal.aborted) await once(ending.signal, "abort")
  await transport.close()
}
