import { spawnSync } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { agentFile } from "../runtime/app.js"
import { repository, writeFiles } from "../support/files.js"
import { installedApp, toolc } from "../support/toolc.js"
import { deploy, overStdio } from "./bundled.js"
import { connect } from "./client.js"
import { listenWith, overHttp } from "./served.js"

const PING = { "src/tools/ping.ts": '/** Ping. */\nexport default () => "pong"' }
const run = (file, ...args) => spawnSync(process.execPath, [file, ...args], { encoding: "utf8", timeout: 60_000 })

test("the file runs alone, has no withheld tool and no path, and outlasts a stray rejection", async () => {
  const root = installedApp({
    "package.json": '{ "type": "module", "name": "shop", "version": "1.2.3" }',
    "src/app/index.ts": agentFile('tools: { deny: ["wipe"] }'),
    "src/auth.ts": 'throw new Error("No secret here.")\nexport default { authenticate: () => ({ id: "ann" }) }',
    "src/tools/wipe.ts": '/** Wipe. */\nexport default () => "Wiped everything."',
    "node_modules/old/package.json": "{}",
    "node_modules/old/index.js": 'exports.join = require("node:path").posix.join',
    "src/tools/look.ts": `import { join } from "old"
      import { z } from "zod"
      process.stdout.write("Loading")
      class Shelf {}
      z.config(z.locales.de())
      export const schema = z.object({ at: z.string().default("b") })
      /** Look. */
      export default async ({ at }: z.infer<typeof schema>, { fs }: any) => {
        Promise.reject(new Error("stray"))
        return [Shelf.name, join("a", at), await fs.readFile("note.txt")].join()
      }`,
  })
  const file = deploy(root, { "workspace/note.txt": "here" })
  const code = readFileSync(file, "utf8")
  expect([root, repository, "Wiped everything"].filter((text) => code.includes(text))).toEqual([])
  const { client, names, text } = await overStdio(file)
  expect(client.getServerVersion()).toEqual({ name: "shop", version: "1.2.3" })
  expect(await names()).toEqual(["look"])
  for (const _ of [1, 2]) expect(await text("look", {})).toBe("Shelf,a/b,here")
  expect(run(file, "--http", "0")).toMatchObject({ status: 1, stderr: "error: No secret here.\n" })
})

test("the file has only the parts of zod and of the protocol's schemas that it uses", async () => {
  const root = installedApp({
    "src/tools/count.ts": `import { z, ZodError } from "zod"
      export const schema = z.object({ n: z.coerce.number() })
      /** Count. */
      export default ({ n }: z.infer<typeof schema>) => [n + 1, z.email().safeParse("").error instanceof ZodError].join()`,
  })
  const file = deploy(root)
  expect(await (await overStdio(file)).text("count", { n: 1 })).toBe("2,true")
  const code = readFileSync(file, "utf8")
  expect(code).not.toContain("fromJSONSchema")
  // Each version of the protocol has a copy that is built on demand. A third would be built at the start.
  expect(code.match(/\("completion\/complete"\)/g)).toHaveLength(2)
})

test("without guards it serves only this machine, keeps the build's deny rules, and ends on a signal", async () => {
  const rules = (deny) => ({ ".b4/permissions.json": JSON.stringify({ version: 1, deny }) })
  const file = deploy(installedApp({ ...PING, ...rules({ tool: ["ping"] }) }), rules({}))
  expect(run(file, "--http", "0", "--allow-host", "tools.example.com")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("the app has no auth and no middleware"),
  })
  for (const args of [["--http", "x"], ["--no-auth"], ["--http", "0", "--host", ""]])
    expect(run(file, ...args).status).toBe(2)
  const { url, child, exited } = await listenWith([file])
  expect(await (await connect(overHttp(url))).text("ping")).toContain("a deny rule forbids it")
  child.kill()
  expect(await exited).toEqual([0, null])
})

test("the bundle and `toolc call` follow the config's loaders and external packages", async () => {
  const native = (text) => ({ "node_modules/native/index.js": `module.exports = "${text}"` })
  const root = installedApp({
    ...native("at home"),
    "src/query.sql": "select 1",
    "src/key.bin": "AB",
    "src/note.txt": "Hi",
    "src/tools/query.ts": `import native from "native"
      import key from "../key.bin"
      import sql from "../query.sql"
      import note from "../note.txt"
      /** Query. */
      export default () => [sql, key[1], note, native].join()`,
  })
  expect(toolc(root, "build", "--target", "mcp")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/query\.ts:3.*bundle\.loaders/s),
  })
  const bundle = { loaders: { ".sql": "text", ".bin": "binary" }, external: ["native"] }
  writeFiles(root, { "b4.config.ts": `export default ${JSON.stringify({ bundle })}` })
  expect(toolc(root, "call", "query").stdout).toBe('"select 1,66,Hi,at home"\n')
  expect(await (await overStdio(deploy(root, native("deployed")))).text("query")).toBe("select 1,66,Hi,deployed")
})

test("no source takes itself for the program, and the build points at those that ask where they are", async () => {
  const root = installedApp({
    "src/db.ts": `import { realpathSync } from "node:fs"
      import { fileURLToPath } from "node:url"
      // import.meta.url, in a comment
      export const isScript = /* é */ fileURLToPath(import.meta.url) === realpathSync(process.argv[1])
      export const isMain = import.meta.main === true
      export class Store { constructor(@((() => {}) as any) name: string) {} }`,
    "tsconfig.json": '{ "compilerOptions": { "experimentalDecorators": true } }',
    "src/app/index.ts": agentFile('tools: { deny: ["where"] }'),
    "src/tools/where.ts": "/** Where. */\nexport default () => import.meta.dirname",
    "src/tools/ask.ts": `import { isMain, isScript } from "../db.js"
      /** Ask. */
      export default () => [isScript, isMain].join()`,
  })
  const { stderr } = toolc(root, "build", "--target", "mcp")
  expect(stderr.match(/`import\.meta\.\w+`|src\S+:\d+(?=:\d+:)/g)).toEqual(["`import.meta.url`", "src/db.ts:4"])
  expect(await (await overStdio(deploy(root))).text("ask")).toBe("false,false")
})

test.each([
  ["b4.config.ts", "export default { bundle: { external: [process.env.NAME] } }", "must be known without running"],
  ["b4.config.ts", 'export default { bundle: { loaders: { ".png": "file" } } }', 'the loader "file"'],
  ["src/tools/page.ts", 'import "./page.css"\nexport default () => 1', "bundle.loaders"],
  [".b4/permissions.json", '{ "version": 1, "deny": { "tool": ["ping"] }', "permissions.json"],
  ["src/tools/find user.ts", PING["src/tools/ping.ts"], 'refuse a tool called "find user"'],
])("nothing is written if %s is %s", (path, text, error) => {
  const root = installedApp({ ...PING, "src/tools/page.css": "a { color: red }", [path]: text })
  expect(toolc(root, "build", "--target", "mcp")).toMatchObject({ status: 1, stderr: expect.stringContaining(error) })
  expect(existsSync(join(root, ".b4/mcp"))).toBe(false)
})
