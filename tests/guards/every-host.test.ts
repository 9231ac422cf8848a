// The guards of each host that runs in the test's own process.

import { once } from "node:events"
import { symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, onTestFinished, test, vi } from "vitest"
import { agentRoute, captureWarnings, object, spyTool } from "../runtime/routes.js"
import { tempApp } from "../support/toolc.js"
import { CASES, denying, FORBIDDEN, stored } from "./cases.js"
import { HOSTS } from "./hosts.js"

const paying = () => spyTool(({ n }) => ({ result: `Paid ${n}.` }), { parameters: object({ n: { type: "number" } }) })

describe.each(Object.entries(HOSTS))("%s", (_, host) => {
  const play = (route, calls, { appRoot = tempApp(), config, approves = () => false, signal } = {}) =>
    host({ route, options: { appRoot, config }, calls, approves, signal })
  const pay = (...amounts) => amounts.map((n) => ["pay", { n }])

  test.each(Object.entries(CASES))(
    "%s",
    async (_, { scope, permissions, files, calls = [1], told, asks = 0, ...rest }) => {
      captureWarnings()
      const [tool, approves] = [paying(), vi.fn(rest.approves ?? (() => false))]
      const options = { appRoot: tempApp(files), config: { permissions }, approves }
      expect(await play(agentRoute({ pay: tool }, { tools: scope }), pay(...calls), options)).toEqual(told)
      expect(tool.run.mock.calls.map(([{ n }]) => `Paid ${n}.`)).toEqual(told.filter((text) => /^Paid/.test(text)))
      expect(approves).toHaveBeenCalledTimes(asks)
    },
  )

  test.each([true, { approve: true }])("a constraint that gives %j runs once a call", async (verdict) => {
    let left = 2
    const constraint = vi.fn(() => (left-- > 0 ? verdict : "Spent."))
    const route = agentRoute({ pay: paying() }, { tools: { constrain: { pay: constraint } } })
    const told = await play(route, pay(1, 1, 1), { approves: () => true })
    expect(told.sort()).toEqual(["Paid 1.", "Paid 1.", "Spent."])
    expect(constraint).toHaveBeenCalledTimes(3)
  })

  test("cancelling the run reaches a constraint, and the tool does not run", async () => {
    const [controller, tool, heard] = [new AbortController(), paying(), vi.fn(() => true)]
    async function constraint(_args, { signal }) {
      const aborted = once(signal, "abort")
      controller.abort()
      return heard(await aborted)
    }
    const route = agentRoute({ pay: tool }, { tools: { constrain: { pay: constraint } } })
    await expect(play(route, pay(1), { signal: controller.signal })).rejects.toThrow()
    await vi.waitUntil(() => heard.mock.calls.length > 0)
    expect(tool.run).not.toHaveBeenCalled()
  })

  test("a deny rule that is saved while a person decides still holds", async () => {
    const appRoot = tempApp(stored({}))
    function approves() {
      writeFileSync(join(appRoot, ".b4/permissions.json"), JSON.stringify({ version: 1, ...denying }))
      return true
    }
    expect(
      await play(agentRoute({ pay: paying() }, { tools: { approve: ["pay"] } }), pay(1), { appRoot, approves }),
    ).toEqual([FORBIDDEN])
  })

  test("a question shows every field, however long the others are", async () => {
    const approves = vi.fn(() => false)
    const args = { body: "Dear reader. ".repeat(999), cc: Array(999).fill("a@example.com"), to: { all: "everyone" } }
    await play(agentRoute({ mail: spyTool() }, { tools: { approve: ["mail"] } }), [["mail", args]], { approves })
    const [[shown]] = approves.mock.calls
    expect(shown).toMatch(/more characters\).*more items\).*"to":\{"all":"everyone"\}/)
    expect(shown.length).toBeLessThan(2200)
  })

  test("a deny rule holds inside the workspace, through a link too", async () => {
    const appRoot = tempApp({ "workspace/keys/a.txt": "secret", "workspace/b.txt": "open" })
    symlinkSync("keys", join(appRoot, "workspace/link"))
    const read = spyTool(async ({ path }, { fs }) => ({ result: await fs.readFile(path) }))
    const config = { permissions: { deny: { readFile: [join(appRoot, "workspace/keys/")] } } }
    const calls = ["keys/a.txt", "link/a.txt", "b.txt"].map((path) => ["read", { path }])
    expect(await play(agentRoute({ read }), calls, { appRoot, config })).toEqual([FORBIDDEN, FORBIDDEN, "open"])
  })

  test("a Map and a thrown object reach the model as their content", async () => {
    const log = vi.spyOn(console, "error").mockImplementation(() => {})
    onTestFinished(() => log.mockRestore())
    const tools = {
      list: spyTool(() => ({ ids: new Map([["a", 1]]).keys() })),
      fail: spyTool(() => Promise.reject({ code: 402 })),
    }
    expect(await play(agentRoute(tools), [["list"], ["fail"]])).toEqual([
      '{"ids":["a"]}',
      expect.stringContaining('{"code":402}'),
    ])
  })

  const compiled = { gates: { tools: { pay: "approve-every-call" }, subagents: {} } }
  test.each([
    ["a gate that the compiler saw is gone", [{}, compiled], {}, 'the gate approve-every-call on "pay"'],
    [
      "a gate is weaker than the compiler saw",
      [{ tools: { approve: ["pay"] } }, compiled],
      {},
      "the loaded agent() does not",
    ],
    [
      "a pattern that the compiler saw is gone",
      [{ tools: { only: ["pay"] } }, { gates: { tools: { "p*": "approve" }, subagents: {} } }],
      {},
      'the gate approve on "p*"',
    ],
    ["only stands beside model", [{ only: ["other"] }], {}, '"only" must be inside tools'],
    ["only is no list", [{ tools: { only: "other" } }], {}, "tools.only must list"],
    ["the descriptor is gone", [{}, { ...compiled, entry: {} }], {}, "the loaded agent() does not"],
    [
      "a subagent's gate is gone",
      [{}, { gates: { tools: {}, subagents: { clerk: "approve" } } }],
      {},
      'on the subagent "clerk"',
    ],
    [
      "agent() was never called",
      [{}, { entry: { agent: { tools: { approve: ["pay"] } } } }],
      {},
      /agent\(\)|invoke method/,
    ],
    ["approve stands beside model", [{ approve: ["pay"] }], {}, '"approve" must be inside tools'],
    ["tools is misspelt", [{ tool: { deny: ["pay"] } }], {}, 'the guards in "tool" must be in tools'],
    ["a key of tools is misspelt", [{ tools: { approved: ["pay"] } }], {}, 'tools has no setting "approved"'],
    ["a rule's key is misspelt", [], { permissions: { deny: { tools: ["pay"] } } }, 'deny has no key "tools"'],
    [
      "the config has deny rules and is not passed",
      [{}, { guards: ["permissions.deny.tool"] }],
      undefined,
      "has deny rules",
    ],
    [
      "the config has a store and is not passed",
      [{}, { guards: ["permissions.store"] }],
      undefined,
      "permissions.store",
    ],
    ["the config has a mode and is not passed", [{}, { guards: ["permissions.mode"] }], undefined, "permissions.mode"],
    ["the app's auth is not applied", [{}, { guards: ["auth"] }], undefined, "pass auth: false"],
    ["the app's middleware is not applied", [{}, { guards: ["middleware"] }], undefined, "pass middleware: false"],
    ["permissions is misspelt", [], { permission: denying }, '"permission" would guard nothing'],
    ["the config is a function", [], () => ({ permissions: denying }), "must be an object of settings"],
    ["the config is a promise", [], Promise.resolve({ permissions: denying }), "must be an object of settings"],
    ["the config is a module", [], { default: { permissions: denying } }, '"default" would guard nothing'],
  ])("nothing loads if %s", async (_, parts, config, error) => {
    const route = agentRoute({ pay: paying() }, ...parts)
    await expect(async () => play(route, pay(1), { config })).rejects.toThrow(error)
  })
})
