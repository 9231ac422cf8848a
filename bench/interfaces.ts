// Times each feature through each interface that users call, on a small and a large app, and prints a Markdown table.
//   npm run build && npx tsx bench/interfaces.ts [BINARY] [--only watch]

import assert from "node:assert/strict"
import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { appendFileSync, mkdirSync, rmSync, symlinkSync } from "node:fs"
import { join, resolve } from "node:path"
import { parseArgs } from "node:util"
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { buildSync } from "esbuild"
import { linkPackages, repository, tempFolder, writeFiles } from "../tests/support/files.js"
import { MIXED, mixedApp } from "./apps.js"
import type { trials } from "./bundlers.js"
import { median, Subject } from "./measure.js"

const SIZES = [30, 10_000]
const ROUNDS = 5

/** Times in milliseconds, by what was timed. */
type Figures = Record<string, number>

const { values: flags, positionals } = parseArgs({ allowPositionals: true, options: { only: { type: "string" } } })
const binary = resolve(positionals[0] ?? join(repository, "target/release/toolc"))
const launcher = join(repository, "bin/toolc.js")
process.env.TOOLC_BINARY = binary
const work = tempFolder("toolc-bench-")
process.on("exit", () => rmSync(work, { recursive: true, force: true }))

// As JavaScript, so that no loader of TypeScript slows the plugins' imports.
const trialScript = join(repository, "target/bundlers.mjs")
const entryPoints = [join(repository, "bench/bundlers.ts")]
buildSync({ entryPoints, outfile: trialScript, bundle: true, packages: "external", platform: "node", format: "esm" })

function trial<Name extends keyof typeof trials>(app: Subject, name: Name): Awaited<ReturnType<(typeof trials)[Name]>> {
  return JSON.parse(execFileSync(process.execPath, [trialScript, name, app.root], { encoding: "utf8" }))
}

function time({ root }: Subject, command: string, ...args: string[]): number {
  const started = performance.now()
  execFileSync(command, args, { cwd: root, stdio: ["ignore", "ignore", "pipe"] })
  return performance.now() - started
}

/** Each round takes every figure once, so that drift hits them all alike. */
async function rounds(round: () => Figures | Promise<Figures>, count = ROUNDS): Promise<Figures> {
  const rows: Figures[] = []
  while (rows.length < count) rows.push(await round())
  return Object.fromEntries(Object.keys(rows[0] ?? {}).map((key) => [key, median(rows.map((row) => row[key] ?? 0))]))
}

function edited(app: Subject, file: string): Subject {
  appendFileSync(join(app.root, file), "// An edit.\n")
  return app
}

const CHECKED = {
  file: `src/app${MIXED.route}/tools/sorted.ts`,
  anchor: "Sort the rows.",
  manifest: MIXED.tool.manifest,
}

async function withCheckedTool<T>(app: Subject, use: () => Promise<T>): Promise<T> {
  const source = `/** ${CHECKED.anchor} */\nexport default (input: Pick<Intl.CollatorOptions, "usage">) => input\n`
  writeFiles(app.root, { [CHECKED.file]: source })
  return use().finally(() => rmSync(join(app.root, CHECKED.file)))
}

async function callEcho(client: Client): Promise<void> {
  const { content } = await client.callTool({ name: "echo", arguments: { text: "needle" } })
  assert.match(JSON.stringify(content), /needle/)
}

async function overStdio({ root }: Subject, args: string[]): Promise<{ listMs: number; callMs: number }> {
  const client = new Client({ name: "bench", version: "1" })
  const options = { command: process.execPath, args, cwd: root, env: process.env as Record<string, string> }
  const started = performance.now()
  await client.connect(new StdioClientTransport({ ...options, stderr: "ignore" }))
  await client.listTools()
  const listMs = performance.now() - started
  await callEcho(client)
  const callMs = performance.now() - started
  await client.close()
  return { listMs, callMs }
}

async function overHttp({ root }: Subject, args: string[]): Promise<number> {
  const client = new Client({ name: "bench", version: "1" })
  const started = performance.now()
  const child = spawn(process.execPath, [...args, "--http", "0"], { cwd: root })
  const exited = once(child, "exit")
  try {
    const [line] = await Promise.race([once(child.stderr, "data"), exited])
    const [url] = /http:\S+/.exec(String(line)) ?? assert.fail(`the server did not start: ${line}`)
    await client.connect(new StreamableHTTPClientTransport(new URL(url)))
    await callEcho(client)
    return performance.now() - started
  } finally {
    await client.close()
    child.kill()
    await exited
  }
}

