// The benchmark. Prints one line of JSON for each part, and redraws the chart in docs/.
//   npm run bench [-- PART...]

import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { buildSync } from "esbuild"
import { octokitApp, sharedToolsApp, standardApp, workspace, zodApp } from "./apps.js"
import { callOverhead } from "./calls.js"
import { chart } from "./chart.js"
import { type Edit, median, Subject, timed } from "./measure.js"

const repository = fileURLToPath(new URL("..", import.meta.url))
const bin = join(repository, "target/release/toolc")
const work = mkdtempSync(join(tmpdir(), "toolc-bench-"))
process.on("exit", () => rmSync(work, { recursive: true, force: true }))

type Figures = Record<string, number>

function subject(name: string, write: (root: string) => void): Subject {
  write(join(work, name))
  return new Subject(bin, join(work, name))
}

/** The medians of five rounds. Each round takes every figure once, so that drift hits them all alike. */
function rounds<Name extends string>(round: () => Record<Name, number>): Record<Name, number> {
  const rows = Array.from({ length: 5 }, round)
  const names = Object.keys(rows[0] ?? {}) as Name[]
  return Object.fromEntries(names.map((name) => [name, median(rows.map((row) => row[name]))])) as Record<Name, number>
}

const manifest = ".b4/routes/team0-desk0/tools.json"
const toolEdit = (tool: string, app = "."): Edit => ({
  file: `${app}/src/app/team0/desk0/tools/${tool}.ts`,
  anchor: "Words to look for.",
  manifest: `${app}/${manifest}`,
})

/** Sorts keys and arrays, whose order has no meaning in these schemas. */
function canonical(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value)
  const parts = Object.entries(value).map(([key, item]) => `${Array.isArray(value) ? "" : key}:${canonical(item)}`)
  return `{${parts.sort()}}`
}

async function standard(): Promise<Figures> {
  const app = subject("standard", (root) => standardApp(root, 10_000))
  const [script, theirs] = [join(repository, "target/baseline.mjs"), join(work, "baseline")]
  buildSync({ entryPoints: [join(repository, "bench/baseline.ts")], outfile: script, format: "esm" })
  const times = rounds(() => {
    rmSync(theirs, { recursive: true, force: true })
    return {
      ts7Ms: timed(process.execPath, [script, app.root, theirs]),
      floorMs: timed(join(repository, "target/release/examples/floor"), [app.root]),
      oneThreadMs: app.clean().run("typegen", { RAYON_NUM_THREADS: "1" }),
      twoThreadsMs: app.clean().run("typegen", { RAYON_NUM_THREADS: "2" }),
      checkMs: app.clean().run("check"),
      coldMs: app.clean().run(),
      unchangedMs: app.run(),
    }
  })
  for (const slug of readdirSync(join(theirs, "routes"))) {
    const read = (dir: string): string =>
      canonical(JSON.parse(readFileSync(join(dir, "routes", slug, "tools.json"), "utf8")))
    assert.equal(read(join(app.root, ".b4")), read(theirs), `the baseline disagrees on ${slug}`)
  }
  const edits = await app.watching(async (watcher) => ({
    toolEditMs: await watcher.editMs(toolEdit("operation10")),
    typeEditMs: await watcher.editMs({ file: "contracts/entity109.ts", anchor: "Stable identifier.", manifest }),
  }))
  const bars = [
    { label: "TypeScript 7's API", ms: times.ts7Ms, isOurs: false },
    { label: "toolc, cold", ms: times.coldMs, isOurs: true },
    { label: "Reading and parsing alone", ms: times.floorMs, isOurs: false },
    { label: "toolc, unchanged", ms: times.unchangedMs, isOurs: true },
    { label: "toolc watch, a type edited", ms: edits.typeEditMs, isOurs: true },
    { label: "toolc watch, a tool edited", ms: edits.toolEditMs, isOurs: true },
  ]
  writeFileSync(join(repository, "docs/performance.svg"), chart("Schemas for 10,000 tools (logarithmic scale)", bars))
  return { ...times, ...edits, coldPeakMb: app.coldPeakMb() }
}

async function shape(app: Subject, edit: Edit): Promise<Figures> {
  const times = rounds(() => ({ coldMs: app.clean().run(), unchangedMs: app.run() }))
  return { ...times, coldPeakMb: app.coldPeakMb(), editMs: await app.watching((watcher) => watcher.editMs(edit)) }
}

async function zod(): Promise<Figures> {
  const app = subject("zod", (root) => zodApp(root, join(repository, "node_modules"), 10_000))
  const [bundle, theirs] = [join(work, "zod.mjs"), join(work, "zod.json")]
  const esbuild = join(repository, "node_modules/.bin/esbuild")
  const flags = ["--bundle", "--platform=node", "--format=esm", "--log-level=error", `--outfile=${bundle}`]
  const { runningZodMs } = rounds(() => ({
    runningZodMs: timed(esbuild, [join(app.root, "all.ts"), ...flags]) + timed(process.execPath, [bundle, theirs]),
  }))
  return { runningZodMs, ...(await shape(app, toolEdit("operation0"))) }
}

