// Each host behind one interface: a model makes some calls side by side, and a person answers whatever is asked.

import { Command, MemorySaver } from "@langchain/langgraph"
import { InMemoryTransport } from "@modelcontextprotocol/server"
import { serveStdio } from "@modelcontextprotocol/server/stdio"
import { vi } from "vitest"
import { createGraph } from "../../runtime/langgraph/index.js"
import { createMcpServer } from "../../runtime/mcp/index.js"
import { createTools } from "../../runtime/pipeline/index.js"
import { connect, PROTOCOLS } from "../mcp/client.js"
import { type Call, script } from "../runtime/script.js"
import { ScriptedModel } from "../runtime/scripted-model.js"

export interface Scene {
  readonly route: object
  readonly options: { readonly appRoot: string; readonly config?: object }
  readonly calls: readonly Call[]
  /** Is given all that the person is shown. */
  approves(shown: string): boolean
  readonly signal?: AbortSignal
}

/** Gives what the model is told of each call. */
type Host = (scene: Scene) => Promise<string[]>

const shownOf = ({ step, detail }) => [step?.label, ...Object.values(detail)].join("\n")

const pipeline: Host = ({ route, options, calls, approves, signal }) => {
  const tools = createTools(route, options)
  const run = async ([name, args]) => {
    const { request, call } = await tools.find((tool) => tool.name === name).prepare(args, { signal })
    return (await call({ decision: request && (approves(shownOf(request)) ? "once" : "deny") })).text
  }
  return Promise.all(calls.map(run))
}

const langGraph: Host = async ({ route, options, calls, approves, signal }) => {
  const graph = await createGraph(route, { ...options, model: new ScriptedModel(), checkpointer: new MemorySaver() })
  const config = { configurable: { thread_id: "1" }, signal }
  let state = await graph.invoke({ messages: [script(calls)] }, config)
  while (state.__interrupt__) {
    const answers = state.__interrupt__.map(({ id, value }) => [id, approves(shownOf(value)) ? "once" : "deny"])
    state = await graph.invoke(new Command({ resume: Object.fromEntries(answers) }), config)
  }
  return state.messages.filter(({ type }) => type === "tool").map(({ text }) => text)
}

const mcp =
  (mode): Host =>
  async ({ route, options, calls, approves, signal }) => {
    // The transport would swallow an error at load.
    createMcpServer(route, options)
    const [near, far] = InMemoryTransport.createLinkedPair()
    serveStdio(() => createMcpServer(route, options), { transport: far })
    const answer = ({ message }) => (approves(message) ? { action: "accept", content: {} } : { action: "decline" })
    const { call } = await connect(near, { mode, answer })
    return Promise.all(calls.map(async ([name, args = {}]) => (await call(name, args, { signal })).content[0].text))
  }

export async function loadAiSdk(version: 6 | 7) {
  const sdk = await (version === 7 ? import("ai") : import("ai-6"))
  vi.resetModules()
  vi.doMock("ai", () => sdk)
  const adapter = await import("../../runtime/ai/index.js")
  vi.doUnmock("ai")
  return { sdk, adapter }
}

/** Makes `calls` in its first step, and keeps in `told` what it hears of them. */
export function sdkModel(calls, idOf = (index) => `c${index}`) {
  const told = new Map()
  function step({ prompt }) {
    const results = prompt
      .flatMap(({ role, content }) => (role === "tool" ? content : []))
      .filter((part) => part.output)
    for (const { toolCallId, output } of results) told.set(toolCallId, output.value ?? output.reason ?? output.type)
    const content = (results.length > 0 ? [] : calls).map(([toolName, args = {}], index) => ({
      type: "tool-call",
      toolCallId: idOf(index),
      toolName,
      input: JSON.stringify(args),
    }))
    const finishReason = { unified: content.length > 0 ? "tool-calls" : "stop" }
    return { content, finishReason, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] }
  }
  async function doStream(request) {
    const { content, ...ending } = step(request)
    return { stream: ReadableStream.from([...content, { type: "finish", ...ending }]) }
  }
  const identity = { specificationVersion: "v3", provider: "scripted", modelId: "scripted", supportedUrls: {} }
  return { ...identity, doGenerate: async (request) => step(request), doStream, told }
}

function aiSdk(version: 6 | 7, method: "generateText" | "streamText"): Host {
  let loaded: ReturnType<typeof loadAiSdk> | undefined
  return async ({ route, options, calls, approves, signal }) => {
    loaded ??= loadAiSdk(version)
    const { sdk, adapter } = await loaded
    const model = sdkModel(calls)
    const shown = new Map()
    const onApprovalRequest = (request) => void shown.set(request.toolCallId, shownOf(request))
    const messages = [{ role: "user", content: "Go." }]
    for (;;) {
      const tools = adapter.createToolSet(route, { ...options, onApprovalRequest })
      const result = await sdk[method]({ model, tools, messages, abortSignal: signal, stopWhen: sdk.stepCountIs(2) })
      const requests = (await result.content).filter(({ type }) => type === "tool-approval-request")
      if (requests.length === 0) return calls.map((_, index) => model.told.get(`c${index}`))
      const content = requests.map(({ approvalId, toolCall }) => ({
        type: "tool-approval-response",
        approvalId,
        approved: approves(shown.get(toolCall.toolCallId)),
      }))
      messages.push(...((await result.responseMessages) ?? (await result.response).messages), { role: "tool", content })
    }
  }
}

export const HOSTS: Record<string, Host> = {
  "toolc/runtime": pipeline,
  LangGraph: langGraph,
  ...Object.fromEntries(PROTOCOLS.map(([version, mode]) => [`MCP ${version}`, mcp(mode)])),
  "generateText 7": aiSdk(7, "generateText"),
  "streamText 7": aiSdk(7, "streamText"),
  "generateText 6": aiSdk(6, "generateText"),
  "streamText 6": aiSdk(6, "streamText"),
}
