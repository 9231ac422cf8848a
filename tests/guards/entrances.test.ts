// The middleware stands before every way into a graph.

import { RunnableLambda } from "@langchain/core/runnables"
import { MessagesAnnotation, StateGraph } from "@langchain/langgraph"
import { describe, expect, test, vi } from "vitest"
import { allow, reject } from "../../runtime/index.js"
import { createGraph } from "../../runtime/langgraph/index.js"
import { agentRoute, spyTool } from "../runtime/routes.js"
import { script } from "../runtime/script.js"
import { ScriptedModel } from "../runtime/scripted-model.js"

const input = () => ({ messages: [script([["who"]])] })
const same = (value) => value
const around = (node) => new StateGraph(MessagesAnnotation).addNode("only", node).addEdge("__start__", "only").compile()

async function drain(stream) {
  for await (const _ of await stream);
}

const WAYS = {
  invoke: (graph) => graph.invoke(input()),
  batch: (graph) => graph.batch([input()]),
  stream: (graph) => drain(graph.stream(input())),
  "streamEvents v2": (graph) => drain(graph.streamEvents(input(), { version: "v2" })),
  "streamEvents v3": async (graph) => (await graph.streamEvents(input(), { version: "v3" })).output,
  streamLog: (graph) => drain(graph.streamLog(input())),
  "the start of a streamed chain": (graph) => drain(graph.pipe(same).stream(input())),
  "the end of a streamed chain": (graph) => drain(RunnableLambda.from(same).pipe(graph).stream(input())),
  "a copy with other settings": (graph) =>
    drain(
      graph
        .withConfig({ tags: ["a"] })
        .pipe(same)
        .stream(input()),
    ),
  "a copy with fallbacks": (graph) => drain(graph.withFallbacks([]).stream(input())),
  "a node of another graph": (graph) => drain(around(graph).stream(input())),
}

describe.each(Object.entries(WAYS))("through %s", (_, enter) => {
  test("a rejected caller reaches no model", async () => {
    const model = new ScriptedModel()
    const graph = await createGraph(agentRoute({}), { model, middleware: () => reject(401) })
    await expect(enter(graph)).rejects.toThrow("status 401")
    expect(model.requests).toEqual([])
  })

  test("the middleware runs once, and the tool gets its context", async () => {
    const [who, middleware] = [spyTool((_input, ctx) => ctx.middleware), vi.fn(() => allow({ user: "ann" }))]
    await enter(await createGraph(agentRoute({ who }), { model: new ScriptedModel(), middleware }))
    expect(who.run).toHaveReturnedWith({ user: "ann" })
    expect(middleware).toHaveBeenCalledTimes(1)
  })
})

test("a route's own graph is guarded too", async () => {
  const node = vi.fn(same)
  const route = agentRoute({}, {}, { kind: "graph", entry: { graph: around(node) } })
  const graph = await createGraph(route, { middleware: () => reject(401) })
  await expect(WAYS["the start of a streamed chain"](graph)).rejects.toThrow("status 401")
  expect(node).not.toHaveBeenCalled()
})

test("a graph that is compiled again from the builder calls no model", async () => {
  const model = new ScriptedModel()
  const graph = await createGraph(agentRoute({}), { model, middleware: () => reject(401) })
  await expect(graph.builder.compile().invoke(input())).rejects.toThrow("did not start at the graph")
  expect(model.requests).toEqual([])
})

test("a LangGraph with another way in is refused at load", async () => {
  const compiled = around(same)
  class Changed extends compiled.constructor {
    async *transform() {}
  }
  const route = agentRoute({}, {}, { kind: "graph", entry: { graph: new Changed(compiled) } })
  await expect(createGraph(route, { middleware: allow })).rejects.toThrow(/cannot guard this version.*transform/)
})
