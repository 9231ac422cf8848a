import { spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { existsSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test, vi } from "vitest"
import { repository } from "../support/files.js"
import { exampleApp, installedApp, tempApp, toolc } from "../support/toolc.js"
import { eventually, isRunning, launcher, serve, WAYS } from "./served.js"

describe.each(WAYS)("$via, protocol $protocol", ({ via, mode }) => {
  test("the example lists, calls, refuses, approves and follows an edit", async () => {
    const root = exampleApp()
    const [answer, onChanged] = [vi.fn(() => ({ action: "accept", content: {} })), vi.fn()]
    const { call, text, names, edit } = await serve(root, ["--watch"], { via, mode, answer, onChanged })
    expect(await names()).toEqual(["lookupOrder", "refund", "sendEmail"])
    expect(JSON.parse(await text("lookupOrder", { orderId: "A-1001" })).title).toBe("A World Atlas")
    await expect(call("deleteOrder", { orderId: "A-1001" })).rejects.toThrow("There is no tool")
    expect(await call("lookupOrder", { orderId: 7 })).toMatchObject({ isError: true })

    const refund = { orderId: "A-1001", cents: 6400, reason: "lost" }
    expect(await text("refund", refund)).toContain("Invalid arguments")
    edit("src/lib/types.ts", '"late"', '"late" | "lost"')
    await eventually(() => expect(JSON.stringify(onChanged.mock.calls)).toContain('"lost"'))
    expect(await text("refund", refund)).toBe('{"refundedCents":6400}')
    expect(answer.mock.calls).toMatchObject([[{ message: expect.stringContaining("Refund $64.00 for A-1001") }]])
    expect(existsSync(join(root, ".b4"))).toBe(false)
  })
})

test("the server outlasts whatever a tool prints, and its crash", async () => {
  const root = installedApp({
    "src/tools/noisy.ts": `import { execFileSync } from "node:child_process"
      import { writeSync } from "node:fs"
      console.log("at load")
      export default () => {
        process.stdout.write("half a line")
        writeSync(1, "{")
        execFileSync(process.execPath, ["-p", "'from a child'"], { stdio: "inherit" })
        return "ok"
      }`,
    "src/tools/crash.ts": "export default () => process.exit(3)",
  })
  const { client, call, text, logged } = await serve(root)
  client.onerror = vi.fn()
  expect(await text("noisy")).toBe("ok")
  await logged("at load")
  await logged("from a child")
  expect(await call("crash")).toMatchObject({ isError: true, content: [{ text: expect.stringContaining("status 3") }] })
  expect(await text("noisy")).toBe("ok")
  expect(client.onerror).not.toHaveBeenCalled()
})

test("--watch follows code, tools and errors, and lets a call in progress finish", async () => {
  const root = installedApp({
    "src/lib/word.ts": 'export const word = "one"',
    "src/tools/say.ts": 'import { word } from "../lib/word.js"\nexport default () => word',
    "src/tools/wait.ts": `export default (_: {}, { signal }: { signal: AbortSignal }) =>
      new Promise(() => { console.log("waiting"); signal.onabort = () => console.log("aborted") })`,
  })
  const { call, text, names, logged, write } = await serve(root, ["--watch"])
  const says = (word) => eventually(async () => expect(await text("say")).toBe(word))
  const controller = new AbortController()
  const waiting = call("wait", {}, { signal: controller.signal }).catch(() => "cancelled")
  await logged("waiting")

  write("src/lib/word.ts", 'export const word = "two"')
  await says("two")
  controller.abort()
  expect(await waiting).toBe("cancelled")
  await logged("aborted")

  write("src/lib/word.ts", 'export { word } from "./later.js"')
  await logged("the tools do not load")
  await says("two")
  write("src/lib/later.ts", 'export const word = "three"')
  await says("three")

  write("src/tools/added.ts", "export default (input: { at: Date }) => input")
  await logged("error[not-json]")
  expect(await names()).toEqual(["say", "wait"])
  write("src/tools/added.ts", "export default (input: { at: string }) => input")
  rmSync(join(root, "src/tools/wait.ts"))
  await eventually(async () => expect(await names()).toEqual(["added", "say"]))
})

test("it loads a project as people have it: aliases, Zod, a config, odd names and no `type`", async () => {
  const root = installedApp({
    "package.json": "{}",
    "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] }, }, } // Aliases.',
    "b4.config.ts": 'export default { permissions: { allow: { tool: ["count"] } } }',
    "src/lib/step.ts": "export enum Step { Two = 2 }\nexport default await Promise.resolve(40)",
    "src/app/50% é#1/index.ts":
      'import { agent } from "toolc"\nexport default agent({ model: "m", systemPrompt: "", tools: { approve: ["count"], deny: ["wipe"] } })',
    "src/app/50% é#1/tools/count.ts": `import { z } from "zod"
      import start, { Step } from "@/lib/step"
      export const schema = z.object({ by: z.number().default(Step.Two) })
      export default (input: z.output<typeof schema>) => start + input.by`,
    "src/tools/wipe.ts": 'throw new Error("A withheld tool was loaded.")\nexport default () => 1',
  })
  const { client, text } = await serve(root)
  expect((await client.listTools()).tools).toMatchObject([{ inputSchema: { properties: { by: { default: 2 } } } }])
  expect(await text("count")).toBe("42")
})

test("no process outlives the client, not even a stuck one", async () => {
  const root = installedApp({
    "src/tools/spin.ts": `import { writeFileSync } from "node:fs"
      export default () => { writeFileSync("pid", String(process.pid)); for (;;); }`,
  })
  const { client, call } = await serve(root, ["--watch"])
  call("spin").catch(() => {})
  await eventually(() => expect(readFileSync(join(root, "pid"), "utf8")).not.toBe(""))
  await client.close()
  await eventually(() => expect(isRunning(Number(readFileSync(join(root, "pid"), "utf8")))).toBe(false))
})

test("it exits 0 when stdin ends, and otherwise says what is wrong", () => {
  const failure = (root, ...args) => {
    const { status, stdout, stderr } = toolc(root, "mcp", ...args)
    return `${status} ${stdout}${stderr}`
  }
  const withTool = (source) => installedApp({ "src/tools/a.ts": source })
  expect(failure(withTool("export default () => 1"))).toBe("0 toolc: serving 1 tool of / over stdio\n")
  expect(failure(withTool("export default (input: { at: Date }) => 1"))).toMatch(/^1 error\[not-json\]/)
  expect(failure(tempApp())).toMatch(/^1 .*toolc init/s)
  expect(failure(exampleApp(), "/suport")).toMatch(/^1 .*did you mean `\/support`/s)
  const workflow = "export const workflow = () => 1"
  const twoRoutes = installedApp({ "src/app/a/index.ts": workflow, "src/app/b/index.ts": workflow })
  expect(failure(twoRoutes)).toBe("2 error: name a route: /a, /b\n")
})

test("the launcher needs no Node on the PATH, even for the checker, and still prints help", () => {
  const source =
    "const wrap = <F,>(f: F) => f\nconst made = wrap({ n: 1 })\nexport default (input: typeof made) => input"
  const cwd = installedApp({ "src/tools/a.ts": source })
  const run = (...args) =>
    spawnSync(process.execPath, [launcher, ...args], { cwd, env: { ...process.env, PATH: cwd }, encoding: "utf8" })
  expect(run("--cwd", ".", "mcp")).toMatchObject({ status: 0, stderr: "toolc: serving 1 tool of / over stdio\n" })
  expect(run("check")).toMatchObject({ status: 0 })
  expect(run("mcp", "--help")).toMatchObject({ status: 0, stdout: expect.stringContaining("--http <PORT>") })
  expect(run("mcp", "--host", "127.0.0.1")).toMatchObject({ status: 2, stderr: expect.stringContaining("--http") })
})

test("a tool is loaded for its first call, against the schema that its file has by then", async () => {
  const root = installedApp({
    "package.json": '\ufeff{ "name": "@acme/shop", "version": "2.1.0", "type": "module" }',
    "src/tools/count.ts": 'console.log("loaded count")\nlet calls = 0\nexport default () => ++calls',
    "src/tools/broken.ts": 'throw new Error("No key.")\nexport default () => 1',
    "src/tools/other.ts": "export default () => 0",
    "src/tools/echo.ts": "export default (input: { before: string }) => input",
  })
  const onChanged = vi.fn()
  const { client, call, text, names, log, logged, write } = await serve(root, [], { onChanged })
  expect(client.getServerVersion()).toMatchObject({ name: "@acme/shop", version: "2.1.0" })
  expect(await names()).toEqual(["broken", "count", "echo", "other"])
  expect(await text("other")).toBe("0")
  expect(log()).not.toContain("loaded count")
  expect(await Promise.all([text("count"), text("count")])).toEqual(["1", "2"])
  await logged("loaded count")

  expect(await call("broken")).toMatchObject({ isError: true })
  await logged(/No key.*broken\.ts:1/s)
  expect(await text("count")).toBe("3")
  expect(onChanged).not.toHaveBeenCalled()

  write("src/tools/echo.ts", "export default (input: { after: string }) => input")
  expect(await text("echo", { before: "" })).toContain("Invalid arguments")
  await eventually(() => expect(JSON.stringify(onChanged.mock.calls)).toContain('"after"'))
})

test("of the tools whose schema only their code gives, one that fails to load costs no other", async () => {
  const fromText = (json) =>
    `export const schema = JSON.parse(${JSON.stringify(json)})\nexport default (input: {}) => input`
  const root = installedApp({
    "src/tools/broken.ts": fromText("{"),
    "src/tools/echo.ts": fromText('{ "type": "object", "required": ["word"] }'),
    "src/tools/plain.ts": "export default () => 0",
  })
  const { client, text, logged } = await serve(root)
  const listed = [{ name: "echo", inputSchema: { required: ["word"] } }, { name: "plain" }]
  expect((await client.listTools()).tools).toMatchObject(listed)
  expect([await text("plain"), await text("echo", { word: 1 })]).toEqual(["0", '{"word":1}'])
  await logged(/broken is not listed, since it does not load.*broken\.ts:1/s)
})

test("serveMcp keeps console.log off the stream", async () => {
  const script = `import { serveMcp } from "toolc/mcp"
    const say = { description: "", parameters: { type: "object" }, run: () => console.log("noise") }
    serveMcp({ pathname: "/", entry: {}, flavour: "b4", tools: { say } })`
  const child = spawn(process.execPath, ["--input-type=module", "--eval", script], { cwd: repository })
  child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "say" } })}\n`)
  const [[stdout], [stderr]] = await Promise.all([once(child.stdout, "data"), once(child.stderr, "data")])
  child.stdin.end()
  expect([JSON.parse(stdout).result.content[0].text, String(stderr)]).toEqual(["null", "noise\n"])
  expect(await once(child, "exit")).toEqual([0, null])
})
