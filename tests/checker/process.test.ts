// The checker's process, and what a user sees when it fails.

import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import {
  chmodSync,
  copyFileSync,
  createReadStream,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
} from "node:fs"
import { dirname, join } from "node:path"
import { createInterface } from "node:readline"
import { expect, onTestFinished, test } from "vitest"
import { binary } from "../support/files.js"
import { App } from "./app.js"

const tool = (field: string) => `export default (input: { ${field}: Intl.CollatorOptions["usage"] }) => input`

function checkedApp(files: Record<string, string> = {}): App {
  const app = new App({ "src/tools/lookup.ts": tool("first"), ...files })
  onTestFinished(() => app.remove())
  return app
}

/** An environment whose `node` is this shell script, or is absent. */
function withNode(app: App, script?: string) {
  if (script) {
    app.write({ "bin/node": `#!/bin/sh\n${script}` })
    chmodSync(join(app.root, "bin/node"), 0o755)
  }
  return { PATH: join(app.root, "bin") }
}

function expectRefusal({ status, diagnostics }: ReturnType<App["run"]>, ...words: string[]): void {
  expect(status).toBe(1)
  expect(diagnostics).toMatchObject([{ code: "needs-checker", file: "src/tools/lookup.ts" }])
  for (const word of words) expect(diagnostics[0]?.rendered).toContain(word)
}

test("--no-checker names the construct that needs it", () => {
  expectRefusal(checkedApp().run(["typegen", "--no-checker"]), "Intl", "leave out `--no-checker`")
})

test("without Node, the error says to install it", () => {
  const app = checkedApp()
  expectRefusal(app.run(["typegen"], { env: withNode(app) }), "`node` is not on the PATH", "install Node")
})

test("a child that dies is quoted", () => {
  const app = checkedApp()
  const env = withNode(app, "echo 'FATAL ERROR: out of memory' >&2; exit 3")
  expectRefusal(app.run(["typegen"], { env }), "FATAL ERROR: out of memory")
})

test("a child that hangs is ended", () => {
  const app = checkedApp()
  const env = { ...withNode(app, "exec /bin/sleep 600"), TOOLC_CHECKER_TIMEOUT: "0.2" }
  expectRefusal(app.run(["typegen"], { env }), "no answer for 0.2 s", "TOOLC_CHECKER_TIMEOUT")
})

test("a busy child and its own children end with a compiler that is killed", async () => {
  const app = checkedApp()
  const pipe = join(app.root, "held")
  execFileSync("mkfifo", [pipe])
  const env = withNode(app, `exec 3> "${pipe}"; /bin/sleep 600 & read request; echo >&3; wait`)
  const compiler = spawn(binary, ["typegen"], { cwd: app.root, env, stdio: "ignore" })
  const held = createReadStream(pipe)
  await once(held, "data")
  compiler.kill("SIGKILL")
  await once(held, "end")
  expect(held.readableEnded).toBe(true)
})

test.each([
  ["written", `echo 'export interface Query { second: 1 }' > one/query.ts`],
  ["linked elsewhere", "ln -sfn ../two src/linked"],
])("a file that is %s while the checker runs, and then restored, is asked about again", (_, change) => {
  const first = "export interface Query { first: 1 }\n"
  const app = checkedApp({
    "src/tools/lookup.ts": `import type { Query } from "../linked/query.js"
      export default (input: Query & Pick<Intl.CollatorOptions, "usage">) => input`,
    "one/query.ts": first,
    "two/query.ts": "export interface Query { second: 1 }",
    "saved.txt": first,
  })
  symlinkSync("../one", join(app.root, "src/linked"))
  // This `node` makes the change once it has the request, and undoes it before it passes on the reply.
  const restore = "cat saved.txt > one/query.ts; ln -sfn ../one src/linked"
  const env = withNode(
    app,
    `PATH="${process.env.PATH}"; for last; do length=$previous; previous=$last; done
    { head -c "$length"; read -r request; ${change}; printf '%s\\n' "$request"; } | node "$@" > replies
    ${restore}; cat replies`,
  )
  app.run(["typegen"], { env })
  expect(app.manifest()).toContain(`"second"`)
  app.run(["typegen"])
  expect(app.manifest()).toContain(`"first"`)
})

