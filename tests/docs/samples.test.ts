// Every sample of the manual compiles, and those that hand a route to a host also run. The tutorial has its own test.

import { spawnSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join, posix } from "node:path"
import { build } from "esbuild"
import { expect, test } from "vitest"
import plugin from "../../dist/plugins/esbuild/index.js"
import { repository, writeFiles } from "../support/files.js"
import { installedApp, toolc } from "../support/toolc.js"
import { manualApp, SCRIPTED_CONFIG } from "./app.js"
import { codeBlocks, fileOf, PAGES, readPage } from "./markdown.js"

const SAMPLES = PAGES.filter((page) => page !== "docs/tutorial.md").flatMap((page) =>
  codeBlocks(readPage(page))
    .filter(({ language }) => language === "ts" || language === "js")
    .map((block, index) => {
      const [path = `sample.${block.language}`] = Object.keys(fileOf(block))
      // Several samples name one file, so each also has a name of its own in that file's folder.
      const ownPath = posix.join(posix.dirname(path), `_${posix.basename(page, ".md")}-${index}.${block.language}`)
      return { page, path, ownPath, text: block.text }
    }),
)

const filesOf = (samples: typeof SAMPLES) => Object.fromEntries(samples.map(({ path, text }) => [path, text]))

const GUARDS = filesOf(SAMPLES.filter(({ page, path }) => page === "docs/guards.md" && /auth|middleware/.test(path)))

const node = (cwd: string, ...args: string[]) => spawnSync(process.execPath, args, { cwd, encoding: "utf8" })

test("every sample passes tsc", () => {
  const root = manualApp(GUARDS)
  expect(toolc(root, "build")).toMatchObject({ status: 0 })
  const { compilerOptions } = JSON.parse(readFileSync(join(root, "tsconfig.json"), "utf8"))
  writeFiles(root, {
    ...Object.fromEntries(SAMPLES.map(({ ownPath, text }) => [ownPath, text])),
    "tsconfig.json": JSON.stringify({
      compilerOptions: { ...compilerOptions, checkJs: true },
      files: [".b4/b4.generated.d.ts", ...SAMPLES.map(({ ownPath }) => ownPath)],
    }),
  })
  expect(node(root, join(repository, "node_modules/typescript/bin/tsc"))).toMatchObject({ status: 0, stdout: "" })
})

test.each(SAMPLES.filter(({ path }) => /^(?:b4\.config|src\/(?:tools|app|auth|middleware))/.test(path)))(
  "toolc compiles $path of $page without a warning, and without the checker",
  (sample) => {
    // The example's routes name its own tools, and those of `toolFiles` are elsewhere.
    const root = sample.text.includes("toolFiles")
      ? installedApp({ ...filesOf([sample]), "lib/actions/pay.ts": "/** Pay. */\nexport default () => 1" })
      : manualApp(filesOf([sample]))
    const { diagnostics } = JSON.parse(toolc(root, "check", "--no-checker", "--json").stdout)
    expect(diagnostics.map(({ rendered }) => rendered)).toEqual([])
  },
)

const ENTER = `const { POST, default: worker } = await import("./bundle.js")
const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" })
const headers = { authorization: "ann", "content-type": "application/json", accept: "application/json, text/event-stream" }
const response = await (POST ?? worker?.fetch)?.(new Request("http://localhost/mcp", { method: "POST", headers, body }))
if (response && !response.ok) throw new Error(await response.text())`

test.each(SAMPLES.filter(({ path }) => /(?:main|server|worker)\.ts$/.test(path)))(
  "$path of $page runs",
  async (sample) => {
    const guards = sample.text.includes("./auth.js") ? GUARDS : {}
    const config = sample.text.includes("@langchain") ? SCRIPTED_CONFIG : {}
    const root = manualApp({ ...guards, ...config, ...filesOf([sample]), "enter.js": ENTER })
    expect(toolc(root, "build")).toMatchObject({ status: 0 })
    const output = { outfile: "bundle.js", format: "esm", platform: "node", packages: "external" } as const
    await build({ absWorkingDir: root, entryPoints: [sample.path], bundle: true, plugins: [plugin()], ...output })
    expect(node(root, "enter.js")).toMatchObject({ status: 0, stderr: "" })
  },
)

test("the sample of the page on testing passes in Vitest", () => {
  const root = manualApp({
    "vitest.config.js": 'import toolc from "toolc/vite"\nexport default { plugins: [toolc()] }',
    ...filesOf(SAMPLES.filter(({ page }) => page === "docs/testing.md")),
  })
  expect(node(root, join(repository, "node_modules/vitest/vitest.mjs"), "run")).toMatchObject({ status: 0, stderr: "" })
})

test("the first tool of the page on zod has the schema that the page shows", () => {
  const [source, shown] = codeBlocks(readPage("docs/zod.md"))
  const { tools } = JSON.parse(toolc(installedApp(fileOf(source)), "explain", "/", "search", "--json").stdout)
  expect(tools[0].parameters).toEqual(JSON.parse(shown.text))
})

test("the README's scan prints what it shows", () => {
  const [, args, printed] = /^\$ cargo run -q -- (.*)\n([^…]+)…/.exec(codeBlocks(readPage("README.md"))[0].text)
  expect(toolc(repository, ...args.split(" ")).stdout.slice(0, printed.length)).toBe(printed)
})
