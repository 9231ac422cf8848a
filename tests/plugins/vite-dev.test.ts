import { readFileSync } from "node:fs"
import { dirname } from "node:path"
import toolc from "toolc/vite"
import * as vite8 from "vite"
import * as vite6 from "vite-6"
import * as vite7 from "vite-7"
import { expect, onTestFinished, test, vi } from "vitest"
import { compilersOf, eventually, followEdits, MAIN, monorepo, route, runScript, tool } from "./app.js"
import { configFor, devServer } from "./vite-server.js"

function spyOnUpdates(server: vite8.ViteDevServer) {
  const send = vi.spyOn(server.environments.ssr.hot, "send")
  return () => send.mock.calls.map(([payload]) => payload.type).filter((type) => type !== "custom")
}

test.each([vite8, vite7, vite6])("Vite $version follows every kind of edit", async (vite) => {
  const app = monorepo({ "src/main.ts": MAIN })
  await followEdits(app, (await devServer(app, {}, vite)).read)
})

test("an edit invalidates only the route modules that it changes, and nothing loops", async () => {
  const app = monorepo({ "src/main.ts": MAIN })
  const { server, runner, read } = await devServer(app)
  const { moduleGraph } = server.environments.ssr
  await (await runner.import("/src/main.ts")).routes["/billing"]()
  const billing = moduleGraph.getModuleById("\0b4:route/billing.js")
  const updates = spyOnUpdates(server)

  app.write({ "src/app/support/tools/close.ts": tool("Close.") })
  await eventually(async () => expect((await read.support()).tools).toHaveProperty("close"))
  await eventually(() => expect(updates()).toEqual(["full-reload"]))
  app.write({ "../contracts/order.ts": "// A comment.\nexport interface Order { id: string }" })
  app.remove(".b4/routes/billing")
  await eventually(() => expect(app.manifest("billing")).toBeDefined())
  // Whatever those two changes set off comes before the update for this one.
  app.write({ "src/app/support/tools/open.ts": tool("Open.") })
  await eventually(async () => expect((await read.support()).tools).toHaveProperty("open"))
  expect(billing).toMatchObject({ lastInvalidationTimestamp: 0, lastHMRTimestamp: 0 })
  await eventually(() => expect(updates()).toEqual(["full-reload", "full-reload"]))
})

test.each([
  ["runs again", ""],
  ["is updated in place if it accepts", "import.meta.hot.accept()"],
])("after an edit to a type, a running program %s", async (_, accept) => {
  const app = monorepo({
    "src/main.ts": `import { writeFileSync } from "node:fs"
import support from "b4:route/support"
writeFileSync(import.meta.dirname + "/../../seen", support.tools.lookup.parameters.required.join())\n${accept}`,
  })
  const { server, runner } = await devServer(app)
  await runner.import("/src/main.ts")
  const updates = spyOnUpdates(server)
  app.write({ "../contracts/order.ts": "export interface Order { code: number }" })
  await eventually(() => expect(readFileSync(app.path("../seen"), "utf8")).toBe("code"))
  expect(updates()).toEqual([accept ? "update" : "full-reload"])
})

test("the second of two quick saves is seen in both the schema and the code", async () => {
  const app = monorepo({ "src/main.ts": MAIN })
  const { read } = await devServer(app)
  await read.support()
  app.write({ "src/app/support/tools/reply.ts": tool("First.") })
  await vi.waitFor(() => expect(app.manifest("support").reply.description).toBe("First."), {
    interval: 1,
    timeout: 30_000,
  })
  await read.support()
  app.write({ "src/app/support/tools/reply.ts": tool("Second.") })
  await eventually(async () => {
    const { reply } = (await read.support()).tools
    expect([reply.description, (await reply.run({})).from]).toEqual(["Second.", "Second."])
  })
})

test("a storm of changes settles on the last", async () => {
  const app = monorepo({ "src/main.ts": MAIN })
  const { read } = await devServer(app)
  await read.support()
  const tools = (length: number, text: string) =>
    Object.fromEntries(Array.from({ length }, (_, n) => [`src/app/support/tools/tool${n}.ts`, tool(text)]))
  app.write(tools(100, "Before."))
  app.remove("src/app/support/tools")
  app.write(tools(50, "After."))
  await eventually(async () => {
    const descriptions = Object.values((await read.support()).tools).map(({ description }) => description)
    expect(descriptions.sort()).toEqual([...Array(50).fill("After."), "Look up."])
  })
})

test("a server that starts broken serves the sound routes, and recovers", async () => {
  const app = monorepo({ "src/main.ts": MAIN, "src/app/support/tools/reply.ts": tool("Reply.", "{ at: Date }") })
  const { runner, read, log } = await devServer(app)
  expect(log).toEqual([expect.stringContaining("src/app/support/tools/reply.ts:2:")])
  expect((await runner.import("b4:route/billing")).default.pathname).toBe("/billing")
  await expect(read.support()).rejects.toMatchObject({
    loc: { file: app.path("src/app/support/tools/reply.ts"), line: 2 },
    frame: expect.stringContaining("at: Date"),
  })
  app.write({ "src/app/support/tools/reply.ts": tool("Mended.") })
  await eventually(async () => expect((await read.support()).tools.reply.description).toBe("Mended."))
})

test("an import of a route that comes later starts to work", async () => {
  const app = monorepo({ "src/main.ts": MAIN.replace("route/support", "route/later") })
  const { read } = await devServer(app)
  await read.failure("there is no route `/later`")
  app.write({ "src/app/later/index.ts": route() })
  await eventually(async () => expect(await read.support()).toMatchObject({ pathname: "/later" }))
})

