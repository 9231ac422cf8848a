// Route modules that are imported from where a bundler treats code apart: web workers and installed packages.

import { existsSync, readdirSync, readFileSync } from "node:fs"
import * as esbuild from "esbuild"
import esbuildPlugin from "toolc/esbuild"
import * as vite8 from "vite"
import * as vite6 from "vite-6"
import * as vite7 from "vite-7"
import { describe, expect, onTestFinished, test } from "vitest"
import { type App, compilersOf, eventually, monorepo, route, runScript } from "./app.js"
import { configFor, devServer } from "./vite-server.js"

const PAGE = { "index.html": '<script type="module" src="/src/main.ts"></script>' }
const worker = (file: string) => `new Worker(new URL("./${file}", import.meta.url), { type: "module" })\n`

const WORKERS = {
  ...PAGE,
  "src/main.ts": `import Inline from "./inline.ts?worker&inline"\nnew Inline()\n${worker("outer.ts")}`,
  "src/inline.ts": 'import route from "b4:route/billing"\npostMessage(route.tools.invoice)',
  "src/outer.ts": worker("inner.ts"),
  "src/inner.ts": 'import route from "b4:route/support"\npostMessage(route.tools)',
}

const manifest = (name: string, dependencies = {}) =>
  JSON.stringify({
    name,
    version: "1.0.0",
    type: "module",
    main: "index.js",
    dependencies,
    peerDependencies: { toolc: "*" },
  })

/** `panel` imports the routes, and the app knows only `admin`, which imports `panel`. `helper` just uses toolc. */
const PACKAGES = {
  ...PAGE,
  "package.json": JSON.stringify({ type: "module", dependencies: { admin: "1", helper: "1" } }),
  "node_modules/admin/package.json": manifest("admin", { panel: "1" }),
  "node_modules/admin/index.js": 'export * from "panel"',
  "node_modules/panel/package.json": manifest("panel"),
  "node_modules/panel/index.js": 'export * from "./lib/names.js"',
  "node_modules/panel/lib/names.js": 'import { routes } from "b4:routes"\nexport const names = Object.keys(routes)',
  "node_modules/helper/package.json": '{ "name": "helper", "peerDependencies": { "toolc": "*" } }',
  "node_modules/helper/index.js": 'exports.sep = require("node:path").posix.sep',
  "src/main.ts": 'export { names } from "admin"',
  "src/server.ts": 'import { names } from "admin"\nimport { sep } from "helper"\nexport const listed = names.join(sep)',
}

function asset(app: App, name: string): string {
  const file = readdirSync(app.path("dist/assets")).find((each) => each.startsWith(name))
  return readFileSync(app.path(`dist/assets/${file}`), "utf8")
}

const listedBy = (app: App, file: string) => runScript(app.root, `console.log((await import("${file}")).listed)`)

describe.each([vite8, vite7, vite6])("Vite $version", (vite) => {
  test("each worker holds the tools of its route, and --watch keeps them current", async () => {
    const app = monorepo(WORKERS)
    const watcher = await vite.build(configFor(app, { build: { watch: {} } }))
    onTestFinished(() => watcher.close())
    await eventually(() => expect(asset(app, "inner")).toContain("Reply."))
    expect(asset(app, "inner")).not.toMatch(/Erase for good|Send an invoice/)
    await eventually(() => expect(asset(app, "index")).toContain("Send an invoice."))
    expect(compilersOf(app.root)).toHaveLength(1)

    app.write({ "../contracts/order.ts": "export interface Order { orderCode: number }" })
    await eventually(() => expect(asset(app, "inner")).toContain("orderCode"))
  })

  test("a worker's import of a route that does not exist fails the build", async () => {
    const app = monorepo({ ...WORKERS, "src/inner.ts": 'import "b4:route/none"' })
    await expect(vite.build(configFor(app))).rejects.toThrow("there is no route `/none`")
    expect([existsSync(app.path("dist")), compilersOf(app.root)]).toEqual([false, []])
  })

  test("the dev server gives a package the app's current routes, in the browser and on the server", async () => {
    const app = monorepo(PACKAGES)
    const { server, runner, log } = await devServer(app, { optimizeDeps: { holdUntilCrawlEnd: false } }, vite)
    const { client } = server.environments
    const follow = async (url: string, name: RegExp) => (await client.transformRequest(url)).code.match(name)[0]
    const optimized = await follow("/src/main.ts", /\/node_modules\/\.vite\/deps\/admin\.js[^"]*/)
    expect(await follow(optimized, /\/@id\/[^"]*/)).toBe("/@id/__x00__b4:routes.js")

    const listed = async () => (await runner.import("/src/server.ts")).listed
    expect(await listed()).toBe("/billing//support")
    app.write({ "src/app/sales/index.ts": route() })
    await eventually(async () => expect(await listed()).toContain("/sales"))
    expect(log).toEqual([])
  })

  test("a server build takes in the packages that import routes, and no others", async () => {
    const app = monorepo(PACKAGES)
    await vite.build(configFor(app, { build: { ssr: "src/server.ts" } }))
    expect(readFileSync(app.path("dist/server.js"), "utf8")).toContain('from "helper"')
    expect(listedBy(app, "./dist/server.js")).toMatchObject({ stdout: "/billing//support\n", stderr: "" })
  })
})

test("esbuild gives a package the app's routes", async () => {
  const app = monorepo({
    ...PACKAGES,
    "src/server.ts": 'import { names } from "admin"\nexport const listed = names.join()',
  })
  const options = { absWorkingDir: app.root, entryPoints: ["src/server.ts"], outdir: "dist", bundle: true }
  await esbuild.build({ ...options, format: "esm", platform: "node", plugins: [esbuildPlugin()] })
  expect(listedBy(app, "./dist/server.js").stdout).toBe("/billing,/support\n")
})
