// The middleware's `after` hook.

import { FakeStreamingChatModel } from "@langchain/core/utils/testing"
import { MemorySaver } from "@langchain/langgraph"
import { describe, expect, test, vi } from "vitest"
import { allow, reject } from "../../runtime/index.js"
import { createGraph } from "../../runtime/langgraph/index.js"
import { agentRoute, captureWarnings, spyTool } from "./routes.js"
import { script } from "./script.js"
import { ScriptedModel } from "./scripted-model.js"

const thread = { configurable: { thread_id: "1" } }
const graphWith = (after, model = new ScriptedModel(), tools = {}) =>
  createGraph(agentRoute(tools), {
    model,
    checkpointer: new MemorySaver(),
    middleware: { handle: () => allow({ user: "ann" }), after },
  })

test("it gets B4's fields", async () => {
  const after = vi.fn()
  const opening = [
    { role: "user", content: "Hi.", id: "m1" },
    { role: "assistant", content: "Hello.", id: "m2" },
  ]
  const last = { role: "user", content: script([["look"]], "Done."), id: "m3" }
  await (await graphWith(after, undefined, { look: spyTool() })).invoke({ messages: [...opening, last] }, thread)
  const names = { assistantId: "/shop#agent", routeId: "/shop", runId: expect.any(String), threadId: "1" }
  expect(after.mock.calls).toEqual([
    [{ ...names, context: { user: "ann" }, messages: [...opening, last], finalMessage: "Done." }],
  ])
})

describe.each([
  [
    "every stream mode",
    (graph, input) => graph.stream(input, { ...thread, streamMode: ["values", "updates", "messages", "debug"] }),
  ],
  ["streamEvents v2", (graph, input) => graph.streamEvents(input, { ...thread, version: "v2" })],
  ["streamEvents v3", (graph, input) => graph.streamEvents(input, { ...thread, version: "v3" })],
])("in %s and in the checkpoints", (_, streamOf) => {
  async function allThatIsSeen(after) {
    const model = new FakeStreamingChatModel({ sleep: 0, chunks: [{ content: "It is " }, { content: "secret." }] })
    const graph = await graphWith(after, model)
    const seen = []
    try {
      for await (const event of await streamOf(graph, { messages: ["Hi."] })) seen.push(event)
    } catch (error) {
      seen.push(error.message)
    }
    for await (const saved of graph.checkpointer.list({})) seen.push(saved)
    return JSON.stringify(seen)
  }

  test("a reply that is kept is there", async () => {
    expect(await allThatIsSeen(() => {})).toContain("It is secret.")
  })

  test("a reply that is replaced or rejected is nowhere", async () => {
    const replaced = await allThatIsSeen(({ finalMessage }) => ({
      finalMessage: finalMessage.replace("secret", "hidden"),
    }))
    const rejected = await allThatIsSeen(() => reject(422))
    expect([replaced, rejected]).toEqual([
      expect.stringContaining("It is hidden."),
      expect.stringContaining("status 422"),
    ])
    expect(replaced + rejected).not.toContain("secret")
  })
})

test("a reply that is replaced by nothing is not sent to the model again", async () => {
  const model = new ScriptedModel()
  const graph = await graphWith(() => ({ finalMessage: "" }), model)
  for (const _ of [1, 2]) await graph.invoke({ messages: [script("Hello.")] }, thread)
  expect(model.requests[1].messages.map(({ type }) => type)).toEqual(["system", "human", "human"])
})

test("it can add a reply to a run that a tool ended", async () => {
  const graph = await graphWith(() => ({ finalMessage: "Sent." }), undefined, {
    send: spyTool(undefined, { returnDirect: true }),
  })
  expect((await graph.invoke({ messages: [script([["send"]])] }, thread)).messages.at(-1)).toMatchObject({
    type: "ai",
    text: "Sent.",
  })
})

test("a replacement that is no string fails the run", async () => {
  const graph = await graphWith(() => ({ finalMessage: undefined }))
  await expect(graph.invoke({ messages: [script("Hello.")] }, thread)).rejects.toHaveProperty(
    "cause.message",
    expect.stringContaining("must be a string"),
  )
})

test("a route whose replies it cannot see is logged", async () => {
  const warn = captureWarnings()
  const route = agentRoute({}, {}, { kind: "workflow", entry: { workflow: () => "Hi." } })
  await createGraph(route, { middleware: { handle: allow, after() {} } })
  expect(warn).toHaveBeenCalledWith(expect.stringContaining("after does not see its replies"))
})
