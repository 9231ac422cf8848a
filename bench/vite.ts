// What the Vite plugin adds to the dev server's start, and the time from a save to the fresh module.
//   npm run build && npx tsx bench/vite.ts BINARY [APP]
// APP is a benchmark app, and is copied. The default is the one with 10,000 tools.

import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { once } from "node:events"
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import type { HotPayload } from "vite"
import { standardApp } from "./apps.js"
import { median, timed } from "./measure.js"

const ROUNDS = 7
const SAVES = 21
const ROUTE = "b4:route/team0/desk0"

type Started = Awaited<ReturnType<typeof start>>

async function start(root: string, hasPlugin: boolean) {
  const vite = await import("vite")
  const sdk = fileURLToPath(import.meta.resolve("toolc"))
  const started = performance.now()
  const server = await vite.createServer({
    root,
    configFile: false,
    logLevel: "silent",
    plugins: hasPlugin ? [(await import("toolc/vite")).default()] : [],
    resolve: { alias: { "@b4run/sdk": sdk, toolc: sdk } },
    server: { host: "127.0.0.1", port: 0 },
  })
  await server.listen()
  return { server, runner: vite.createServerModuleRunner(server.environments.ssr, { hmr: false }), started }
}

/** From the write until an import, made when the server announces an update, holds the new text. */
async function saveMs({ server, runner }: Started, file: string, anchor: string, url: string): Promise<number> {
  const { hot } = server.environments.ssr
  const { send } = hot
  const updates = new EventTarget()
  hot.send = (payload: HotPayload | string) => {
    assert(typeof payload === "object")
    send(payload)
    if (payload.type === "full-reload") updates.dispatchEvent(new Event("update"))
  }
  const original = readFileSync(file, "utf8")
  assert(original.includes(anchor), `${file} lacks "${anchor}"`)
  await runner.import(url)
  const times: number[] = []
  for (let save = 0; save < SAVES; save++) {
    // Longer than the throttle of Vite's watcher.
    await sleep(300)
    const mark = `Save ${save} of ${process.pid} to ${file.length}.`
    const updated = once(updates, "update", { signal: AbortSignal.timeout(30_000) })
    const started = performance.now()
    writeFileSync(file, original.replace(anchor, mark))
    await updated
    const module = await runner.import<{ default: unknown }>(url)
    times.push(performance.now() - started)
    assert(JSON.stringify(module.default).includes(mark), `${url} is stale after a save of ${file}`)
  }
  writeFileSync(file, original)
  hot.send = send
  return median(times)
}

/** Each runs in a process of its own. */
const trials = {
  async start(root: string, hasPlugin: boolean) {
    const { started } = await start(root, hasPlugin)
    return performance.now() - started
  },
  async saves(root: string, hasPlugin: boolean) {
    writeFileSync(join(root, "src/plain.ts"), 'export default "Plain text." as string\n')
    const vite = await start(root, hasPlugin)
    // Vite's watcher is still walking the tree.
    await sleep(10_000)
    const save = (file: string, anchor: string, url: string) => saveMs(vite, join(root, file), anchor, url)
    const plainSaveMs = await save("src/plain.ts", "Plain text.", "/src/plain.ts")
    if (!hasPlugin) return { plainSaveWithoutPluginMs: plainSaveMs }
    return {
      plainSaveMs,
      toolSaveMs: await save("src/app/team0/desk0/tools/operation10.ts", "Words to look for.", ROUTE),
      typeSaveMs: await save("contracts/entity109.ts", "Stable identifier.", ROUTE),
    }
  },
}

type Trial = [name: keyof typeof trials, root: string, hasPlugin: boolean]

function main(binary?: string, app?: string): void {
  assert(binary, "usage: npx tsx bench/vite.ts BINARY [APP]")
  const root = mkdtempSync(join(tmpdir(), "toolc-bench-"))
  process.on("exit", () => rmSync(root, { recursive: true, force: true }))
  if (app) cpSync(app, root, { recursive: true })
  else standardApp(root, 10_000)

  const env = { ...process.env, TOOLC_BINARY: resolve(binary) }
  const clean = () => rmSync(join(root, ".b4"), { recursive: true, force: true })
  const trial = <Name extends Trial[0]>(name: Name, hasPlugin: boolean): Awaited<ReturnType<(typeof trials)[Name]>> => {
    clean()
    const script = [
      ...process.execArgv,
      fileURLToPath(import.meta.url),
      "--trial",
      JSON.stringify([name, root, hasPlugin]),
    ]
    return JSON.parse(execFileSync(process.execPath, script, { env, encoding: "utf8" }))
  }
  const rounds = Array.from({ length: ROUNDS }, () => {
    clean()
    return {
      cold: timed(env.TOOLC_BINARY, ["typegen", "--cwd", root]),
      without: trial("start", false),
      with: trial("start", true),
    }
  })
  const coldTypegenMs = median(rounds.map((round) => round.cold))
  const startWithoutPluginMs = median(rounds.map((round) => round.without))
  const startMs = median(rounds.map((round) => round.with))
  const figures = {
    coldTypegenMs,
    startWithoutPluginMs,
    startMs,
    addedPerColdTypegen: (startMs - startWithoutPluginMs) / coldTypegenMs,
    ...trial("saves", false),
    ...trial("saves", true),
  }
  console.log(JSON.stringify(figures, (_, value) => (typeof value === "number" ? Number(value.toPrecision(3)) : value)))
}

if (process.argv[2] === "--trial") {
  const [name, ...args]: Trial = JSON.parse(process.argv[3] ?? "")
  console.log(JSON.stringify(await trials[name](...args)))
  process.exit()
}
main(...process.argv.slice(2))
