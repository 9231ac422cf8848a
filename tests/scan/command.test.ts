import { execFileSync, spawnSync } from "node:child_process"
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { binary, writeFiles } from "../support/files.js"
import { exampleApp, tempApp, toolc } from "../support/toolc.js"
import { MANIFEST, outline, places, scanned, scanOf } from "./support.js"

const server = (name, fields = "") => `import { z } from "zod"
server.registerTool("${name}", { description: "Does it.", inputSchema: {
  ${fields}
} }, run)\n`

function commit(root) {
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.com", ...args], { cwd: root })
  git("init", "--quiet")
  git("add", "--all")
  git("commit", "--quiet", "--no-gpg-sign", "--message=base")
}

test("a scan prints a table, needs no Node and writes nothing", () => {
  const root = tempApp({
    "src/a.ts": server("search", "query: z.string()"),
    "src/b.mjs": server("\\u001bping", "...more"),
  })
  const before = readdirSync(root, { recursive: true })
  const { status, stdout } = spawnSync(binary, ["scan", "--cwd", root], { encoding: "utf8", env: { PATH: "" } })
  expect(status).toBe(0)
  expect(stdout).toMatchInlineSnapshot(`
    "tool        place        tokens
    search      src/a.ts:2       35
    \\u{1b}ping  src/b.mjs:2      33  incomplete

    2 tools, 1 of them incomplete, in at least 68 tokens (o200k; other models count differently)
    "
  `)
  expect(readdirSync(root, { recursive: true })).toEqual(before)
})

test("tests, installed packages and what .gitignore hides are skipped, unless they are named", () => {
  const hidden = ["a.test.ts", "tests/a.ts", "src/__tests__/a.ts", "node_modules/a/a.js", "dist/a.js", "src/made.ts"]
  const root = tempApp({
    ...Object.fromEntries(hidden.map((path) => [path, server(path)])),
    ".gitignore": "dist\n*.gen.ts",
    "src/.gitignore": "made.ts\n!kept.gen.ts",
    "src/kept.gen.ts": server("kept"),
  })
  expect(outline(scanned(root))).toEqual(["kept()"])
  expect(scanned(root, "dist", "a.test.ts").tools.map(({ file }) => file)).toEqual(["a.test.ts", "dist/a.js"])
  expect(toolc(root, "scan", "missing")).toMatchObject({ status: 2, stderr: expect.stringContaining("missing") })
})

test("a broken, a minified and an oversized file are named, and cost only themselves", () => {
  const scan = scanOf({
    "bundle.js": server("bundled").replaceAll("\n", " ").replace("server", ";server") + ";a()".repeat(5000),
    "broken.ts": `${server("broken")}const = 1`,
    "huge.ts": server("huge") + "//\n".repeat(2 << 20),
    "saved.jsx": `\ufeff${server("saved", "é: z.string()").replaceAll("\n", "\r\n")}export const view = <p>it's</p>`,
  })
  expect(outline(scan)).toEqual(["saved(é)"])
  expect(places(scan)).toEqual(["skipped-file broken.ts:5", "skipped-file bundle.js", "skipped-file huge.ts"])
  expect(scan.status).toBe(0)
})

test.each([
  ["package.json", '{ "dependencies": { "zod": "^3.23.0" } }'],
  ["node_modules/zod/package.json", '{ "name": "zod", "version": "3.25.76" }'],
  ["package-lock.json", JSON.stringify({ packages: { "node_modules/zod": { version: "3.25.76" } } }, null, 2)],
  [
    "pnpm-lock.yaml",
    "importers:\n\n  .:\n    dependencies:\n      zod:\n        specifier: '*'\n        version: 3.25.76\n",
  ],
  ["yarn.lock", '"zod@^4.0.0":\n  version "4.1.0"\n\n"zod@*", zod@^3:\n  version "3.25.76"\n'],
  ["bun.lock", '{ "packages": { "zod": ["zod@3.25.76", "", {}, "sha512-4"] } }'],
])("the version of a library comes from %s", (path, text) => {
  // Only zod 3 takes a description among the options.
  const files = {
    "package.json": '{ "dependencies": { "zod": "*" } }',
    "a.ts": server("a", 'a: z.string({ description: "Old." })'),
  }
  expect(scanOf(files).tools[0].parameters.properties.a.description).toBeUndefined()
  expect(scanOf({ ...files, [path]: text }).tools[0].parameters.properties.a.description).toBe("Old.")
})

