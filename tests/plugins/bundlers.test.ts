// One table of cases, against every real bundler.

import { readFileSync } from "node:fs"
import { basename, dirname } from "node:path"
import { afterEach, describe, expect, onTestFinished, test } from "vitest"
import { repository } from "../support/files.js"
import {
  awkwardFiles,
  bundleReader,
  compilersOf,
  eventually,
  expectOnlySupport,
  expectRest,
  followEdits,
  MAIN,
  monorepo,
  route,
  tool,
} from "./app.js"
import { BUNDLERS } from "./bundlers.js"

afterEach(() => process.chdir(repository))

const run = (path: string) => import(`data:text/javascript;base64,${readFileSync(path, "base64")}`)

/** A second app with a route of the same name, a package that is no app, and a root that is none either. */
const NEIGHBOURS = {
  "../package.json": '{ "type": "module" }',
  "../shop é/package.json": '{ "type": "module" }',
  "../shop é/src/app/support/index.ts": "export const workflow = () => 1",
  "../shop é/src/tools/findOrder.ts": tool("Find an order."),
  "../shop é/routes.js": MAIN,
  "../library/routes.js": MAIN,
  "routes.js": MAIN,
  "../src/main.js": 'export * as desk from "../app/routes.js"\nexport * as shop from "../shop é/routes.js"\n',
}

async function toolsOf({ support, routes }) {
  expect(await routes["/support"]()).toBe(support)
  return Object.keys(support.tools)
}

describe.each(BUNDLERS)("$name", ({ build, watch }) => {
  async function watching(root: string) {
    const state = { builds: 0, errors: "no build yet" }
    const onStart = () => void state.builds++
    const stop = await watch(root, onStart, (errors) => void Object.assign(state, { errors }))
    onTestFinished(async () => {
      await stop()
      await eventually(() => expect(compilersOf(root)).toEqual([]))
    })
    return state
  }

  test("a bundle of one route holds only its tools, with their text intact and no path of this machine", async () => {
    const app = monorepo({ ...awkwardFiles, "src/main.js": 'export { default } from "b4:route/support"' })
    expect(await build(app.root)).toEqual({ errors: "", warnings: "" })
    const [bundle, map] = ["dist/main.js", "dist/main.js.map"].map((file) => readFileSync(app.path(file), "utf8"))
    await expectOnlySupport(bundle)
    expect(bundle + map).not.toContain(basename(dirname(app.root)))
    expect(app.manifest("support")).toHaveProperty("odd")
    await eventually(() => expect(compilersOf(app.root)).toEqual([]))
  })

  test("of a file with several tools, a route has only those in its scope", async () => {
    const definition = (name) => `export const ${name} = { description: "A tool.", run: () => "${name} has run" }\n`
    const app = monorepo({
      "src/tools/erase.ts": definition("keep") + definition("erase"),
      "src/main.js": 'export { default } from "b4:route/support"',
    })
    expect(await build(app.root)).toEqual({ errors: "", warnings: "" })
    const { tools } = (await run(app.path("dist/main.js"))).default
    expect([Object.keys(tools), tools.keep.run()]).toEqual([["keep", "lookup", "reply"], "keep has run"])
  })

  test("a route's folder may have any name that a route may", async () => {
    const pathname = "/(eu)/50% é#1/[...rest]/v1.json"
    const app = monorepo({
      [`src/app${pathname}/index.ts`]: route(),
      "src/main.js": `export { default } from "b4:route${pathname.replace("/(eu)", "")}"`,
    })
    expect((await build(app.root)).errors).toBe("")
    expect(Object.keys((await run(app.path("dist/main.js"))).default.tools)).toEqual(["erase", "lookup"])
  })

  test("errors and warnings are located, and an error outside the bundle fails it too", async () => {
    const app = monorepo({
      "src/main.js": 'export { default } from "b4:route/suport"',
      "src/tools/bare.ts": "\nexport default () => 1",
    })
    expect((await build(app.root)).errors).toMatch(/no route `\/suport`.*did you mean `\/support`/s)
    app.write({ "src/main.js": 'export { default } from "b4:route/support"' })
    expect(await build(app.root)).toEqual({ errors: "", warnings: expect.stringMatching(/bare\.ts:\d/) })
    app.write({ "src/app/billing/tools/invoice.ts": tool("Bill.", "{ at: Date }") })
    const { errors } = await build(app.root)
    expect([errors.includes("Date"), errors.match(/invoice\.ts:2/g)?.length > 0]).toEqual([true, true])
    await eventually(() => expect(compilersOf(app.root)).toEqual([]))
  })

  test("watch recovers from a broken start, follows every kind of edit, and then rests", async () => {
    const app = monorepo({ "src/main.js": MAIN, "../contracts/order.ts": "export type Order = { at: Date }" })
    const state = await watching(app.root)
    const read = bundleReader(app, "dist/main.js", () => state.errors)
    await read.failure("Date")
    app.write({ "../contracts/order.ts": "export type Order = { id: string }" })
    await followEdits(app, read)
    await expectRest(state)
  })

  test("each importer gets its own app, from one compiler that follows them all", async () => {
    const app = monorepo(NEIGHBOURS)
    const top = dirname(app.root)
    const state = await watching(top)
    const both = async () => {
      expect(state.errors).toBe("")
      const { desk, shop } = await run(app.path("../dist/main.js"))
      return [await toolsOf(desk), await toolsOf(shop)]
    }
    await eventually(async () => expect(await both()).toEqual([["lookup", "reply"], ["findOrder"]]))
    expect(compilersOf(top)).toHaveLength(1)
    expect(app.manifest("support")).toHaveProperty("reply")

    app.write({ "../shop é/src/tools/track.ts": tool("Track.", "{ at: Date }") })
    await eventually(() => expect(state.errors).toContain("Date"))
    app.write({ "../shop é/src/tools/track.ts": tool("Track.") })
    await eventually(async () => expect((await both())[1]).toEqual(["findOrder", "track"]))
  })

  test("code outside any app gets the one that `cwd` names, and is told so without it", async () => {
    const app = monorepo({ ...NEIGHBOURS, "../src/main.js": 'export * from "../library/routes.js"' })
    const top = dirname(app.root)
    expect((await build(top)).errors).toContain("`cwd` option")
    expect((await build(top, { cwd: "app" })).errors).toBe("")
    expect(await toolsOf(await run(app.path("../dist/main.js")))).toEqual(["lookup", "reply"])

    app.write({ "../src/main.js": "export const none = 1" })
    expect((await build(top)).errors).toContain("`cwd` option")
    app.write({
      "../src/main.js": 'export { default } from "../app/only.js"',
      "only.js": 'export { default } from "b4:route/support"',
    })
    app.write({ "src/app/billing/tools/invoice.ts": tool("Bill.", "{ at: Date }") })
    expect((await build(top)).errors).toContain("Date")
  })
})
