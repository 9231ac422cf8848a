import { expect, test, vi } from "vitest"
import { agentFile, answer, buildApp, toolFile } from "./app.js"
import { captureWarnings } from "./routes.js"
import { dispatch } from "./script.js"

const CHILD = "src/app/shop/subagents/clerk"

const family = (parent = "", child = "", files = {}) =>
  buildApp({
    "src/app/shop/index.ts": agentFile(parent),
    [`${CHILD}/index.ts`]: agentFile(child),
    "src/tools/pay.ts": toolFile(),
    ...files,
  })

test("a child has shared and own tools, capability tools only by allow, and none of its parent's", async () => {
  const app = await family("", 'tools: { allow: ["writeFile"], deny: ["deploy"] }', {
    "workspace/.keep": "",
    "src/tools/deploy.ts": toolFile(),
    "src/app/shop/tools/parents.ts": toolFile(),
    [`${CHILD}/tools/own.ts`]: toolFile('return "from the child"'),
    [`${CHILD}/plan.md`]: "",
  })
  const { results, state } = await (await app.thread()).say([dispatch("clerk", [["parents"]], [["own"]])], "Done.")
  expect(app.requests[0].toolNames).not.toContain("own")
  expect(app.requests[1].toolNames).toEqual(["own", "pay", "writeFile"])
  expect(app.requests[1].messages).toHaveLength(2)
  expect(results).toEqual(["from the child"])
  expect(state.messages).toHaveLength(4)
  expect(app.ran).toHaveLength(1)

  await (await app.thread("shop-subagents-clerk")).say("Called directly.")
  expect(app.requests.at(-1).toolNames).toEqual(expect.arrayContaining(["runBash", "writeTodos"]))
})

test("a nested child gets task too, down to the depth limit", async () => {
  const folders = [2, 3, 4].map((depth) => `src/app/shop${"/subagents/clerk".repeat(depth)}`)
  const app = await family("", "", Object.fromEntries(folders.map((folder) => [`${folder}/index.ts`, agentFile()])))
  const nested = (depth: number) => (depth === 0 ? "Deep." : [dispatch("clerk", nested(depth - 1))])
  expect((await (await app.thread()).say(nested(3))).results).toEqual(["Deep."])
  expect((await (await app.thread()).say(nested(4))).results[0]).toMatch(/^\[B4_E5003\].*at most 3 deep/)
})

test("an unknown child and one that fails to load are reported to the model", async () => {
  const app = await family("", "", { [`${CHILD}/tools/broken.ts`]: toolFile("", 'throw new Error("no database")') })
  const { results } = await (await app.thread()).say([dispatch("nobody"), dispatch("clerk")])
  expect(results).toEqual([
    expect.stringMatching(/^\[B4_E5003\].*Use one of: clerk/),
    expect.stringMatching(/^\[B4_E5003\].*no database$/),
  ])
})

test("a child's returnDirect result is its answer, and does not end the parent's run", async () => {
  const app = await family("", "", {
    [`${CHILD}/tools/show.ts`]: toolFile("return 7", "export const returnDirect = true"),
  })
  const { results, last } = await (await app.thread()).say([dispatch("clerk", [["show"]], "More.")], "Done.")
  expect([results, last.text]).toEqual([["7"], "Done."])
})

test("the middleware's context, the thread and cancellation reach the child", async () => {
  const app = await family("", "", {
    "src/middleware.ts": 'import { allow } from "toolc"\nexport default () => allow({ user: "clerk" })',
    "src/tools/wait.ts": toolFile(`ran.push(ctx.middleware, ctx.threadId)
      await new Promise((done) => (ctx.signal.onabort = done)); ran.push("aborted")`),
  })
  const controller = new AbortController()
  const run = (await app.thread("shop", { signal: controller.signal })).say([dispatch("clerk", [["wait"]])])
  await vi.waitUntil(() => app.ran.length > 0, 60_000)
  controller.abort()
  await expect(run).rejects.toThrow(/abort/i)
  expect(app.ran).toEqual([{}, { user: "clerk" }, "t1", "aborted"])
  expect(app.requests).toHaveLength(2)
})

test("a child's approvals reach the caller, are answered one by one, and repeat none of its work", async () => {
  const app = await family("", 'tools: { approve: ["pay"] }', { "src/tools/look.ts": toolFile() })
  const thread = await app.thread()
  const pay = (n: number) => ["pay", { n }] as const
  const { asked } = await thread.say([dispatch("clerk", [["look"]], [pay(1), pay(2)], [pay(3)], "Paid.")])
  expect(asked.map(({ detail }) => detail.argsPreview)).toEqual(['{"n":1}', '{"n":2}'])
  await expect(thread.resume("once")).rejects.toThrow("2 interrupts are pending")
  expect((await thread.resume([answer(asked[1], "once")])).asked).toEqual([asked[0]])
  expect((await thread.resume("deny")).asked).toMatchObject([{ toolCallId: "pay-3-0" }])
  expect((await thread.resume("once")).results).toEqual(["Paid."])
  expect(app.ran).toEqual([{}, { n: 2 }, { n: 3 }])
})

