// What `withToolc` does by itself. The test of the tarball runs it in Next.js.

import { existsSync, readFileSync } from "node:fs"
import { withToolc } from "toolc/next"
import { expect, test } from "vitest"
import { compilersOf, monorepo, runScript, tool } from "./app.js"

const CONFIG = `import { withToolc } from "toolc/next"
export default withToolc(async (phase) => ({ env: { phase }, turbopack: { resolveAlias: { own: "./own.js" } } }))`

/** Loads the config as Next.js does, from another folder, and then runs `more`. */
function load(root: string, phase: string, more = "") {
  const script = `import { pathToFileURL } from "node:url"
    const { default: configure } = await import(pathToFileURL(${JSON.stringify(`${root}/next.config.mjs`)}))
    console.log(JSON.stringify(await configure(${JSON.stringify(phase)}, {})))\n${more}`
  return runScript(`${root}/..`, script)
}

test("a build keeps the user's settings, and points at a file for each route and no other", () => {
  const app = monorepo({ "next.config.mjs": CONFIG, "tsconfig.json": "{}", ".b4/next/route/gone-module.mjs": "" })
  const { status, stdout, stderr } = load(app.root, "phase-production-build")
  expect([status, stderr]).toEqual([0, expect.stringContaining('add "./.b4/b4.generated.d.ts"')])
  const { env, turbopack } = JSON.parse(stdout)
  expect([env.phase, turbopack.resolveAlias.own]).toEqual(["phase-production-build", "./own.js"])
  const file = (rest: string) => app.path(turbopack.resolveAlias["b4:route*"].replace("*", rest))
  expect(["s", "/support", "/billing", "/gone"].map((rest) => existsSync(file(rest)))).toEqual([
    true,
    true,
    true,
    false,
  ])
  expect(readFileSync(file("/support"), "utf8")).not.toMatch(/erase|toolc app-/)
})

test("an error fails a build with its place, and leaves the dev server running", () => {
  const app = monorepo({ "next.config.mjs": CONFIG, "src/app/billing/tools/invoice.ts": tool("Bill.", "{ at: Date }") })
  expect(load(app.root, "phase-production-build")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("invoice.ts:2"),
  })
  expect(load(app.root, "phase-development-server")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("invoice.ts:2"),
  })
  expect(readFileSync(app.path(".b4/next/route/billing-module.mjs"), "utf8")).toMatch(/throw new Error.*invoice\.ts:2/)
})

test("the dev server gets the file of a route that comes later", () => {
  const app = monorepo({ "next.config.mjs": CONFIG })
  const addRoute = `const fs = await import("node:fs")
    fs.mkdirSync("app/src/app/sales")
    fs.writeFileSync("app/src/app/sales/index.ts", "export const workflow = () => 1")
    while (!fs.existsSync("app/.b4/next/route/sales-module.mjs")) await new Promise((done) => setTimeout(done, 20))`
  expect(load(app.root, "phase-development-server", addRoute)).toMatchObject({ status: 0, stderr: "" })
})

test("a finished build is served without the compiler", async () => {
  const app = monorepo()
  const config = { reactStrictMode: true }
  expect(await withToolc(config, { cwd: app.root })("phase-production-server", {})).toBe(config)
  expect([compilersOf(app.root), app.manifest("support")]).toEqual([[], undefined])
})
