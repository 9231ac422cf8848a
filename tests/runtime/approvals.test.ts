import { execFile } from "node:child_process"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { promisify } from "node:util"
import { describe, expect, onTestFinished, test, vi } from "vitest"
import { repository } from "../support/files.js"
import { agentFile, answer, buildApp, configFile, Thread, toolFile } from "./app.js"
import { captureWarnings } from "./routes.js"
import { script } from "./script.js"

const DENIED = expect.stringMatching(/^\[B4_E3001\] .*"pay"/)

const shop = (scope: string, files = {}) =>
  buildApp({ "src/app/shop/index.ts": agentFile(`tools: { ${scope} }`), "src/tools/pay.ts": toolFile(), ...files })
const savedRules = ({ root }) => JSON.parse(readFileSync(join(root, ".b4/permissions.json"), "utf8"))
const hasSavedRules = ({ root }) => existsSync(join(root, ".b4/permissions.json"))
const pay = (...amounts: number[]) => amounts.map((n) => ["pay", { n }] as const)

describe("approve", () => {
  test("Once runs the call, and the next call asks again", async () => {
    const app = await shop('approve: ["pay"]')
    const thread = await app.thread()
    expect((await thread.say(pay(1), pay(2))).asked).toEqual([
      {
        interruptId: expect.stringMatching(/^perm-\d+-\w+$/),
        type: "permission-request",
        kind: "tool",
        toolCallId: "pay-1-0",
        detail: { toolName: "pay", argsPreview: '{"n":1}', suggestedPattern: "pay" },
      },
    ])
    expect(app.ran).toEqual([])
    expect((await thread.resume("once")).asked).toMatchObject([{ toolCallId: "pay-2-0" }])
    expect(app.ran).toEqual([{ n: 1 }])
    expect(hasSavedRules(app)).toBe(false)
  })

  test("Always covers the tool whatever its arguments, in a new process too", async () => {
    const app = await shop('approve: ["pay"]')
    const thread = await app.thread()
    await thread.say(pay(1), pay(2))
    expect((await thread.resume("always")).results).toEqual(["ok", "ok"])
    expect(savedRules(app)).toEqual({ version: 1, allow: { tool: ["pay"] }, deny: {} })

    writeFileSync(
      join(app.root, "restart.ts"),
      `import { graph } from "./.b4/build/shop.js"
      const { messages } = await graph.invoke({ messages: [${JSON.stringify(script(pay(3)))}] })
      console.log(messages.at(-1).text)`,
    )
    const args = ["--import", "tsx", join(app.root, "restart.ts")]
    expect((await promisify(execFile)(process.execPath, args, { cwd: repository })).stdout).toBe("ok\n")
  })

  test("Deny, a cancellation and any unknown answer give the model a reason, not an error", async () => {
    const app = await shop('approve: ["pay"]')
    const cancel = ({ interruptId }) => [{ interruptId, status: "cancelled", payload: "once" }]
    const forged = () => ({ question: "", decision: "once" })
    for (const reply of [() => "deny", () => "yes", () => true, () => ({}), forged, cancel]) {
      const thread = await app.thread()
      const { asked } = await thread.say(pay(1))
      const { toolMessages, last } = await thread.resume(reply(asked[0]))
      expect(toolMessages).toMatchObject([{ content: DENIED, status: "success" }])
      expect(last).toMatchObject({ type: "ai", content: DENIED })
    }
    expect(app.ran).toEqual([])
  })

  test("allowAlways: false ignores allow rules and saves nothing", async () => {
    const app = await shop('approve: [{ tool: "pay", allowAlways: false }]', {
      "b4.config.ts": configFile('permissions: { allow: { tool: ["pay"] } }'),
    })
    const thread = await app.thread()
    expect((await thread.say(pay(1), pay(2))).asked).toMatchObject([{ allowAlways: false }])
    expect((await thread.resume("always")).asked).toHaveLength(1)
    expect(app.ran).toEqual([{ n: 1 }])
    expect(hasSavedRules(app)).toBe(false)
  })

  test("a capability tool can be named", async () => {
    const thread = await (await shop('approve: ["writeTodos"]', { "src/app/shop/plan.md": "" })).thread()
    const { asked } = await thread.say([["writeTodos", { todos: [] }]])
    expect(asked).toMatchObject([{ detail: { toolName: "writeTodos" } }])
  })

  test("a tool's own interrupt gets its own answer after an Always", async () => {
    const asksName = toolFile('return interrupt("Name?")', 'import { interrupt } from "@langchain/langgraph"')
    const thread = await (await shop('approve: ["pay"]', { "src/tools/pay.ts": asksName })).thread()
    await thread.say(pay(1))
    expect((await thread.resume("always")).asked).toEqual(["Name?"])
    expect((await thread.resume("Shop")).results).toEqual(["Shop"])
  })

  test("a run that cannot be resumed denies", async () => {
    const app = await shop('approve: ["pay"]')
    const { graph } = await app.load(".b4/build/shop.ts")
    expect((await new Thread(graph, "t").say(pay(1))).results).toEqual([DENIED])
    expect(app.ran).toEqual([])
  })

  test("a new message drops a pending approval, and the model is told", async () => {
    const app = await shop('approve: ["pay"]')
    const thread = await app.thread()
    const { asked: stale } = await thread.say(pay(1))
    await thread.say(pay(2))
    expect(app.requests[1].messages.slice(-2)).toMatchObject([
      { tool_call_id: "pay-1-0", content: "The run stopped before this call had a result." },
      { type: "human" },
    ])
    await expect(thread.resume([answer(stale[0], "once")])).rejects.toThrow("No pending interrupt has the id")
    expect(app.ran).toEqual([])
  })
})