test("TypeScript is sought beside the binary and then in the app", () => {
  const app = checkedApp()
  const command = join(app.root, "toolc")
  copyFileSync(binary, command)
  const options = { command, env: { NODE_PATH: "" } }
  expectRefusal(app.run(["typegen"], options), "TypeScript is not installed", "npm install --save-dev typescript@7")

  app.write({ "node_modules/typescript/package.json": `{ "version": "5.9.3" }` })
  expectRefusal(app.run(["typegen"], options), "the installed TypeScript is 5.9.3")
  expect(app.run(["typegen"])).toMatchObject({ status: 0, apps: [{ checkerTools: 1 }] })

  const other = new App({ "src/tools/lookup.ts": tool("first") }, ["typescript"])
  onTestFinished(() => other.remove())
  expect(other.run(["typegen"], options)).toMatchObject({ status: 0, apps: [{ checkerTools: 1 }] })
})

test("bytecode is kept in a private folder, and is not read if others can write to it or it is damaged", () => {
  const app = checkedApp()
  const folder = join(app.root, "home/toolc")
  const run = () =>
    expect(app.run(["typegen", "--no-cache"], { env: { XDG_CACHE_HOME: dirname(folder) } }).status).toBe(0)
  run()
  const file = join(folder, readdirSync(folder)[0])
  const { ino, mode } = statSync(file)
  expect([statSync(folder).mode & 0o777, mode & 0o777]).toEqual([0o700, 0o600])
  run()
  expect(statSync(file).ino).toBe(ino)

  // What is not read is made again.
  chmodSync(file, 0o666)
  run()
  expect(statSync(file).mode & 0o777).toBe(0o600)
  truncateSync(file, 100_000)
  run()
  expect(statSync(file).size).toBeGreaterThan(100_000)

  rmSync(file)
  chmodSync(folder, 0o777)
  run()
  expect(readdirSync(folder)).toEqual([])
})

test("the cache answers without Node, until a file that the checker read changes", () => {
  const app = checkedApp()
  const env = withNode(app)
  app.run(["typegen"])
  app.write({ "src/tools/plain.ts": "export default (input: { plain: 1 }) => input" })
  expect(app.run(["typegen"], { env }).status).toBe(0)
  expect(app.manifest()).toMatch(/"first".*"plain"/s)

  expectRefusal(app.run(["typegen", "--no-cache"], { env }), "not on the PATH")
  app.write({ "src/tools/lookup.ts": tool("second") })
  expectRefusal(app.run(["typegen"], { env }), "not on the PATH")
  expect(app.manifest()).toContain(`"first"`)
})

test("a folder that an edited import has sought is noticed when it comes", () => {
  const app = checkedApp()
  app.run(["typegen"])
  app.write({ "src/tools/lookup.ts": tool("second") })
  app.run(["typegen"])
  expect(app.manifest()).toContain(`"second"`)

  const input = `import("../later/query.js").Query`
  app.write({ "src/tools/lookup.ts": `export default (input: Intl.CollatorOptions & ${input}) => input` })
  expect(app.run(["typegen"]).status).toBe(1)
  app.write({ "src/later/query.ts": "export interface Query { third: 1 }" })
  expect(app.run(["typegen"]).status).toBe(0)
  expect(app.manifest()).toContain(`"third"`)
})

test("watch keeps one child, and replaces it if it dies", async () => {
  const app = checkedApp()
  const watch = spawn(binary, ["watch", "--json"], { cwd: app.root, stdio: ["ignore", "pipe", "ignore"] })
  const ended = once(watch, "exit")
  const events = createInterface({ input: watch.stdout })[Symbol.asyncIterator]()
  const child = () => Number(execFileSync("pgrep", ["-P", `${watch.pid}`, "-f", "input-type"], { encoding: "utf8" }))
  const edit = async (field: string) => {
    app.write({ "src/tools/lookup.ts": tool(field) })
    while (!app.manifest().includes(`"${field}"`)) expect((await events.next()).done).toBe(false)
  }
  try {
    await events.next()
    const first = child()
    await edit("second")
    expect(child()).toBe(first)

    process.kill(first, "SIGKILL")
    await edit("third")
    expect(child()).not.toBe(first)
  } finally {
    watch.kill()
    await ended
  }
})