test("two dispatches that ask the same question are answered apart", async () => {
  const app = await family("", 'tools: { approve: ["pay"] }')
  const thread = await app.thread()
  const { asked } = await thread.say([dispatch("clerk", [["pay"]]), dispatch("clerk", [["pay"]])])
  expect((await thread.resume([answer(asked[1], "once")])).asked).toEqual([asked[0]])
  expect((await thread.resume("deny")).results.sort()).toEqual([expect.stringMatching(/^\[B4_E3001\]/), "ok"])
  expect(app.ran).toHaveLength(1)
})

test("delegation by approval asks about the dispatch, and then about the child's call", async () => {
  const app = await family('delegation: { default: "approve" }', 'tools: { approve: ["pay"] }')
  const refused = await app.thread()
  expect((await refused.say([dispatch("clerk", "Hello.")])).asked).toMatchObject([
    {
      kind: "subagent",
      callId: "task-1-0",
      threadId: "t1",
      detail: {
        parentRouteId: "/shop",
        subagentName: "clerk",
        subagentRouteId: "/shop/subagents/clerk",
        inputPreview: '["Hello."]',
        suggestedPattern: '["/shop","clerk"]',
      },
    },
  ])
  expect((await refused.resume("deny")).results[0]).toMatch(/^\[B4_E3002\]/)

  for (const decision of ["once", "always"]) {
    const thread = await app.thread()
    await thread.say([dispatch("clerk", [["pay"]])])
    expect((await thread.resume(decision)).asked).toMatchObject([{ kind: "tool" }])
    expect((await thread.resume("once")).results).toEqual(["ok"])
  }
  expect((await (await app.thread()).say([dispatch("clerk", "Hello.")])).results).toEqual(["Hello."])
})

test("with every child denied there is no task", async () => {
  const app = await family('delegation: { default: "deny" }')
  await (await app.thread()).say("Hello.")
  expect(app.requests[0].toolNames).toEqual(["pay"])
})

test("a rule for an alias wins over the default, and its predicate judges the input", async () => {
  captureWarnings()
  const predicate = `({ input }, { subagentRouteId }) =>
    ({ '["yes"]': true, '["no"]': "Not " + subagentRouteId, '["ask"]': { approve: true, reason: "Costly." } })[input]`
  const app = await buildApp({
    "src/app/billing/index.ts": agentFile('description: "Knows invoices."'),
    [`${CHILD}/index.ts`]: agentFile(),
    "src/app/shop/index.ts": `import billing from "../billing/index.js"
      ${agentFile(`subagents: { money: billing },
        delegation: { default: "deny", rules: { money: { action: "constrain", predicate: ${predicate} } } }`)}`,
  })
  const thread = await app.thread()
  const calls = [...["yes", "no", "other"].map((text) => dispatch("money", text)), dispatch("clerk", "yes")]
  const { results, asked } = await thread.say(calls, [dispatch("money", "ask")])
  expect(results).toEqual([
    "yes",
    expect.stringMatching(/^\[B4_E3002\].*Not \/billing$/),
    expect.stringMatching(/^\[B4_E3002\].*check failed/),
    expect.stringMatching(/^\[B4_E(3002|5003)\]/),
  ])
  expect(asked).toMatchObject([{ detail: { reason: "Costly." } }])
  const [task] = app.requests[0].tools
  expect(task.schema.properties.subagent.enum).toEqual(["money"])
  expect(task.description).toContain("- money: Knows invoices.")
})

test("a parent's only leaves a child its tools, and the parent's patterns gate the child's own", async () => {
  const parent = 'tools: { only: ["pay"], approve: ["pay*"] }'
  const app = await family(parent, 'tools: { only: ["pay*", "*", "readFile"], deny: ["dep*"] }', {
    "workspace/.keep": "",
    "src/tools/deploy.ts": toolFile("", 'throw new Error("withheld, and so never loaded")'),
    "src/tools/look.ts": toolFile(),
    [`${CHILD}/tools/payOut.ts`]: toolFile(),
  })
  const thread = await app.thread()
  await thread.say([dispatch("clerk", [["payOut"]])], "Done.")
  expect(app.requests.map(({ toolNames }) => toolNames)).toEqual([
    ["pay", "task"],
    ["look", "pay", "payOut", "readFile"],
  ])
  expect(app.ran).toHaveLength(0)
  await thread.resume("once")
  expect(app.ran).toHaveLength(1)
})

test("an agent needs a model only from its descriptor or the config, and no system prompt", async () => {
  const bare = { "src/app/shop/index.ts": 'import { agent } from "toolc"\nexport default agent({})' }
  const app = await buildApp(bare)
  expect((await (await app.thread()).say("Hello.")).state.messages.at(-1).text).toBe("Hello.")
  const without = await buildApp({ ...bare, "b4.config.ts": "export default {}" })
  await expect(without.graph()).rejects.toThrow("/shop has no model")
})
