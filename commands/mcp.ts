// `toolc mcp`

import { once } from "node:events"
import { setTimeout } from "node:timers/promises"
import { Exit } from "./exit.js"
import { identityOf } from "./identity.js"
import { RouteCompiler } from "./route-compiler.js"
import type { McpSettings } from "./settings.js"
import { LiveTools } from "./tools-process/live-tools.js"

const POLL_MS = 200

export async function runMcp(settings: McpSettings, ending: AbortController): Promise<void> {
  const { watch, http, provider } = settings
  const compiler = new RouteCompiler(settings)
  const tools = new LiveTools((names) => compiler.compile(names), {
    loadsAll: watch !== false,
    isGuarded: http !== null,
    provider,
  })
  try {
    // Over HTTP or with --watch the tools' process is needed at once, and takes longest to start.
    const appRoot = http || watch ? await compiler.findApp() : undefined
    if (appRoot) tools.prepare(appRoot)
    // The compiler works while the SDK loads.
    const started = Promise.all([tools.start(), import("./server/serve.js")])
    await Promise.race([started, once(ending.signal, "abort")])
    if (ending.signal.aborted) return
    const [, { serve }] = await started
    if (!tools.route && !watch) throw new Exit(1)
    const onServing = (announceChange: () => void): void => {
      tools.onChange = announceChange
      if (watch) compiler.onChange = () => void tools.update()
      if (watch) void followImports(tools, ending.signal)
    }
    ending.signal.addEventListener("abort", () => tools.stop())
    const { pathname = "" } = compiler
    await serve(tools, { identity: identityOf(compiler.appRoot), pathname, http, onServing }, ending)
  } finally {
    tools.stop()
    if (!http) process.stdin.destroy()
    await compiler.dispose()
  }
}

/** The compiler follows types, and not the files that only running code imports. */
async function followImports(tools: LiveTools, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await tools.updateIfOutdated()
    await setTimeout(POLL_MS)
  }
}