test("imports lead to the sources of a monorepo that is neither installed nor built", () => {
  const scan = scanOf({
    "packages/fields/package.json": '{ "name": "@a/fields", "exports": { "./*": { "import": "./dist/*.js" } } }',
    "packages/fields/src/id.ts": 'import { z } from "zod"\nexport const id = z.string()',
    "apps/a/package.json": '{ "name": "a", "imports": { "#size": "./src/size.js" } }',
    "apps/a/tsconfig.json":
      '{ "extends": "@missing/base", /* ours */ "compilerOptions": { "paths": { "@/*": ["src/*"] }, } }',
    "apps/a/src/size.ts": 'export { z as default } from "zod"',
    "apps/a/src/texts.json": '{ "size": "How many." }',
    "apps/a/src/a.ts": `import { id } from "@a/fields/id"\nimport texts from "@/texts.json"\nimport own from "#size"
      ${server("a", "id, size: own.number().describe(texts.size)")}`,
  })
  expect([outline(scan), scan.diagnostics]).toEqual([["a(id,size)"], []])
  expect(scan.tools[0].parameters.properties.size.description).toBe("How many.")
})

test("an app of toolc's own has the tools that typegen writes", () => {
  const root = exampleApp()
  const { tools } = scanned(root)
  expect(readdirSync(root)).not.toContain(".b4")
  toolc(root, "typegen")
  const { sendEmail } = JSON.parse(readFileSync(join(root, ".b4/routes/support/tools.json"), "utf8"))
  expect(tools.filter(({ name }) => name === "sendEmail")).toMatchObject([{ ...sendEmail, isComplete: true }])
})

test("--max-tokens fails above the total, and --deny-warnings on an incomplete tool", () => {
  const root = tempApp({ "a.ts": server("a"), "b.ts": server("b", "...more") })
  const total = scanned(root).tools.reduce((sum, { tokens }) => sum + tokens, 0)
  expect(toolc(root, "scan", "--max-tokens", `${total}`).status).toBe(0)
  expect(toolc(root, "scan", "--max-tokens", `${total - 1}`, "--format", "github")).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(`::error title=too-many-tokens,file=.*::the tools take ${total} tokens`),
  })
  expect(toolc(root, "scan", "--deny-warnings").status).toBe(1)
})

test("--provider fails at the field, in a library's schema and in JSON", () => {
  const files = {
    "a.ts": server("a", "fine: z.string(),\n  labels: z.record(z.string(), z.string())"),
    "b.ts": `server.setRequestHandler("tools/list", () => ({ tools: [{ name: "b", description: "D.", inputSchema: {
      type: "object", required: ["labels"], additionalProperties: false, properties: {
        labels: { type: "object", additionalProperties: { type: "string" } } } } }] }))`,
  }
  expect(scanOf(files, "--provider", "anthropic").status).toBe(0)
  const strict = scanOf(files, "--provider", "openai-strict")
  expect([strict.status, places(strict)]).toEqual([1, ["provider-refuses a.ts:4", "provider-refuses b.ts:3"]])
})

