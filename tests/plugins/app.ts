// A small monorepo whose app reads a type from outside its root, and what the plugins' tests ask of it.

import { spawnSync } from "node:child_process"
import { existsSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { expect, vi } from "vitest"
import { linkPackages, writeFiles } from "../support/files.js"
import { tempApp, toolc } from "../support/toolc.js"

export const tool = (description: string, input = "{ id: string }") =>
  `/** ${description} */\nexport default async (input: ${input}) => ({ from: ${JSON.stringify(description)}, input })\n`

export const route = (scope = "{}") =>
  `import { agent } from "toolc"\nexport default agent({ model: "gpt-5", systemPrompt: "Help.", tools: ${scope} })\n`

export function monorepo(files: Record<string, string> = {}) {
  const top = tempApp({ "contracts/order.ts": "export interface Order { id: string }\n" })
  const root = join(top, "app")
  writeFiles(root, {
    "package.json": '{ "type": "module" }',
    "b4.config.ts": "export default {}\n",
    "src/tools/lookup.ts": `import type { Order } from "../../../contracts/order.js"\n${tool("Look up.", "Order")}`,
    "src/tools/erase.ts": tool("Erase for good."),
    "src/app/support/index.ts": route('{ deny: ["erase"] }'),
    "src/app/support/tools/reply.ts": tool("Reply."),
    "src/app/billing/index.ts": route(),
    "src/app/billing/tools/invoice.ts": tool("Send an invoice."),
    ...files,
  })
  linkPackages(root, ["toolc"])
  return {
    root,
    path: (file: string) => join(root, file),
    write: (files: Record<string, string>) => writeFiles(root, files),
    remove: (path: string) => rmSync(join(root, path), { recursive: true }),
    declarations: () => readFileSync(join(root, ".b4/b4.generated.d.ts"), "utf8"),
    manifest(slug: string) {
      const path = join(root, ".b4/routes", slug, "tools.json")
      return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined
    },
  }
}

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 30_000, interval: 25 })

/** No event says that a watcher has stopped building, so this waits for a pause longer than any bundler's polling. */
export function expectRest(state: { builds: number }): Promise<void> {
  return eventually(async () => {
    const { builds } = state
    await sleep(1200)
    expect(state.builds).toBe(builds)
  })
}

/** The ids of the compilers that serve `root`. */
export function compilersOf(root: string): number[] {
  const [command = "", ...args] =
    process.platform === "win32"
      ? ["powershell", "-Command", "Get-CimInstance Win32_Process | % { [string]$_.ProcessId + ' ' + $_.CommandLine }"]
      : ["ps", "-A", "-ww", "-o", "pid=,args="]
  const lines = spawnSync(command, args, { encoding: "utf8" }).stdout.replaceAll('"', "").split("\n")
  return lines.filter((line) => line.includes(`serve --cwd=${root}`)).map((line) => Number.parseInt(line, 10))
}

export function runScript(cwd: string, script: string, env = {}) {
  const options = { cwd, encoding: "utf8", timeout: 60_000, env: { ...process.env, ...env } } as const
  return spawnSync(process.execPath, ["--input-type=module", "--eval", script], options)
}

export type App = ReturnType<typeof monorepo>

/** Reads the app through a bundler. Each call gives what a program started now would see. */
export interface Reader {
  support(): Promise<{ tools: Record<string, { description: string; parameters: { required: string[] }; run }> }>
  pathnames(): Promise<string[]>
  /** Waits until the bundler has failed with `text`. */
  failure(text: string): Promise<void>
}

export const MAIN = `export { default as support } from "b4:route/support"\nexport { routes } from "b4:routes"\n`

