import { spawnSync } from "node:child_process"
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { gzipSync } from "node:zlib"
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client"
import { Miniflare } from "miniflare"
import { expect, onTestFinished, test, vi } from "vitest"
import { connect, PROTOCOLS } from "../mcp/client.js"
import { repository } from "../support/files.js"
import { bundle, FOR_WORKERS, portableApp } from "./app.js"

const EVERYWHERE = {
  valid: "3",
  invalid: expect.stringContaining("input.a"),
  unapproved: expect.stringContaining("needs approval"),
  approved: "paid",
  ai: 5,
  converted: "add",
  mcp: expect.stringContaining('"text":"7"'),
}
const WITH_FILES = { ...EVERYWHERE, always: "paid", file: "A note." }
const WITHOUT_FILES = {
  ...EVERYWHERE,
  always: expect.stringMatching(/Always cannot be saved.*permissions\.store/),
  file: expect.stringContaining("ctx.fs is not available"),
}

/** A runtime's executable is in its package for this platform, unless its install script has moved it to `installed`. */
function executable(scope: string, name: string, installed: string): string {
  const packages = join(repository, "node_modules")
  const file = process.platform === "win32" ? `${name}.exe` : name
  const shipped = readdirSync(join(packages, scope)).map((platform) => join(packages, scope, platform, file))
  return shipped.find(existsSync) ?? join(packages, installed)
}

const DENO_FLAGS = ["--no-remote", "--allow-read", "--allow-write", "--allow-env", "--allow-sys"]

function run(cwd: string, [command, ...args]: string[]) {
  const env = { ...process.env, DO_NOT_TRACK: "1", DENO_NO_UPDATE_CHECK: "1", DENO_DIR: join(cwd, ".deno") }
  const { status, stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: "utf8" })
  expect(status, stderr).toBe(0)
  return JSON.parse(stdout)
}

test("in workerd, without Node's modules, tools run behind their gates and MCP clients are served", async () => {
  const worker = `import { mcp, report } from "./program.js"
    export default { fetch: async (request) => (request.url.endsWith("/mcp") ? mcp(request) : Response.json(await report())) }`
  const script = readFileSync(await bundle(portableApp({ "worker.js": worker }), "worker.js", FOR_WORKERS), "utf8")
  const modules = [{ type: "ESModule", path: "worker.mjs", contents: script }]
  const miniflare = new Miniflare({ modules, compatibilityDate: "2026-04-01", cf: false, host: "127.0.0.1" })
  onTestFinished(() => miniflare.dispose())
  const url = await miniflare.ready
  expect(await (await fetch(url)).json()).toEqual(WITHOUT_FILES)
  for (const [, mode] of PROTOCOLS) {
    const answer = vi.fn(() => ({ action: "accept", content: {} }))
    const { names, text, call } = await connect(new StreamableHTTPClientTransport(new URL("/mcp", url)), {
      mode,
      answer,
    })
    expect([await names(), await text("pay"), answer.mock.calls.length]).toEqual([
      ["add", "pay", "read", "wait"],
      "paid",
      1,
    ])
    if (mode !== "legacy") continue
    const controller = new AbortController()
    await expect(
      call("wait", {}, { signal: controller.signal, onprogress: () => controller.abort() }),
    ).rejects.toThrow()
    await vi.waitFor(async () => expect(await text("wait", { counts: true })).toBe("1"), 30_000)
  }
})

test.each([
  ["Node", "esm", () => [process.execPath]],
  ["Node", "cjs", () => [process.execPath]],
  ["Bun", "esm", () => [executable("@oven", "bin/bun", "bun/bin/bun.exe"), "--no-install"]],
  ["Deno", "esm", () => [executable("@deno", "deno", "deno/deno"), "run", ...DENO_FLAGS]],
])("%s runs a bundle for Node in the format %s, files and saved approvals included", async (_name, format, command) => {
  const root = portableApp()
  // The AI SDK has a CommonJS dependency of its own, which an ES bundle cannot load.
  const path = await bundle(root, "script.js", { platform: "node", format, external: format === "esm" ? ["ai"] : [] })
  expect(run(root, [...command(), path])).toEqual(WITH_FILES)
  expect(JSON.parse(readFileSync(join(root, ".b4/permissions.json"), "utf8")).allow).toEqual({ tool: ["pay"] })
})

test("a neutral bundle that finds itself beside stored rules refuses every call", async () => {
  const root = portableApp({
    ".b4/permissions.json": '{ "version": 1, "deny": { "tool": ["add"] } }',
    "add.js": `import route from "b4:route/"
      import { createTools } from "toolc/runtime"
      console.log(JSON.stringify(await createTools(route)[0].call({ a: 1, b: 2 })))`,
  })
  const outcome = run(root, [
    process.execPath,
    await bundle(root, "add.js", { platform: "neutral", mainFields: ["module"] }),
  ])
  expect(outcome).toEqual({ status: "failed", text: expect.stringContaining('export condition "node"') })
})

test("toolc/runtime adds at most 31 KB to a gzipped bundle", async () => {
  const root = portableApp({ "only.js": 'export * from "toolc/runtime"' })
  for (const platform of [FOR_WORKERS, { platform: "node" }]) {
    const { length } = gzipSync(readFileSync(await bundle(root, "only.js", { ...platform, minify: true })))
    expect(length).toBeLessThanOrEqual(31_000)
  }
})

test.each(["esm", "cjs"])("every entry loads from a bundle for Node in the format %s", async (format) => {
  const entries = Object.keys(JSON.parse(readFileSync(join(repository, "package.json"), "utf8")).exports)
  const imports = entries.map((entry, index) => `import * as entry${index} from "toolc${entry.slice(1)}"\n`)
  const root = portableApp({
    "all.js": `${imports.join("")}
      import { createCompiler } from "toolc/compiler"
      const loaded = [${entries.map((_, index) => `entry${index}`)}].filter((entry) => typeof entry === "object").length
      createCompiler().build().then(({ diagnostics }) => console.log(JSON.stringify({ loaded, diagnostics })))`,
  })
  const external = format === "esm" ? ["ai"] : []
  const path = await bundle(root, "all.js", { platform: "node", format, external })
  expect(run(root, [process.execPath, path])).toEqual({ loaded: entries.length, diagnostics: [] })
})
