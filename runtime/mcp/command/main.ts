// The server of `toolc mcp`. The binary starts it, once it has found the route.

import { existsSync } from "node:fs"
import { basename, join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { packageVersion } from "../../../plugins/client/binary.js"
import { type App, type CompilerOptions, createCompiler } from "../../../plugins/client/index.js"
import { serveOverStdio } from "../stdio.js"
import { LiveTools } from "./live-tools.js"
import type { CompiledRoute } from "./messages.js"

const POLL_MS = 200

const { pathname, ...options }: CompilerOptions & { readonly pathname: string; readonly cwd: string } = JSON.parse(
  process.argv[2] ?? "",
)

const tools = new LiveTools(compile)
const compiler = createCompiler({
  ...options,
  write: false,
  onBuild(build) {
    app = build.app ?? app
    if (build.invalidated.length > 0) void tools.update()
  },
})
let app: App | undefined
let reported = ""

async function compile(): Promise<CompiledRoute | undefined> {
  // An edit that the watcher has yet to see must not pair new code with an old schema.
  await compiler.build()
  const { flavour = "b4" } = app ?? {}
  const { code, diagnostics } = await compiler.load(`${flavour}:route${pathname}`)
  const text = diagnostics.map(({ rendered }) => `${rendered}\n\n`).join("")
  if (text !== reported) process.stderr.write(text)
  reported = text
  const configFile = join(options.cwd, `${flavour}.config.ts`)
  return code ? { appRoot: options.cwd, code, ...(existsSync(configFile) && { configFile }) } : undefined
}

const ending = new AbortController()
ending.signal.addEventListener("abort", () => {
  tools.stop()
  void compiler.dispose()
  process.stdin.destroy()
})
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => ending.abort())

await tools.update()
if (!tools.isLoaded && !options.watch) {
  process.exitCode = 1
  ending.abort()
}
if (!ending.signal.aborted) {
  const count = (await tools.list()).length
  console.error(`toolc: serving ${count} tool${count === 1 ? "" : "s"} of ${pathname} over stdio`)
  process.stdin.on("close", () => ending.abort()).on("end", () => ending.abort())
  tools.onChange = serveOverStdio(tools, { name: basename(options.cwd), version: packageVersion() }).announceChange
}
while (options.watch && !ending.signal.aborted) {
  await tools.updateIfOutdated()
  await setTimeout(POLL_MS)
}