/** Makes every kind of edit, and expects each in the loaded module and on disk. */
export async function followEdits(app: App, read: Reader): Promise<void> {
  const tools = async () => (await read.support()).tools
  const names = async () => Object.keys(await tools()).sort()
  await eventually(async () => expect(await names()).toEqual(["lookup", "reply"]))

  app.write({ "src/app/support/tools/reply.ts": tool("Answer.") })
  await eventually(async () => {
    const { reply } = await tools()
    expect([reply.description, (await reply.run({})).from]).toEqual(["Answer.", "Answer."])
  })
  expect(app.manifest("support").reply.description).toBe("Answer.")

  const changeOrder = async (field: string) => {
    app.write({ "../contracts/order.ts": `export interface Order { ${field}: number }` })
    await eventually(async () => expect((await tools()).lookup.parameters.required).toEqual([field]))
    expect(app.manifest("support").lookup.parameters.required).toEqual([field])
  }
  await changeOrder("code")

  app.write({ "src/app/support/tools/close.ts": tool("Close.") })
  await eventually(async () => expect(await names()).toEqual(["close", "lookup", "reply"]))
  expect(app.manifest("support").close.description).toBe("Close.")

  app.remove("src/app/support/tools/reply.ts")
  await eventually(async () => expect(await names()).toEqual(["close", "lookup"]))
  expect(app.manifest("support")).not.toHaveProperty("reply")

  app.write({ "src/app/sales/eu/index.ts": route() })
  await eventually(async () => expect(await read.pathnames()).toEqual(["/billing", "/sales/eu", "/support"]))
  expect(app.manifest("sales-eu")).toHaveProperty("lookup")

  app.remove("src/app/billing")
  await eventually(async () => expect(await read.pathnames()).toEqual(["/sales/eu", "/support"]))
  await eventually(() => expect(app.manifest("billing")).toBeUndefined())

  const declarations = app.declarations()
  app.write({ "src/app/support/index.ts": route('{ deny: ["close"] }') })
  await eventually(async () => expect(await names()).toEqual(["erase", "lookup"]))
  expect(app.declarations()).not.toBe(declarations)

  app.write({ "../contracts/order.ts": "export interface Order { at: Date }" })
  await read.failure("Date")
  expect(app.manifest("support").lookup.parameters.required).toEqual(["code"])
  await changeOrder("mended")

  app.remove("../contracts")
  await read.failure("contracts/order.js")
  await changeOrder("restored")

  app.write({ "src/tools/erase.ts": "export default (input: {" })
  await read.failure("")
  app.write({ "src/tools/erase.ts": tool("Erase again.") })
  await eventually(async () => expect((await tools()).erase.description).toBe("Erase again."))
  expect(app.manifest("support").erase.description).toBe("Erase again.")

  expect(toolc(app.root, "typegen", "--check", "--no-cache")).toMatchObject({ status: 0, stderr: "" })
}

/** Reads a bundle of `MAIN`. `errors` gives those of the last build. */
export function bundleReader(app: App, file: string, errors: () => string): Reader {
  const load = async () => {
    expect(errors()).toBe("")
    return import(`data:text/javascript;base64,${readFileSync(app.path(file), "base64")}`)
  }
  return {
    support: async () => (await load()).support,
    pathnames: async () => Object.keys((await load()).routes),
    failure: (text) => eventually(() => expect(errors() !== "" && errors().includes(text), errors()).toBe(true)),
  }
}

// biome-ignore lint/suspicious/noTemplateCurlyInString: it must arrive as text
const AWKWARD = "Say \"hi\", 'bye', `${process.exit(9)}`, */ and </script> \\ \u2028 é 😀"

/** A route with text that would break careless code generation. */
export const awkwardFiles = {
  "src/main.ts": 'export { default } from "b4:route/support"\n',
  "src/app/support/tools/odd.ts": `export const description = ${JSON.stringify(AWKWARD)}
export const returnDirect = true
export const display = { running: () => "Working" }
export default (input: { __proto__: string, "a\\"b": number }) => input\n`,
}

export async function expectOnlySupport(bundle: string): Promise<void> {
  for (const absent of ["Erase for good.", "erase.ts", "invoice", "</script>"]) expect(bundle).not.toContain(absent)
  const { default: support } = await import(`data:text/javascript;base64,${Buffer.from(bundle).toString("base64")}`)
  expect(support).toMatchObject({ pathname: "/support", kind: "agent", entry: { default: { model: "gpt-5" } } })
  expect(Object.keys(support.tools).sort()).toEqual(["lookup", "odd", "reply"])
  const { description, parameters, returnDirect, display } = support.tools.odd
  expect([description, returnDirect, display.running()]).toEqual([AWKWARD, true, "Working"])
  expect(Object.entries(parameters.properties)).toEqual([
    ["__proto__", { type: "string" }],
    ['a"b', { type: "number" }],
  ])
}