describe("two approvals pending at once", () => {
  async function pending() {
    const app = await shop('approve: ["pay"]', { "src/tools/look.ts": toolFile() })
    const thread = await app.thread()
    const { asked, interrupts } = await thread.say([...pay(1, 2), ["look"]])
    expect(asked.map(({ toolCallId }) => toolCallId)).toEqual(["pay-1-0", "pay-1-1"])
    return { app, thread, asked, interrupts }
  }

  test("each answer goes to the call that it names, and a finished sibling does not run again", async () => {
    const { app, thread, asked } = await pending()
    const { results } = await thread.resume([answer(asked[1], "once"), answer(asked[0], "deny")])
    expect(results).toEqual([DENIED, "ok", "ok"])
    expect(app.ran).toEqual([{}, { n: 2 }])
  })

  test("an answer that names neither, or one twice, answers nothing", async () => {
    const { app, thread, asked, interrupts } = await pending()
    await expect(thread.resume("once")).rejects.toThrow("2 interrupts are pending")
    await expect(thread.resume([answer(asked[0], "deny"), answer(asked[0], "once")])).rejects.toThrow("answered twice")
    expect(app.ran).toEqual([{}])
    const { results } = await thread.resume({ [interrupts[0].id]: "once", [interrupts[1].id]: "deny" })
    expect(results).toEqual(["ok", DENIED, "ok"])
  })

  test("Always for one leaves the other pending under its id, and its Deny holds", async () => {
    const { app, thread, asked } = await pending()
    expect((await thread.resume([answer(asked[0], "always")])).asked).toEqual([asked[1]])
    expect((await thread.resume("deny")).results).toEqual(["ok", DENIED, "ok"])
    expect(app.ran).toEqual([{}, { n: 1 }])
  })
})

