// Runs the support agent on LangGraph. Only the model is scripted, so no API key is needed.

import { AIMessage } from "@langchain/core/messages"
import { fakeModel } from "@langchain/core/testing"
import { Command, MemorySaver } from "@langchain/langgraph"
import { createGraph } from "toolc/langgraph"
import support from "./.b4/build/modules/support.js"
import { routes } from "./.b4/build/routes.js"

const orderId = "A-1001"
const agent = fakeModel()
  .respondWithTools([{ name: "lookupOrder", args: { orderId } }])
  .respondWithTools([{ name: "task", args: { subagent: "researcher", input: "Do we refund damaged books?" } }])
  .respondWithTools([{ name: "refund", args: { orderId, cents: "$64.00", reason: "damaged" } }])
  .respondWithTools([{ name: "refund", args: { orderId, cents: 6400, reason: "damaged" } }])
  .respond(new AIMessage("Sorry about the atlas. I have refunded $64.00."))
const researcher = fakeModel()
  .respondWithTools([{ name: "searchPolicies", args: { query: "damaged" } }])
  .respond(new AIMessage("Yes, in full."))

const graph = await createGraph(support, {
  routes,
  model: (route) => (route.pathname === "/support" ? agent : researcher),
  checkpointer: new MemorySaver(),
})

async function run(input: unknown): Promise<void> {
  const events = graph.streamEvents(input, { version: "v2", configurable: { thread_id: "demo" } })
  for await (const { event, name, data } of events) {
    const { status, label } = data as { status?: string; label?: string }
    if (name === "b4.step" && status === "completed") console.log(`step:     ${label}`)
    if (event === "on_tool_end" && data.output.status === "error") console.log(`refused:  ${data.output.text}`)
  }
}

const question = `My atlas, order ${orderId}, arrived torn.`
console.log(`customer: ${question}`)
await run({ messages: [question] })

const thread = { configurable: { thread_id: "demo" } }
const paused = await graph.getState(thread)
console.log(`approval: ${paused.tasks[0]?.interrupts[0]?.value.step.label}? Once.`)
await run(new Command({ resume: "once" }))

const finished = await graph.getState(thread)
console.log(`agent:    ${finished.values.messages.at(-1).text}`)
