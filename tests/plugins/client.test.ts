import { spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { chmodSync, existsSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { createCompiler } from "toolc/compiler"
import { expect, onTestFinished, test, vi } from "vitest"
import { repository } from "../support/files.js"
import { tempApp } from "../support/toolc.js"
import { compilersOf, eventually, monorepo, runScript, tool } from "./app.js"

function compilerFor(cwd: string, options = {}) {
  const compiler = createCompiler({ cwd, ...options })
  onTestFinished(() => compiler.dispose())
  return compiler
}

test("apply takes up the named files, and build finds the rest", async () => {
  const app = monorepo()
  const compiler = compilerFor(app.root)
  expect((await compiler.build()).app).toEqual({ root: app.root, flavour: "b4", outputDir: app.path(".b4") })

  app.write({ "src/app/support/tools/reply.ts": tool("Answer."), "src/app/billing/tools/invoice.ts": tool("Bill.") })
  expect(await compiler.apply(["src/app/support/tools/reply.ts"])).toMatchObject({
    changed: [app.path("src/app/support/tools/reply.ts")],
    written: [app.path(".b4/routes/support/tools.json")],
  })
  expect((await compiler.build()).written).toEqual([app.path(".b4/routes/billing/tools.json")])
  expect(app.manifest("billing").invoice.description).toBe("Bill.")
})

test("apply knows a deleted file by a path through a link", async () => {
  const app = monorepo()
  const link = join(tempApp(), "link")
  symlinkSync(app.root, link, "junction")
  const compiler = compilerFor(link)
  await compiler.build()
  app.remove("src/app/support/tools/reply.ts")
  await compiler.apply([join(link, "src/app/support/tools/reply.ts")])
  expect(app.manifest("support")).not.toHaveProperty("reply")
})

test("a build names the loaded modules that it changes, and an idle apply builds nothing", async () => {
  const app = monorepo({ "src/tools/bare.ts": "export default () => 1" })
  const onBuild = vi.fn()
  const compiler = compilerFor(app.root, { onBuild })
  for (const specifier of ["b4:routes", "b4:route/support", "dawn:route/billing"]) {
    expect(await compiler.load(specifier)).toEqual({ code: expect.stringContaining("export "), diagnostics: [] })
  }
  await expect(compiler.load("b4:routers")).rejects.toThrow("neither `b4:routes` nor")

  app.write({ "src/tools/erase.ts": tool("Withheld from /support.") })
  const { invalidated, diagnostics } = await compiler.apply(["src/tools/erase.ts"])
  expect([invalidated, diagnostics.length]).toEqual([["dawn:route/billing"], 1])
  expect(await compiler.apply(["style.css"])).toMatchObject({ changed: [], invalidated: [], diagnostics })
  expect(onBuild).toHaveBeenCalledTimes(2)
})

test("a fault is a located diagnostic, and `write: false` writes nothing", async () => {
  const app = monorepo({ "src/tools/when.ts": tool("When.", "{ at: Date }") })
  const { diagnostics } = await compilerFor(app.root, { write: false }).build()
  expect(diagnostics).toMatchObject([
    { severity: "error", file: "src/tools/when.ts", line: 2, tools: [{ name: "when", field: "input.at" }] },
  ])
  expect(existsSync(app.path(".b4"))).toBe(false)
})

test("inputs hold what was read outside the root, and what was missed", async () => {
  const app = monorepo({ "src/tools/pay.ts": `import type { Pay } from "payments"\n${tool("Pay.", "Pay")}` })
  const { files, folders } = await compilerFor(app.root, { checker: false }).inputs()
  expect(files).toContain(app.path("../contracts/order.ts"))
  expect(folders).toEqual(expect.arrayContaining([app.path("src/tools"), app.path("node_modules/payments")]))
})

test.each([true, "poll"])("watch: %s reports builds, and goes on after the process is killed", async (watch) => {
  const app = monorepo()
  const [onBuild, onCrash] = [vi.fn(), vi.fn()]
  const compiler = compilerFor(app.root, { watch, onBuild, onCrash })
  await compiler.build()
  app.write({ "../contracts/order.ts": "export interface Order { code: number }" })
  await eventually(() => expect(onBuild.mock.lastCall[0].changed).toEqual([app.path("../contracts/order.ts")]))

  process.kill(compilersOf(app.root)[0], "SIGKILL")
  for (const description of ["During the restart.", "After it."]) {
    app.write({ "src/tools/erase.ts": tool(description) })
    await eventually(() => expect(app.manifest("billing").erase.description).toBe(description))
  }
  expect(onCrash.mock.calls).toEqual([["toolc's compiler stopped (SIGKILL). Restarting it."]])

  await compiler.dispose()
  expect(compilersOf(app.root)).toEqual([])
  await expect(compiler.build()).rejects.toThrow("disposed")
})

test("a call that the process dies under is answered by the next one", async () => {
  const app = monorepo()
  const onCrash = vi.fn()
  const compiler = compilerFor(app.root, { onCrash })
  await compiler.build()
  process.kill(compilersOf(app.root)[0], "SIGKILL")
  expect((await compiler.build()).app.root).toBe(app.root)
  expect(onCrash).toHaveBeenCalledOnce()
})

const BUILD = `const { createCompiler } = await import("toolc/compiler"); await createCompiler().build()`

test("a host that forgets to dispose still exits, and takes the compiler along", async () => {
  const app = monorepo()
  expect(runScript(app.root, BUILD)).toMatchObject({ status: 0, stderr: "" })
  await eventually(() => expect(compilersOf(app.root)).toEqual([]))
})

test("a watching compiler ends when its host is killed", async () => {
  const app = monorepo()
  const script = `${BUILD.replace("createCompiler()", "createCompiler({ watch: true })")}; console.log("built")`
  const host = spawn(process.execPath, ["--input-type=module", "--eval", script], { cwd: app.root })
  onTestFinished(() => void host.kill("SIGKILL"))
  await once(host.stdout, "data")
  expect(compilersOf(app.root)).toHaveLength(1)
  host.kill("SIGKILL")
  await eventually(() => expect(compilersOf(app.root)).toEqual([]))
})

const { version } = JSON.parse(readFileSync(join(repository, "package.json"), "utf8"))
const greeting = (protocol: number) => `echo '{"event":"ready","protocol":${protocol},"version":"${version}"}'`

test.each([
  ["is missing", undefined, "It does not exist"],
  ["is for another system", "\xcf\xfa\xed\xfe\0\0\0\0", "built for another system"],
  ["is another program", "#!/bin/sh\necho hello", "does not answer like toolc"],
  ["speaks another protocol", `#!/bin/sh\n${greeting(99)}`, "(protocol 99), but this package is"],
  ["dies on every request", `#!/bin/sh\n${greeting(1)}; read line; exit 3`, "stopped (exit status 3)"],
])("a binary that %s is named as the cause", (_, content, message) => {
  const app = monorepo(content === undefined ? {} : { fake: content })
  if (content !== undefined) chmodSync(app.path("fake"), 0o755)
  const script = `${BUILD}.catch((error) => console.log(error.message))`
  expect(runScript(app.root, script, { TOOLC_BINARY: app.path("fake") })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(message),
  })
})

test("the bin passes on the exit status and the signals", async () => {
  const app = monorepo()
  const bin = join(repository, "bin/toolc.js")
  expect(spawnSync(process.execPath, [bin, "typegen", "--check"], { cwd: app.root }).status).toBe(1)
  expect(spawnSync(process.execPath, [bin, "--no-such-flag"]).status).toBe(2)

  const watcher = spawn(process.execPath, [bin, "watch"], { cwd: app.root })
  onTestFinished(() => void watcher.kill())
  await once(watcher.stdout, "data")
  watcher.kill("SIGTERM")
  // The pipes close only when the binary has gone too.
  expect(await once(watcher, "close")).toEqual([0, null])
})
