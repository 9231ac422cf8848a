// `toolc mcp`

import { once } from "node:events"
import { readFileSync } from "node:fs"
import { basename, join } from "node:path"
import { setTimeout } from "node:timers/promises"
import type { ServerOptions } from "../server.js"
import type { Transported } from "../stdio.js"
import { LiveTools } from "./live-tools.js"
import { RouteCompiler } from "./route-compiler.js"
import { Exit, type McpSettings } from "./settings.js"

const POLL_MS = 200

export async function runMcp(settings: McpSettings, ending: AbortController): Promise<void> {
  const { watch, http, provider } = settings
  const compiler = new RouteCompiler(settings)
  const tools = new LiveTools((names) => compiler.compile(names), {
    loadsAll: watch !== false,
    isGuarded: http !== null,
    provider,
  })
  const ended = once(ending.signal, "abort")
  let transport: Transported | undefined
  try {
    // Loading the SDK takes most of the start, so the compiler works meanwhile.
    const started = Promise.all([tools.start(), import("../stdio.js")])
    await Promise.race([started, ended])
    if (ending.signal.aborted) return
    const [, { serveOverStdio }] = await started
    if (!tools.route && !watch) throw new Exit(1)
    const identity = identityOf(compiler.appRoot)
    const what = `${tools.count} tool${tools.count === 1 ? "" : "s"} of ${compiler.pathname}`
    if (http) {
      const server = await (await import("./listen.js")).listen(tools, identity, http)
      transport = server
      console.error(`toolc: serving ${what} at ${server.url}`)
    } else {
      console.error(`toolc: serving ${what} over stdio`)
      for (const event of ["close", "end"]) process.stdin.on(event, () => ending.abort())
      process.stdout.on("error", () => ending.abort())
      transport = serveOverStdio(tools, identity)
    }
    tools.onChange = transport.announceChange
    if (watch) compiler.onChange = () => void tools.update()
    if (watch) void followImports(tools, ending.signal)
    await ended
  } finally {
    tools.stop()
    if (!http) process.stdin.destroy()
    await Promise.all([transport?.close(), compiler.dispose()])
  }
}

/** The compiler follows types, and not the files that only running code imports. */
async function followImports(tools: LiveTools, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await tools.updateIfOutdated()
    await setTimeout(POLL_MS)
  }
}

function identityOf(appRoot: string): ServerOptions {
  const text = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined)
  const { name, version } = readManifest(appRoot)
  return { name: text(name) ?? basename(appRoot), version: text(version) }
}

/** An app needs no package.json, and what is wrong with one is for Node to say. */
function readManifest(appRoot: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(readFileSync(join(appRoot, "package.json"), "utf8").trim()) }
  } catch {
    return {}
  }
}