const interfaces: Record<string, (app: Subject) => Promise<Figures>> = {
  CLI: async (app) => ({
    ...(await rounds(() => ({
      "`check`, cold": time(app.clean(), binary, "check"),
      "`build`, cold": time(app.clean(), binary, "build"),
      "`typegen`, cold": time(app.clean(), binary, "typegen"),
      "`typegen`, unchanged": time(app, binary, "typegen"),
      "`typegen`, after an edit": time(edited(app, MIXED.tool.file), binary, "typegen"),
      "`explain`": time(app, binary, "explain", MIXED.route),
      "`export`": time(app, binary, "export", MIXED.route, "--format", "openai"),
      "`scan`": time(app, binary, "scan"),
    }))),
    ...(await withCheckedTool(app, () =>
      rounds(
        () => ({
          "`typegen`, cold, one tool needs the checker": time(app.clean(), binary, "typegen"),
          "`typegen`, after an edit of that tool": time(edited(app, CHECKED.file), binary, "typegen"),
        }),
        3,
      ),
    )),
  }),

  npm(app) {
    app.run()
    return rounds(() => ({
      "Node alone": time(app, process.execPath, "--eval", ""),
      "`toolc typegen` in a script, unchanged": time(app, process.execPath, launcher, "typegen"),
      "`npx toolc typegen`, unchanged": time(app, "npx", "--no", "toolc", "typegen"),
    }))
  },

  watch: (app) =>
    withCheckedTool(app, () =>
      app.watching(async (watcher) => ({
        "A tool is saved": await watcher.editMs(MIXED.tool, 11),
        "A shared type is saved": await watcher.editMs(MIXED.type, 11),
        "A tool that needs the checker is saved": await watcher.editMs(CHECKED, 11),
      })),
    ),

  async Vite(app) {
    const starts = await rounds(() => ({
      "`typegen`, cold, in the same rounds": app.clean().run(),
      "The dev server starts, without the plugin": trial(app.clean(), "viteAlone").startMs,
      "The dev server starts, cold": trial(app.clean(), "viteStart").startMs,
    }))
    const { toolMs, typeMs } = trial(app, "viteSaves")
    const build = await rounds(() => ({ "`vite build` of a route, cold": trial(app.clean(), "viteBuild").buildMs }), 3)
    return { ...starts, "A tool is saved": toolMs, "A shared type is saved": typeMs, ...build }
  },

  esbuild: (app) =>
    rounds(() => {
      const { buildMs, rebuildMs } = trial(app.clean(), "esbuild")
      return { "A build of a route, cold": buildMs, "A rebuild after an edit": rebuildMs }
    }, 3),

  Server(app) {
    const [command, file] = [[launcher, "mcp", MIXED.route], [".b4/mcp/server.mjs"]]
    const node = (...args: string[]): number => time(app, process.execPath, launcher, ...args)
    app.run()
    return rounds(async () => {
      const { listMs, callMs } = await overStdio(app, command)
      return {
        "`toolc call`": node("call", "echo", '{"text":"needle"}', "--route", MIXED.route),
        "`toolc mcp`, until it lists its tools": listMs,
        "`toolc mcp`, until it answers a call": callMs,
        "`toolc mcp --http`, until it answers a call": await overHttp(app, command),
        "`toolc build --target mcp`": node("build", "--target", "mcp", MIXED.route),
        "That file, until it answers a call": (await overStdio(app, file)).callMs,
        "That file with `--http`, until it answers a call": await overHttp(app, file),
      }
    }, 3)
  },
}

const apps = SIZES.map((tools) => {
  const root = join(work, `app${tools}`)
  mixedApp(root, tools)
  linkPackages(root, ["toolc", "@b4run/sdk", "zod", "valibot", "@types/node", "undici-types"])
  mkdirSync(join(root, "node_modules/.bin"))
  symlinkSync(launcher, join(root, "node_modules/.bin/toolc"))
  return new Subject(binary, root)
})

const shown = (ms = 0): string => `${ms < 10 ? ms.toFixed(1) : Math.round(ms).toLocaleString("en")} ms`
const printRow = (...cells: string[]): void => console.log(`| ${cells.join(" | ")} |`)
printRow("Interface", "What", ...SIZES.map((tools) => `${tools.toLocaleString("en")} tools`))
printRow("---", "---", ...SIZES.map(() => "--:"))
for (const [name, measure] of Object.entries(interfaces)) {
  if (flags.only !== undefined && flags.only !== name) continue
  const columns: Figures[] = []
  for (const app of apps) columns.push(await measure(app))
  for (const what of Object.keys(columns[0] ?? {})) printRow(name, what, ...columns.map((it) => shown(it[what])))
}