describe("modes and stores", () => {
  const allowed = JSON.stringify({ version: 1, allow: { tool: ["pay"] } })

  test.each([
    ['mode: "non-interactive"', DENIED],
    ['mode: "non-interactive", allow: { tool: ["pay"] }', "ok"],
    ['mode: "bypass", deny: { tool: ["pay"] }', "ok"],
    ['deny: { tool: ["pay"] }', DENIED],
    ['deny: { tool: ["pa"] }', "ok"],
  ])("with %s and an Always on file, nobody is asked", async (permissions, result) => {
    const app = await shop('approve: ["pay"]', {
      "b4.config.ts": configFile(`permissions: { ${permissions} }`),
      ".b4/permissions.json": allowed,
    })
    expect((await (await app.thread()).say(pay(1))).results).toEqual([result])
  })

  test("the environment overrides the mode", async () => {
    vi.stubEnv("B4_PERMISSIONS_MODE", "non-interactive")
    onTestFinished(() => void vi.unstubAllEnvs())
    const app = await shop('approve: ["pay"]', { "b4.config.ts": configFile('permissions: { mode: "bypass" }') })
    expect((await (await app.thread()).say(pay(1))).results).toEqual([DENIED])
  })

  test("a store from the config replaces the file", async () => {
    const store = "{ load: async () => ({ allow }), addAllow: async (key, pattern) => { allow[key] = [pattern] } }"
    const app = await shop('approve: ["pay"]', {
      "b4.config.ts": `${configFile(`permissions: { store: ${store} }`)}\nexport const allow = {}`,
    })
    const thread = await app.thread()
    await thread.say(pay(1), pay(2))
    expect((await thread.resume("always")).results).toHaveLength(2)
    expect((await app.load("b4.config.ts")).allow).toEqual({ tool: ["pay"] })
    expect(hasSavedRules(app)).toBe(false)
  })

  test("a malformed file stops the entry from loading", async () => {
    const app = await shop('approve: ["pay"]', { ".b4/permissions.json": "{" })
    await expect(app.graph()).rejects.toThrow(".b4/permissions.json cannot be used")
  })
})

describe("constrain", () => {
  const byAmount = `constrain: { pay: async ({ n }) => {
    if (n === 4) throw new Error("secret")
    return [true, "Too much.", { approve: true }, false][n]
  } }`

  test("true runs, a string denies, and a throw or another value denies without saying why", async () => {
    const warn = captureWarnings()
    const app = await shop(byAmount)
    const { results } = await (await app.thread()).say(pay(0, 1, 3, 4))
    expect(results).toEqual(["ok", "Too much.", DENIED, DENIED])
    expect(results.join()).not.toContain("secret")
    expect(warn.mock.calls.join()).toContain("secret")
    expect(app.ran).toEqual([{ n: 0 }])
  })

  test("it wins over approve, asks by { approve: true }, and still runs after an Always", async () => {
    const app = await shop(`approve: ["pay"], ${byAmount}`)
    const thread = await app.thread()
    expect((await thread.say(pay(0), pay(2), pay(1, 2))).asked).toMatchObject([{ toolCallId: "pay-2-0" }])
    expect((await thread.resume("always")).results).toEqual(["ok", "ok", "Too much.", "ok"])
  })

  test("it runs in bypass mode", async () => {
    const app = await shop(byAmount, { "b4.config.ts": configFile('permissions: { mode: "bypass" }') })
    expect((await (await app.thread()).say(pay(1, 2))).results).toEqual(["Too much.", "ok"])
  })

  test("its context is read-only, and names the tool, the route, the thread and the params", async () => {
    const describeContext = "JSON.stringify({ ...ctx, signal: ctx.signal.aborted, frozen: Object.isFrozen(ctx) })"
    const app = await shop("", {
      "src/app/[tenant]/[...rest]/index.ts": agentFile(`tools: { constrain: { pay: (_, ctx) => ${describeContext} } }`),
    })
    const params = { tenant: "acme", rest: ["a", "b"] }
    const { results } = await (await app.thread("tenant-...rest", { input: params })).say(pay(1))
    const routeId = "/[tenant]/[...rest]"
    expect(JSON.parse(results[0])).toEqual({
      toolName: "pay",
      routeId,
      threadId: "t1",
      params,
      signal: false,
      frozen: true,
    })
  })
})