test("a pathname's characters mean nothing to Vite", async () => {
  const folders = ["", "feed.json", "theme.css", "shop/[id]", "docs/[...rest]", "café menu", "a_20_b"]
  const app = monorepo(Object.fromEntries(folders.map((folder) => [`src/app/${folder}/index.ts`, route()])))
  const { runner } = await devServer(app)
  const { routes } = await runner.import("b4:routes")
  for (const folder of folders) expect((await routes[`/${folder}`]()).pathname).toBe(`/${folder}`)
})

test("the server outlives its compiler's death, and its own restart", async () => {
  const app = monorepo()
  const log: string[] = []
  const server = await vite8.createServer(configFor(app, { server: { middlewareMode: true, ws: false } }, log))
  onTestFinished(() => server.close())
  const expectOrder = async (field: string) => {
    app.write({ "../contracts/order.ts": `export interface Order { ${field}: number }` })
    await eventually(async () => {
      const { tools } = (await server.ssrLoadModule("b4:route/support")).default
      expect(tools.lookup.parameters.required).toEqual([field])
    })
  }
  await expectOrder("first")
  process.kill(compilersOf(app.root)[0], "SIGKILL")
  await expectOrder("afterDeath")
  expect(log).toEqual(["toolc's compiler stopped (SIGKILL). Restarting it."])
  await server.restart()
  await expectOrder("afterRestart")
  await expectOrder("again")
  expect(compilersOf(app.root)).toHaveLength(1)
})

test("a host that only resolves the config exits", () => {
  const script = `import { resolveConfig } from ${JSON.stringify(import.meta.resolve("vite"))}
import toolc from "toolc/vite"
await resolveConfig({ plugins: [toolc()] }, "serve")
setTimeout(() => console.log("still running"), 20_000).unref()`
  expect(runScript(monorepo().root, script)).toMatchObject({ status: 0, stdout: "", stderr: "" })
})

test("a host whose binary is missing is told so, and exits", () => {
  const app = monorepo()
  const script = `import { createServer } from ${JSON.stringify(import.meta.resolve("vite"))}
import toolc from "toolc/vite"
await createServer({ plugins: [toolc()] }).catch((error) => console.log(error.message))`
  const result = runScript(app.root, script, { TOOLC_BINARY: app.path("none") })
  expect(result).toMatchObject({ status: 0, stdout: expect.stringContaining("It does not exist") })
})

test.each([vite8, vite7, vite6])(
  "Vite $version's scan finds the packages of offered tools, and no others",
  async (vite) => {
    const importing = (name: string) => `import "${name}"\n${tool("Uses a package.")}`
    const packages = ["direct", "listed", "withheld"].flatMap((name) => [
      [`node_modules/${name}/package.json`, "{}"],
      [`node_modules/${name}/index.js`, "export {}"],
    ])
    const app = monorepo({
      ...Object.fromEntries(packages),
      "index.html": '<script type="module" src="/src/main.ts"></script>',
      "src/main.ts": MAIN,
      "src/app/support/tools/reply.ts": importing("direct"),
      "src/app/billing/tools/invoice.ts": importing("listed"),
      "src/app/billing/index.ts": route('{ deny: ["erase"] }'),
      "src/tools/erase.ts": importing("withheld"),
    })
    // The test waits for the packages to be bundled, or that would go on while the app is removed.
    const { server } = await devServer(app, { optimizeDeps: { holdUntilCrawlEnd: false } }, vite)
    const optimized = () => Object.keys(server.environments.client.depsOptimizer.metadata.optimized).sort()
    await eventually(() => expect(optimized()).toEqual(["direct", "listed"]))
  },
)

test.each([vite8, vite7, vite6])("Vite $version's runnerImport loads a route, and leaves no compiler", async (vite) => {
  const app = monorepo({ "src/main.ts": MAIN })
  const { module } = await vite.runnerImport(app.path("src/main.ts"), configFor(app))
  expect(Object.keys(module.support.tools)).toEqual(["lookup", "reply"])
  expect(compilersOf(app.root)).toEqual([])
})

test.each([
  ["one plugin", () => [toolc()]],
  ["a plugin for each app", () => [toolc({ cwd: "app" }), toolc({ cwd: "shop" })]],
])("with %s, a dev server gives each importer its own app, and follows both", async (_, plugins) => {
  const app = monorepo({
    "src/main.ts": MAIN,
    "../shop/package.json": "{}",
    "../shop/main.ts": MAIN,
    "../shop/src/app/support/index.ts": "export const workflow = () => 1",
    "../shop/src/tools/findOrder.ts": tool("Find an order."),
    "../private/package.json": "{}",
    "../private/src/tools/secret.ts": tool("Secret."),
  })
  const { server, runner } = await devServer({ ...app, root: dirname(app.root) }, { plugins: plugins() })
  const names = async (file: string) => Object.keys((await runner.import(file)).support.tools)
  expect([await names("/app/src/main.ts"), await names("/shop/main.ts")]).toEqual([["lookup", "reply"], ["findOrder"]])
  app.write({ "../shop/src/tools/track.ts": tool("Track.") })
  await eventually(async () => expect(await names("/shop/main.ts")).toEqual(["findOrder", "track"]))
  const unimported = server.environments.client.transformRequest("\0b4:app/private/_3a_route/.js")
  await expect(unimported).rejects.toThrow("Nothing has imported")
})
