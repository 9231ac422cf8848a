// Installs the package outside the checkout, as a user would, and runs the CLI and every example with it.
//   npm run check-install -- TARBALL|GIT_URL|FOLDER [NAME] [--quick]
// NAME is an alias to install it under, such as @b4run/sdk. With TOOLC_BINARY set, an install from source copies that
// binary rather than build one.

import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { basename, join, resolve } from "node:path"
import { fileURLToPath } from "node:url"
import { parseArgs } from "node:util"
import { checkMcpBundle, checkNext, checkWorkers } from "./check-servers.js"

const { values, positionals } = parseArgs({ allowPositionals: true, options: { quick: { type: "boolean" } } })
const [source, name = "toolc"] = positionals
const npm = process.env.npm_execpath
assert(source && npm, "usage: npm run check-install -- TARBALL|GIT_URL|FOLDER [NAME] [--quick]")

const top = mkdtempSync(join(tmpdir(), "toolc install-"))
process.on("exit", () => rmSync(top, { recursive: true, force: true }))

// A user's shell has none of these.
const inherited = Object.entries(process.env).filter(([key]) => !/^(npm_|TOOLC_|NODE_ENV$)/.test(key))
const env = { ...Object.fromEntries(inherited), NEXT_TELEMETRY_DISABLED: "1" }
const read = (...path: string[]): string => readFileSync(join(top, ...path), "utf8")

function node(folder: string, args: readonly string[]): string {
  return execFileSync(process.execPath, args, { cwd: join(top, folder), env, encoding: "utf8", timeout: 120_000 })
}

const dependencies: Record<string, string> = {}
for (const example of ["vite", "esbuild", "mcp", "workers", "next"]) {
  const filter = (path: string) => !["node_modules", ".b4", ".next", "dist", "workspace"].includes(basename(path))
  cpSync(new URL(`../examples/${example}`, import.meta.url), join(top, example), { recursive: true, filter })
  Object.assign(dependencies, JSON.parse(read(example, "package.json")).dependencies)
}
for (const file of readdirSync(top, { recursive: true, encoding: "utf8" }).filter((file) => /\.[jt]s$/.test(file))) {
  writeFileSync(join(top, file), read(file).replaceAll('from "toolc', `from "${name}`))
}
delete dependencies.toolc
dependencies[name] = existsSync(source) ? `file:${resolve(source)}` : source
writeFileSync(join(top, "package.json"), JSON.stringify({ private: true, dependencies }))
const installing = { cwd: top, env: { ...env, TOOLC_BINARY: process.env.TOOLC_BINARY } }
execFileSync(process.execPath, [npm, "install", "--prefer-offline", "--no-audit", "--no-fund"], installing)

const bin = (folder: string, ...args: string[]): string => node(folder, [npm, "exec", "--no", "--", ...args])

// Only TypeScript can infer this input, so it shows that the installed package finds its checker.
const inferred = `const fields = <T>(sample: T) => (input: T) => [sample, input]
export default fields({ table: 1 })`
writeFileSync(join(top, "esbuild/src/tools/inferred.ts"), inferred)
assert.match(bin("esbuild", "toolc", "typegen"), /\(1 needed the checker\)/)
rmSync(join(top, "esbuild/src/tools/inferred.ts"))
const { bookTable } = JSON.parse(read("esbuild/.b4/routes/front-desk/tools.json"))
assert.deepEqual(bookTable.parameters.required, ["name", "guests"])

node("esbuild", ["build.js"])
assert.match(node("esbuild", ["dist/main.js"]), /^bookTable {.*"guests".*\nBooked for 2/)
assert.doesNotMatch(read("esbuild/dist/main.js"), /Cancelled everything/)

bin("vite", "vite", "build")
const [script = ""] = readdirSync(join(top, "vite/dist/assets"))
assert.match(read("vite/dist/assets", script), /How many of the unit/)

const devServer = `const server = await (await import("vite")).createServer({ server: { middlewareMode: true, ws: false } })
console.log(Object.keys((await server.ssrLoadModule("b4:route/kitchen")).default.tools).join())
await server.close()`
assert.match(node("vite", ["--input-type=module", "--eval", devServer]), /toMillilitres/)

const books = JSON.stringify({ books: [{ title: "Emma", author: "Jane Austen" }] })
assert.match(node("mcp", [join(top, "node_modules", name, "bin/toolc.js"), "call", "addBooks", books]), /"id": 1/)
assert.match(bin("mcp", "toolc", "scan"), /^addBooks +src.tools.addBooks\.ts:\d+ +\d+$/m)
bin("mcp", "toolc", "typegen")
bin("mcp", "toolc", "build", "--target", "mcp")
await checkMcpBundle({ top, env })

await checkWorkers({ top, env })
await checkNext({ top, env }, values.quick ?? false)

const tsc = fileURLToPath(new URL("../node_modules/typescript/bin/tsc", import.meta.url))
for (const example of ["vite", "esbuild", "mcp", "workers"]) node(example, [tsc])

console.log(`Installed as ${name}: the CLI, a bundled server, the examples and their types work.`)
