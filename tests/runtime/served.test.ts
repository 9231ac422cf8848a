// The example app as a user deploys it: built, served by `langgraph dev`, and driven by real clients.

import { randomUUID } from "node:crypto"
import { rmSync } from "node:fs"
import { LangGraphAgent } from "@ag-ui/langgraph"
import { Client } from "@langchain/langgraph-sdk"
import { afterAll, beforeAll, describe, expect, test } from "vitest"
import { copyOfTestdata, writeFiles } from "../support/files.js"
import { answer, build, install } from "./app.js"
import { startDevServer } from "./dev-server.js"
import { startOpenAi } from "./openai-server.js"
import { dispatch, script, type Turn } from "./script.js"

const SUPPORT = "/support#agent"
const parts = [
  { type: "text", text: "The cover." },
  { type: "image", source: { type: "data", value: "AAAA", mimeType: "image/png" } },
]
const additions = {
  "src/app/support/tools/showCover.ts": `export default async () => ${JSON.stringify(parts)}`,
  "src/app/support/tools/finish.ts": `export const returnDirect = true
    export default async (_input: {}, ctx) => ({ ...ctx.middleware, caller: ctx.principal.identity })`,
  "src/auth.ts": `export default {
    authenticate: ({ headers }) => (headers.authorization === "Bearer open" ? { id: "u1" } : null),
  }`,
  "src/middleware.ts": `import { allow, defineMiddleware, reject } from "toolc"
    export default defineMiddleware(({ headers }) => headers["x-user"] === "banned" ? reject(403) : allow({ user: headers["x-user"] }))`,
}
const refund = (cents: number) => ["refund", { orderId: "A-1001", cents, reason: "damaged" }] as const

let root: string
let openAi: Awaited<ReturnType<typeof startOpenAi>>
let server: Awaited<ReturnType<typeof startDevServer>>

beforeAll(async () => {
  root = copyOfTestdata("example")
  writeFiles(root, additions)
  install(root)
  build(root)
  openAi = await startOpenAi()
  server = await startDevServer(root, openAi.env)
})

afterAll(async () => {
  await server?.stop()
  openAi?.close()
  rmSync(root, { recursive: true })
})

const clientFor = (user: string, authorization = "Bearer open") =>
  new Client({ apiUrl: server.url, apiKey: null, defaultHeaders: { "x-user": user, authorization } })

describe("LangGraph's client", () => {
  const saying = (...turns: Turn[]) => ({ input: { messages: [{ role: "user", content: script(...turns) }] } })

  test("runs to an approval, resumes it and gets the result", async () => {
    const client = clientFor("clerk")
    const { thread_id } = await client.threads.create()
    const { __interrupt__ } = await client.runs.wait(thread_id, SUPPORT, saying([refund(6400)]))
    const [{ value: request }] = __interrupt__
    expect(request).toMatchObject({ kind: "tool", step: { icon: "write", label: "Refund $64.00 for A-1001" } })
    const { messages } = await client.runs.wait(thread_id, SUPPORT, { command: { resume: [answer(request, "once")] } })
    expect(messages.slice(-2)).toMatchObject([{ type: "tool", content: '{"refundedCents":6400}' }, { type: "ai" }])
  })

  test("runs a workflow", async () => {
    const input = { orderId: "A-1002" }
    expect(await clientFor("clerk").runs.wait(null, "/order-status#workflow", { input })).toEqual({
      summary: "Pocket Birds is shipped.",
    })
  })

  test("its headers reach src/auth.ts and the middleware", async () => {
    const { messages } = await clientFor("clerk").runs.wait(null, SUPPORT, saying([["finish"]]))
    expect(messages.at(-1).content).toBe('{"user":"clerk","caller":"u1"}')
    await expect(clientFor("clerk", "Bearer shut").threads.create()).rejects.toThrow("401")
    await expect(clientFor("banned").runs.wait(null, SUPPORT, saying("Hello."))).rejects.toThrow("status 403")
  })
})

