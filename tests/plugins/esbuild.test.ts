import * as esbuild from "esbuild"
import toolc from "toolc/esbuild"
import { expect, onTestFinished, test } from "vitest"
import { type App, bundleReader, compilersOf, eventually, MAIN, monorepo, runScript } from "./app.js"

function options(app: App, more: esbuild.BuildOptions = {}): esbuild.BuildOptions {
  const entry = { entryPoints: ["src/main.ts"], outfile: "dist/main.js", bundle: true, format: "esm" } as const
  return { absWorkingDir: app.root, ...entry, logLevel: "silent", plugins: [toolc()], ...more }
}

async function contextFor(app: App, plugins: esbuild.Plugin[] = []) {
  const results: esbuild.BuildResult[] = []
  const record = { name: "record", setup: (build) => build.onEnd((result) => void results.push(result)) }
  const context = await esbuild.context(options(app, { plugins: [...plugins, toolc(), record] }))
  onTestFinished(async () => {
    await context.dispose()
    await eventually(() => expect(compilersOf(app.root)).toEqual([]))
  })
  return { context, results, errors: () => (results.at(-1)?.errors ?? []).map(({ text }) => text).join("\n") }
}

test("watch recovers from a first build that fails, in a bundle that imports no route", async () => {
  const app = monorepo({ "src/main.ts": "export {}", "../contracts/order.ts": "export type Order = { at: Date }" })
  const { context, errors } = await contextFor(app)
  await context.watch()
  await eventually(() => expect(errors()).toContain("Date"))
  app.write({ "../contracts/order.ts": "export type Order = { at: string }" })
  await eventually(() => expect(app.manifest("support")?.lookup.parameters.required).toEqual(["at"]))
})

test("watch sees a save made between the compiler's read and esbuild's", async () => {
  const app = monorepo({ "src/main.ts": MAIN, "dist/main.js": "" })
  let isSaved = false
  const save = () => {
    if (!isSaved) app.write({ "../contracts/order.ts": "export interface Order { late: true }" })
    isSaved = true
    return undefined
  }
  const { context, errors } = await contextFor(app, [
    { name: "save", setup: (it) => it.onResolve({ filter: /main/ }, save) },
  ])
  await context.watch()
  const read = bundleReader(app, "dist/main.js", errors)
  await eventually(async () => expect((await read.support()).tools.lookup.parameters.required).toEqual(["late"]))
})

test("rebuild fails with one located error, and recovers", async () => {
  const app = monorepo({ "src/main.ts": MAIN })
  const { context, errors } = await contextFor(app)
  await context.rebuild()
  const lineText = "export interface Order { 'é😀': string; at: Date }"
  app.write({ "../contracts/order.ts": `\n${lineText}` })
  const failure = await context.rebuild().catch((error) => error)
  expect(failure.errors).toMatchObject([
    { pluginName: "toolc", location: { file: "../contracts/order.ts", line: 2, lineText } },
  ])
  const [{ location, notes }] = failure.errors
  expect(
    Buffer.from(lineText)
      .subarray(location.column, location.column + location.length)
      .toString(),
  ).toBe("at")
  expect(notes.map(({ text }) => text)).toContain("It affects the tool `lookup` (src/tools/lookup.ts), at `input.at`.")

  app.write({ "../contracts/order.ts": "export interface Order { at: string }" })
  await context.rebuild()
  const { tools } = await bundleReader(app, "dist/main.js", errors).support()
  expect(tools.lookup.parameters.required).toEqual(["at"])
})

test("a warning is located, and an unknown route is an error at its import", async () => {
  const app = monorepo({ "src/main.ts": '\nimport "b4:route/suport"', "src/tools/bare.ts": "export default () => 1" })
  const { errors, warnings } = await esbuild.build(options(app)).catch((error) => error)
  expect(errors).toMatchObject([{ text: "there is no route `/suport`", location: { file: "src/main.ts", line: 2 } }])
  expect(errors[0].notes[0].text).toContain("/support")
  expect(warnings).toMatchObject([{ location: { file: "src/tools/bare.ts" } }])
})

test("the host exits after a build", () => {
  const app = monorepo({ "src/main.ts": MAIN })
  const script = `import { build } from ${JSON.stringify(import.meta.resolve("esbuild"))}
import toolc from "toolc/esbuild"
await build({ ...${JSON.stringify(options(app))}, plugins: [toolc()] })`
  expect(runScript(app.root, script)).toMatchObject({ status: 0, stderr: "" })
})
