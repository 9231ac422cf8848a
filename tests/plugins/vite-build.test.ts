import { existsSync, readFileSync } from "node:fs"
import * as vite8 from "vite"
import * as vite6 from "vite-6"
import * as vite7 from "vite-7"
import { describe, expect, onTestFinished, test } from "vitest"
import {
  type App,
  awkwardFiles,
  bundleReader,
  compilersOf,
  eventually,
  expectOnlySupport,
  expectRest,
  followEdits,
  MAIN,
  monorepo,
  tool,
} from "./app.js"
import { configFor } from "./vite-server.js"

describe.each([vite8, vite7, vite6])("Vite $version", (vite) => {
  function build(app: App, more = {}, log: string[] = []) {
    const output = vite === vite8 ? { codeSplitting: false } : { inlineDynamicImports: true }
    const options = { ssr: "src/main.ts", rollupOptions: { output }, ...more }
    return vite.build(configFor(app, { build: options, ssr: { noExternal: true } }, log))
  }

  async function watch(app: App) {
    const watcher = await build(app, { watch: {} })
    const state = { builds: 0, error: "" }
    watcher.on("event", ({ code, error }) => {
      if (code === "START") state.builds++
      if (code === "ERROR" || code === "BUNDLE_END") state.error = error?.message ?? ""
    })
    onTestFinished(async () => {
      await watcher.close()
      await eventually(() => expect(compilersOf(app.root)).toEqual([]))
    })
    return { state, read: bundleReader(app, "dist/main.js", () => state.error) }
  }

  // The table of all bundlers has these two cases for the newest Vite.
  const testOlder = test.skipIf(vite === vite8)

  testOlder("a bundle of one route holds only its tools, with their text intact", async () => {
    const app = monorepo(awkwardFiles)
    await build(app)
    await expectOnlySupport(readFileSync(app.path("dist/main.js"), "utf8"))
    expect(app.manifest("support")).toHaveProperty("odd")
    expect(compilersOf(app.root)).toEqual([])
  })

  test("a client and a server build share the plugin, and split the routes into chunks", async () => {
    const app = monorepo({
      "index.html": '<script type="module" src="/src/main.ts"></script>',
      "src/main.ts": 'import { routes } from "b4:routes"\nglobalThis.routes = routes',
    })
    const environments = { ssr: { build: { ssr: "src/main.ts" } } }
    const builder = await vite.createBuilder(configFor(app, { environments, build: { write: false }, builder: {} }))
    const bundles = await Promise.all(Object.values(builder.environments).map((each) => builder.build(each)))
    expect(bundles).toHaveLength(2)
    for (const { output } of bundles) {
      const holders = (text: string) => output.filter(({ code }) => code?.includes(text)).map(({ name }) => name)
      expect([holders("Reply."), holders("Erase for good.")]).toEqual([["support"], ["billing"]])
    }
    expect(compilersOf(app.root)).toEqual([])
  })

  test("errors fail the build, even outside the bundle, and each is shown", async () => {
    const broken = {
      "src/app/billing/tools/a.ts": tool("A.", "{ a: Date }"),
      "src/app/billing/tools/b.ts": tool("B.", "{ b: bigint }"),
    }
    const app = monorepo({ ...awkwardFiles, ...broken })
    const log: string[] = []
    await expect(build(app, {}, log)).rejects.toThrow(/Date.*and 1 more error/)
    expect(log).toContainEqual(expect.stringContaining("b: bigint"))
    expect(existsSync(app.path("dist"))).toBe(false)
    expect(compilersOf(app.root)).toEqual([])
  })

  testOlder("--watch recovers from a broken start, follows every kind of edit, and then rests", async () => {
    const app = monorepo({ "src/main.ts": MAIN, "../contracts/order.ts": "export type Order = { at: Date }" })
    const { state, read } = await watch(app)
    await read.failure("Date")
    app.write({ "../contracts/order.ts": "export type Order = { id: string }" })
    await followEdits(app, read)
    await expectRest(state)
  })
})