describe("AG-UI", () => {
  function chat(...turns: Turn[]) {
    const agent = new LangGraphAgent({
      client: clientFor("clerk"),
      deploymentUrl: server.url,
      graphId: SUPPORT,
      threadId: randomUUID(),
      emitInterruptOutcome: true,
      initialMessages: [{ id: randomUUID(), role: "user", content: script(...turns) }],
    })
    return async (input = {}) => {
      const events = []
      await agent.runAgent(input, { onEvent: ({ event }) => void events.push(event) })
      const ofType = (wanted: string) => events.filter(({ type }) => type === wanted)
      const steps = ofType("CUSTOM").flatMap(({ name, value }) => (name === "b4.step" ? [value] : []))
      return { events, ofType, steps, interrupts: events.at(-1).outcome?.interrupts }
    }
  }

  test("steps arrive as CUSTOM events, a subagent's too, and its text is not shown as the reply", async () => {
    const research = dispatch("researcher", [["searchPolicies", { query: "damaged" }]], "Refund in full.")
    const { steps, ofType } = await chat([research], [["lookupOrder", { orderId: "none" }]], [refund(0)], "Sorry.")()
    expect(steps.map(({ toolCallId, status, label }) => [toolCallId, status, label])).toEqual([
      ["task-1-0", "running", "Ask researcher"],
      ["searchPolicies-1-0", "running", "Searching policies for “damaged”"],
      ["searchPolicies-1-0", "completed", "Searched policies for “damaged”"],
      ["task-1-0", "completed", "Asked researcher"],
      ["lookupOrder-2-0", "running", "Looking up none"],
      ["lookupOrder-2-0", "failed", undefined],
      ["refund-3-0", "running", "Refund $0.00 for A-1001"],
      ["refund-3-0", "denied", undefined],
    ])
    expect(steps[2]).toMatchObject({ icon: "search", sources: [{ title: "Damaged books" }] })
    expect(ofType("TEXT_MESSAGE_CONTENT").map(({ delta }) => delta)).toEqual(["Sorry."])
  })

  test("of two approvals, one is granted and one cancelled", async () => {
    const run = chat([refund(3000), refund(4000)], "Done.")
    const { interrupts } = await run()
    expect(interrupts.map(({ toolCallId }) => toolCallId)).toEqual(["refund-1-0", "refund-1-1"])
    const resume = [
      { interruptId: interrupts[0].id, status: "cancelled" },
      { interruptId: interrupts[1].id, status: "resolved", payload: "once" },
    ]
    const results = (await run({ resume })).ofType("TOOL_CALL_RESULT")
    expect(Object.fromEntries(results.map(({ toolCallId, content }) => [toolCallId, content]))).toEqual({
      "refund-1-0": expect.stringMatching(/^\[B4_E3001\]/),
      "refund-1-1": '{"refundedCents":4000}',
    })
  })

  test("a lone cancelled approval denies", async () => {
    const run = chat([refund(3000)], "Done.")
    const { interrupts } = await run()
    const { steps } = await run({ resume: [{ interruptId: interrupts[0].id, status: "cancelled" }] })
    expect(steps.at(-1)).toEqual({ toolCallId: "refund-1-0", status: "denied", icon: "write" })
  })

  test("the client gets every part, and OpenAI only the text", async () => {
    const { ofType } = await chat([["showCover"]], "There.")()
    expect(JSON.parse(ofType("TOOL_CALL_RESULT")[0].content)).toEqual(parts)
    expect(openAi.requests.at(-1).messages.at(-1)).toMatchObject({ role: "tool", content: "The cover." })
    expect(ofType("CUSTOM").map(({ name }) => name)).toEqual(["content_parts_dropped"])
  })

  test("after a returnDirect result the run finishes, with no closing message", async () => {
    const { events } = await chat([["finish"]], "More.")()
    const told = events.map(({ type }) => type).filter((type) => /^(TEXT|TOOL|RUN)_/.test(type))
    expect(told.slice(-2)).toEqual(["TOOL_CALL_RESULT", "RUN_FINISHED"])
  })
})