test("--base tells what the working tree breaks", () => {
  const root = tempApp({ "package.json": MANIFEST, "a.ts": server("a", "id: z.string()"), "b.ts": server("b") })
  commit(root)
  expect(scanned(root, "--base", "HEAD")).toMatchObject({ status: 0, changes: [] })

  writeFiles(root, { "a.ts": server("a", "id: z.string(), more: z.number().optional()"), "c.ts": server("c") })
  expect(scanned(root, "--base", "HEAD")).toMatchObject({
    status: 0,
    changes: [{ tool: "a" }, { tool: "c", kind: "added" }],
  })

  writeFiles(root, { "a.ts": server("a", "id: z.number()") })
  rmSync(join(root, "b.ts"))
  const broken = scanned(root, "--base", "HEAD")
  expect([broken.status, places(broken)]).toEqual([1, ["breaking-change", "breaking-change a.ts:3"]])
  expect(toolc(root, "scan", "--base", "HEAD", "--format", "github").stdout).toContain(
    "::error title=breaking-change,file=a.ts,line=3",
  )
  expect(toolc(root, "scan", "--base", "HEAD").stdout).toMatch(/^a\n {2}breaking/m)
  expect(toolc(root, "scan", "--base=--all")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no revision"),
  })
})

test("--base fails for a schema that can no longer be known", () => {
  const root = tempApp({ "package.json": MANIFEST, "a.ts": server("a", "id: z.string()") })
  commit(root)
  writeFiles(root, { "a.ts": server("a", "id: load()") })
  expect(scanned(root, "--base", "HEAD")).toMatchObject({ status: 1, changes: [{ tool: "a", breaking: true }] })
})

test("diff --base compiles an app as it was, with the packages that are installed now", () => {
  const root = exampleApp()
  const tool = (type) =>
    `import { z } from "zod"\nexport const schema = z.object({ id: z.${type}() })\n/** D. */\nexport default () => 1`
  writeFiles(root, { ".gitignore": "node_modules", "src/app/support/tools/find.ts": tool("string") })
  commit(root)
  expect(toolc(root, "diff", "--base", "HEAD")).toMatchObject({ status: 0, stdout: "no changes\n", stderr: "" })

  writeFiles(root, { "src/app/support/tools/find.ts": tool("number") })
  expect(toolc(join(root, "src"), "diff", "--base", "HEAD")).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^find \(support\)\n {2}breaking {4}input\.id/),
  })
  expect(readdirSync(root)).not.toContain(".b4")
})

test("a file in UTF-16 is read", () => {
  const root = tempApp({ "package.json": MANIFEST })
  writeFileSync(join(root, "a.ts"), `\ufeff${server("a", "é: z.string(), more")}`, "utf16le")
  const scan = scanned(root)
  expect([outline(scan), places(scan)]).toEqual([["a(é,more)?"], ["incomplete-tool a.ts:3"]])
})

test.each([
  [
    "catalog:",
    { "pnpm-workspace.yaml": "catalogs:\n  next:\n    zod: ^4\ncatalog:\n  old-zod: ^4\n  'zod': ^3.23.8\n" },
  ],
  ["catalog:old", { "pnpm-workspace.yaml": "catalog:\n  zod: ^4\ncatalogs:\n  old: { ai: ^5, zod: ^3.23.8 }\n" }],
  ["catalog:", { "package.json": '{ "workspaces": { "catalog": { "zod": "^3.23.8" } } }' }],
  ["^4", { "a/a.ts": server("a", 'a: z.string({ description: "Old." })').replace('"zod"', '"npm:zod@3.25"') }],
])("the version of a library comes from a catalog or a specifier: %s, %j", (zod, files) => {
  const { tools } = scanOf({
    "a/package.json": JSON.stringify({ dependencies: { zod } }),
    "a/a.ts": server("a", 'a: z.string({ description: "Old." })'),
    ...files,
  })
  expect(tools[0].parameters.properties.a.description).toBe("Old.")
})

