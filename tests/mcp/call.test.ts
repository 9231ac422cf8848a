import { spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { installedApp, toolc } from "../support/toolc.js"
import { launcher } from "./served.js"

const agent = (scope) =>
  `import { agent } from "toolc"\nexport default agent({ model: "m", systemPrompt: "", tools: ${scope} })`

const shop = () =>
  installedApp({
    "src/app/shop/index.ts": agent('{ approve: ["pay"], deny: ["wipe"] }'),
    "src/app/admin/index.ts": agent("{}"),
    "src/tools/add.ts": `import type { ToolContext } from "toolc"
      export default (input: { a: number; b: number }, { progress }: ToolContext) => {
        console.log("noise")
        progress({ progress: 1, total: 2, message: "Adding" })
        return { sum: input.a + input.b }
      }`,
    "src/tools/pay.ts": 'export default (input: { cents: number }) => ({ result: "Paid " + input.cents })',
    "src/tools/fail.ts": 'export default () => { throw new Error("Out of stock.", { cause: new Error("Shelf 4.") }) }',
    "src/tools/wipe.ts": 'throw new Error("Never loaded for another tool.")\nexport default () => 1',
    "src/tools/sync.ts": 'export const schema = JSON.parse("{")\nexport default (input: {}) => input',
  })

test("it prints the result's JSON, and nothing else, on stdout", () => {
  const args = [launcher, "call", "add", "-", "--route", "shop"]
  const run = spawnSync(process.execPath, args, { cwd: shop(), input: '\ufeff{"a":1,"b":2}\r\n', encoding: "utf8" })
  expect(run).toMatchObject({ status: 0, stdout: '{\n  "sum": 3\n}\n', stderr: "noise\n[1/2] Adding\n" })
})

test.each([
  [["add", '{"a":"one"}', "--route", "/shop"], 1, /Invalid arguments.*input\.a/s],
  [["fail", "--route", "/shop"], 1, /fail\.ts:1.*caused by Error: Shelf 4.*error: Out of stock/s],
  [["pay", '{"cents":5}', "--route", "/shop"], 1, /needs approval/],
  [["wipe", "--route", "/shop"], 1, /`\/shop` withholds the tool `wipe`/],
  [["wipe", "--route", "/admin"], 1, /wipe does not load.*wipe\.ts:1/s],
  [["ad", "--route", "/shop"], 1, /did you mean `add`/],
  [["add", "{a:1}", "--route", "/shop"], 2, /not JSON/],
  [["add"], 2, /name a route with --route: \/admin, \/shop/],
])("call %j exits %i, and says why", (args, status, reason) => {
  expect(toolc(shop(), "call", ...args)).toMatchObject({ status, stdout: "", stderr: expect.stringMatching(reason) })
})

test("rules in a config that would not be loaded stop the call", () => {
  const root = installedApp({
    "b4.config.js": 'export default { permissions: { deny: { tool: ["pay"] } } }',
    "src/tools/pay.ts": "export default () => 1",
  })
  const stderr = expect.stringContaining("does not load `b4.config.js`")
  expect(toolc(root, "call", "pay")).toMatchObject({ status: 1, stdout: "", stderr })
})

// util-linux's `script` gives the command a terminal.
test.runIf(process.platform === "linux")("on a terminal it asks, and only a yes approves", async () => {
  const root = shop()
  async function answering(answer) {
    const env = { ...process.env, NODE: process.execPath, LAUNCHER: launcher }
    const command = `"$NODE" "$LAUNCHER" call pay '{"cents":5}' --route /shop`
    const terminal = spawn("script", ["--quiet", "--return", "--command", command, "/dev/null"], { cwd: root, env })
    let screen = ""
    terminal.stdout.on("data", (chunk) => {
      screen += chunk
      if (String(chunk).includes("[N]o: ")) terminal.stdin.write(`${answer}\r`)
    })
    const [status] = await once(terminal, "close")
    expect(screen).toContain("Allow pay with")
    return [status, screen.includes('"Paid 5"')]
  }
  expect(await answering("")).toEqual([1, false])
  expect(await answering("always")).toEqual([0, true])
  expect(JSON.parse(readFileSync(join(root, ".b4/permissions.json"), "utf8")).allow).toEqual({ tool: ["pay"] })
})
