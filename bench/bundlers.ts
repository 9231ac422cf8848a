// One trial of a bundler's plugin, in a process of its own. `interfaces.ts` runs it, and reads the JSON that it prints.

import assert from "node:assert/strict"
import { once } from "node:events"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import type { HotPayload } from "vite"
import { MIXED } from "./apps.js"
import { median } from "./measure.js"

const SAVES = 7
const ROUTE = `b4:route${MIXED.route}`
const ENTRY = "src/main.ts"

async function devServer(root: string, hasPlugin: boolean) {
  const vite = await import("vite")
  const started = performance.now()
  const plugins = hasPlugin ? [(await import("toolc/vite")).default()] : []
  const listening = { host: "127.0.0.1", port: 0 }
  const server = await vite.createServer({ root, configFile: false, logLevel: "silent", plugins, server: listening })
  const walked = once(server.watcher, "ready")
  await server.listen()
  const startMs = performance.now() - started
  return { server, runner: vite.createServerModuleRunner(server.environments.ssr, { hmr: false }), startMs, walked }
}

/** The median time from a write of `file` until `read` gives text that has the change. */
async function saveMs(root: string, { file, anchor }: typeof MIXED.tool, read: () => Promise<string>): Promise<number> {
  const original = readFileSync(join(root, file), "utf8")
  const times: number[] = []
  for (let save = 0; save <= SAVES; save++) {
    // Longer than the throttle of Vite's watcher.
    await sleep(150)
    const mark = save < SAVES ? `Save ${save}.` : anchor
    const started = performance.now()
    writeFileSync(join(root, file), original.replace(anchor, mark))
    const text = await read()
    times.push(performance.now() - started)
    assert(text.includes(mark), `the route is stale after a save of ${file}`)
  }
  return median(times)
}

export const trials = {
  viteAlone: async (root: string) => ({ startMs: (await devServer(root, false)).startMs }),
  viteStart: async (root: string) => ({ startMs: (await devServer(root, true)).startMs }),

  async viteSaves(root: string) {
    const { server, runner, walked } = await devServer(root, true)
    await Promise.all([walked, runner.import(ROUTE)])
    const { hot } = server.environments.ssr
    const { send } = hot
    const updates = new EventTarget()
    hot.send = (payload: HotPayload | string) => {
      assert(typeof payload === "object")
      send(payload)
      if (payload.type === "full-reload") updates.dispatchEvent(new Event("update"))
    }
    const read = async (): Promise<string> => {
      await once(updates, "update", { signal: AbortSignal.timeout(30_000) })
      const { tools } = (await runner.import(ROUTE)).default
      return JSON.stringify(Object.values<{ parameters: unknown }>(tools).map(({ parameters }) => parameters))
    }
    return { toolMs: await saveMs(root, MIXED.tool, read), typeMs: await saveMs(root, MIXED.type, read) }
  },

  async viteBuild(root: string) {
    const vite = await import("vite")
    const started = performance.now()
    const plugins = [(await import("toolc/vite")).default()]
    await vite.build({ root, configFile: false, logLevel: "silent", plugins, build: { ssr: ENTRY, write: false } })
    return { buildMs: performance.now() - started }
  },

  async esbuild(root: string) {
    const { context } = await import("esbuild")
    const started = performance.now()
    const plugins = [(await import("toolc/esbuild")).default()]
    const options = { absWorkingDir: root, entryPoints: [ENTRY], bundle: true, external: ["toolc", "zod", "valibot"] }
    const builder = await context({ ...options, format: "esm", write: false, logLevel: "error", plugins })
    const read = async (): Promise<string> => (await builder.rebuild()).outputFiles[0]?.text ?? ""
    await read()
    return { buildMs: performance.now() - started, rebuildMs: await saveMs(root, MIXED.tool, read) }
  },
}

const [name, root = ""] = process.argv.slice(2)
console.log(JSON.stringify(await trials[name as keyof typeof trials](root)))
process.exit()