test.each([
  ["workspace:*", { "pnpm-workspace.yaml": "packages:\n  - packages/*" }],
  ["*", { "package.json": '{ "workspaces": ["packages/*"] }' }],
  ["file:../shared", {}],
])("--base sees a change in a package beside the one that is scanned, with the range %s", (range, files) => {
  const shared = (least) => ({
    "packages/shared/src/index.ts": `import { z } from "zod"\nexport const id = z.string().min(${least})`,
  })
  const root = tempApp({
    "packages/shared/package.json": '{ "name": "@a/shared", "main": "dist/index.js" }',
    "packages/server/package.json": JSON.stringify({ dependencies: { "@a/shared": range } }),
    "packages/server/a.ts": `import { id } from "@a/shared"\n${server("a", "id")}`,
    ...shared(3),
    ...files,
  })
  commit(root)
  writeFiles(root, shared(5))
  const broken = { status: 1, tools: [{ isComplete: true }], changes: [{ path: "input.id", breaking: true }] }
  expect(scanned(root, "--base", "HEAD", "packages/server")).toMatchObject(broken)
  expect(scanned(join(root, "packages/server"), "--base", "HEAD")).toMatchObject(broken)
})

test("a package with src/tools is an app if it is named, or if its workspace depends on toolc", () => {
  const files = {
    "apps/a/package.json": '{ "name": "a" }',
    "apps/a/src/tools/greet.ts": "/** D. */\nexport default (input: { name: string }) => 1",
    "apps/a/src/tools/sort.ts": "/** D. */\nexport default (input: Intl.CollatorOptions) => 1",
  }
  expect(scanOf(files).tools).toEqual([])
  const named = scanOf(files, "apps/a")
  expect(outline(named)).toEqual(["greet(name)", "sort()?"])
  expect(named.diagnostics[0].help).toContain("`toolc check`")
  expect(scanOf({ ...files, "package.json": '{ "devDependencies": { "toolc": "*" } }' }).tools).toEqual(named.tools)
})

test("a base is read with the generated files that git ignores, and that is said", () => {
  const root = tempApp({
    "package.json": MANIFEST,
    ".gitignore": "generated",
    "src/generated/kind.ts": 'export type Input = { kind: "a" | "b" }',
    "src/tools/find.ts":
      'import type { Input } from "../generated/kind.js"\n/** D. */\nexport default (input: Input) => 1',
  })
  commit(root)
  for (const command of ["scan", "diff"]) {
    expect(toolc(root, command, "--base", "HEAD")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("no changes"),
      stderr: expect.stringContaining("git ignores: src/generated/kind.ts"),
    })
  }
})

test("--base passes a part that has become known, and still compares the others", () => {
  const root = tempApp({ "package.json": MANIFEST, "a.ts": server("a", "...more, id: z.string(), kind: load()") })
  commit(root)
  const breaking = (text) => {
    writeFiles(root, { "a.ts": text })
    return scanned(root, "--base", "HEAD")
      .changes.filter((it) => it.breaking)
      .map((it) => it.path)
  }
  expect(breaking(server("a", "page: z.number(), id: z.string(), kind: z.enum(['a'])"))).toEqual([])
  expect(breaking(server("a", "page: z.number(), id: z.number(), kind: z.enum(['a'])"))).toEqual(["input.id"])
  expect(breaking(server("a", "...more, id: z.string(), kind: load(), page: z.number()"))).toEqual(["input.page"])
})

test("--base compares the schema of a tool whose description has become unknown", () => {
  const root = tempApp({ "package.json": MANIFEST, "a.ts": server("a") })
  commit(root)
  writeFiles(root, { "a.ts": server("a", "id: z.string().optional()").replace('"Does it."', "load()") })
  expect(scanned(root, "--base", "HEAD").status).toBe(0)
})

test("--provider does not refuse what is only unknown, and asks to rename a tool and not its file", () => {
  const scan = scanOf(
    { "a.ts": server("a b", "known: z.any(),\n  unknown: load(), ...more") },
    "--provider",
    "openai-strict",
  )
  const refusals = scan.diagnostics.filter(({ code }) => code === "provider-refuses")
  expect(refusals).toMatchObject([{ line: 2, help: expect.stringMatching(/^rename the tool/) }, { line: 3 }])
})
