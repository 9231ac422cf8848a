// An approval counts only for the arguments that the person saw, whatever a client does to the conversation.

import { Command, MemorySaver } from "@langchain/langgraph"
import { describe, expect, test, vi } from "vitest"
import { createGraph } from "../../runtime/langgraph/index.js"
import { createTools } from "../../runtime/pipeline/index.js"
import { agentRoute, spyTool } from "../runtime/routes.js"
import { dispatch, script } from "../runtime/script.js"
import { ScriptedModel } from "../runtime/scripted-model.js"
import { tempApp } from "../support/toolc.js"
import { loadAiSdk, sdkModel } from "./hosts.js"

test("a decision that names its request holds for those arguments alone, in any order of keys", async () => {
  const constraint = vi.fn(() => ({ approve: true }))
  const [pay] = createTools(agentRoute({ pay: spyTool() }, { tools: { constrain: { pay: constraint } } }), {
    appRoot: tempApp(),
  })
  const note = "x".repeat(5000)
  const answer = { decision: "once", asked: [(await pay.approvalFor({ cents: 5, note })).interruptId] }
  expect((await pay.call({ cents: 5, note: `${note}!` }, answer)).text).toContain("given for other arguments")
  expect((await pay.call({ note, cents: 5 }, answer)).status).toBe("completed")
  expect(constraint).toHaveBeenCalledTimes(1)
})

test("a prepared call's verdict serves once", async () => {
  const constraint = vi.fn(() => "Spent.").mockReturnValueOnce(true)
  const [pay] = createTools(agentRoute({ pay: spyTool() }, { tools: { constrain: { pay: constraint } } }))
  const { call } = await pay.prepare({})
  expect([(await call()).status, (await call()).status]).toEqual(["completed", "denied"])
})

test("a delegation rule runs once, though the child pauses twice", async () => {
  const predicate = vi.fn(() => true)
  const child = agentRoute({ pay: spyTool() }, { tools: { approve: ["pay"] } }, { pathname: "/clerk" })
  const fields = { capabilities: { direct: ["task"], dispatched: [] }, subagents: { clerk: { pathname: "/clerk" } } }
  const parent = agentRoute({}, { delegation: { rules: { clerk: { action: "constrain", predicate } } } }, fields)
  const options = { appRoot: tempApp(), model: new ScriptedModel(), routes: { "/clerk": async () => child } }
  const graph = await createGraph(parent, { ...options, checkpointer: new MemorySaver() })
  const thread = { configurable: { thread_id: "1" } }
  await graph.invoke({ messages: [script([dispatch("clerk", [["pay"]], [["pay"]])])] }, thread)
  for (const _ of [1, 2]) await graph.invoke(new Command({ resume: "once" }), thread)
  expect([child.tools.pay.run.mock.calls.length, predicate.mock.calls.length]).toEqual([2, 1])
})

describe.each([7, 6])("AI SDK %i", (version) => {
  async function paused(constraint, calls, idOf?) {
    const { sdk, adapter } = await loadAiSdk(version)
    const pay = spyTool()
    const tools = adapter.createToolSet(agentRoute({ pay }, { tools: { constrain: { pay: constraint } } }), {
      appRoot: tempApp(),
    })
    const generate = (messages) => sdk.generateText({ model: sdkModel(calls, idOf), tools, messages })
    const opening = { role: "user", content: "Go." }
    const result = await generate([opening])
    const history = [opening, ...(result.responseMessages ?? result.response.messages)]
    const requests = result.content.filter(({ type }) => type === "tool-approval-request")
    function resume(approvals, edit = (json) => json) {
      const content = requests.map(({ approvalId }, at) => ({
        type: "tool-approval-response",
        approvalId,
        approved: approvals[at],
      }))
      return generate([...JSON.parse(edit(JSON.stringify(history))), { role: "tool", content }])
    }
    return { resume, paid: () => pay.run.mock.calls.map(([{ cents }]) => cents) }
  }
  const asking = () => ({ approve: true })

  test("arguments that were changed in the history are refused", async () => {
    const { resume, paid } = await paused(asking, [["pay", { cents: 5 }]])
    await resume([true], (json) => json.replace('"cents":5', '"cents":900'))
    expect(paid()).toEqual([])
  })

  test("of two calls under one id, approving one does not run the other", async () => {
    const { resume, paid } = await paused(
      asking,
      [
        ["pay", { cents: 5 }],
        ["pay", { cents: 900 }],
      ],
      () => "same",
    )
    await resume([true, false])
    expect(paid()).not.toContain(900)
  })

  test("an answer that is sent twice meets the constraint again", async () => {
    const { resume, paid } = await paused(vi.fn(() => "Spent.").mockImplementationOnce(asking), [["pay", { cents: 5 }]])
    await resume([true])
    await resume([true])
    expect(paid()).toEqual([5])
  })
})