/** An edit of a shared tool rewrites every manifest, so it is held against merely writing those files. */
async function shared(): Promise<Figures> {
  const app = subject("shared", sharedToolsApp)
  const figures = await shape(app, { file: "src/tools/shared0.ts", anchor: "Run operation 0", manifest })
  const routes = join(app.root, ".b4/routes")
  const paths = readdirSync(routes).map((slug) => join(routes, slug, "tools.json"))
  const files = paths.map((path) => ({ path, bytes: readFileSync(path) }))
  const { writingMs } = rounds(() => {
    const started = performance.now()
    for (const { path, bytes } of files) writeFileSync(path, bytes)
    return { writingMs: performance.now() - started }
  })
  return { ...figures, writingMs }
}

/** Each kind of change is one system call, so that it gives one build. */
async function changes(tools: number): Promise<Figures> {
  const app = subject(`changes${tools}`, (root) => standardApp(root, tools))
  const [desk, spare] = [join(app.root, "src/app/team0/desk0"), join(work, "spare")]
  const save = (path: string, text: string): void => {
    writeFileSync(spare, text)
    renameSync(spare, path)
  }
  const tool = (type: string): string => `/** A tool. */\nexport default (input: { id: ${type} }) => input\n`
  const added = (n: number): string => join(desk, `tools/added${n}.ts`)
  const scope = readFileSync(join(desk, "index.ts"), "utf8")
  const watched = await app.watching(async (watcher) => ({
    addToolMs: await watcher.changeMs((n) => save(added(n), tool("string"))),
    errorMs: await watcher.changeMs((n) => save(added(0), tool(n % 2 ? "Date" : "number"))),
    scopeMs: await watcher.changeMs((n) =>
      save(join(desk, "index.ts"), scope.replace("shared0", `shared${(n + 1) % 10}`)),
    ),
    renameToolMs: await watcher.changeMs((n) => renameSync(added(n), join(desk, `tools/moved${n}.ts`))),
    deleteToolMs: await watcher.changeMs((n) => rmSync(join(desk, `tools/moved${n}.ts`))),
    addRouteMs: await watcher.changeMs((n) => {
      mkdirSync(spare)
      writeFileSync(join(spare, "index.ts"), "export const workflow = () => 1\n")
      renameSync(spare, `${desk}-${n}`)
    }),
  }))
  let edits = 0
  const oneShot = rounds(() => {
    const coldMs = app.clean().run()
    save(added(0), tool(`${edits++}`))
    return { coldMs, afterEditMs: app.run() }
  })
  return { ...watched, ...oneShot }
}

const parts: Record<string, () => Promise<Figures>> = {
  standard,
  changes1000: () => changes(1000),
  changes20000: () => changes(20_000),
  shared,
  workspace: () => {
    const { root } = subject("workspace", workspace)
    const outputs = readdirSync(join(root, "apps")).map((app) => `apps/${app}/.b4`)
    return shape(new Subject(bin, root, ["--workspace"], outputs), toolEdit("operation10", "apps/app0"))
  },
  octokit: () => {
    const cwd = join(work, "packages")
    mkdirSync(cwd)
    execFileSync("npm", ["install", "--silent", "--prefix", cwd, "@octokit/openapi-types@30.0.0"])
    return shape(
      subject("octokit", (root) => octokitApp(root, join(cwd, "node_modules"))),
      toolEdit("operation0"),
    )
  },
  zod,
  soak: () =>
    subject("soak", (root) => standardApp(root, 10_000)).watching(async (watcher) => {
      const edits = [
        toolEdit("operation10"),
        { file: "contracts/entity109.ts", anchor: "Stable identifier.", manifest },
      ]
      for (const edit of edits) await watcher.editMs(edit, 250, 0)
      const warmMb = watcher.residentMb()
      for (const edit of edits) await watcher.editMs(edit, 5000, 0)
      return { warmMb, after10000EditsMb: watcher.residentMb(), idleCpuMsIn10s: await watcher.idleCpuMs(10) }
    }),
  calls: () => callOverhead(bin, join(work, "calls")),
  // Last, because the disk is busy with its files long afterwards.
  large: () =>
    shape(
      subject("large", (root) => standardApp(root, 100_000)),
      toolEdit("operation10"),
    ),
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)
for (const name of chosen) {
  const part = parts[name]
  assert(part, `the parts are ${Object.keys(parts).join(", ")}`)
  const figures = Object.entries(await part()).map(([key, value]) => [key, Number(value.toPrecision(3))])
  console.log(JSON.stringify({ part: name, ...Object.fromEntries(figures) }))
}
