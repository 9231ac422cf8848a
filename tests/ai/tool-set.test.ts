import { Ajv } from "ajv"
import { Ajv2020 } from "ajv/dist/2020.js"
import { beforeAll, describe, expect, test, vi } from "vitest"
import { z } from "zod"
import { agentRoute, object, spyTool } from "../runtime/routes.js"
import { rootUnion } from "../support/random-schemas.js"
import { tempApp } from "../support/toolc.js"

const string = { type: "string" }
const payment = object({ cents: { type: "number" }, note: string }, ["cents"])

describe.each([
  ["7", () => import("ai"), () => import("ai/test")],
  ["6", () => import("ai-6"), () => import("ai-6/test")],
])("AI SDK %s", (version, loadSdk, loadMocks) => {
  let [sdk, mocks, adapter] = []
  beforeAll(async () => {
    ;[sdk, mocks] = [await loadSdk(), await loadMocks()]
    vi.resetModules()
    vi.doMock("ai", () => sdk)
    adapter = await import("../../runtime/ai/index.js")
    vi.doUnmock("ai")
  })

  /** Makes each of `calls` in a step of its own, all under one id, and then ends. */
  function scriptedModel(calls) {
    const script = [...calls]
    return new mocks.MockLanguageModelV3({
      async doGenerate() {
        const [toolName, input] = script.shift() ?? []
        const call = { type: "tool-call", toolCallId: "c1", toolName, input: JSON.stringify(input) }
        return {
          content: [toolName ? call : { type: "text", text: "Done." }],
          finishReason: { unified: toolName ? "tool-calls" : "stop" },
          usage: { inputTokens: {}, outputTokens: {} },
          warnings: [],
        }
      },
    })
  }

  async function run(tools, calls, settings = {}) {
    const model = scriptedModel(calls)
    const { messages = [{ role: "user", content: "Go." }] } = settings
    const result = await sdk.generateText({ model, tools, stopWhen: sdk.stepCountIs(5), ...settings, messages })
    const { prompt, tools: offered } = model.doGenerateCalls.at(-1)
    const told = prompt.flatMap(({ role, content }) => (role === "tool" ? content.map((part) => part.output) : []))
    const history = [...messages, ...(result.responseMessages ?? result.response.messages)]
    const request = result.steps.at(-1).content.find((part) => part.type === "tool-approval-request")
    const response = (approved) => ({ type: "tool-approval-response", approvalId: request.approvalId, approved })
    const answered = (approved) => ({ messages: [...history, { role: "tool", content: [response(approved)] }] })
    return { result, told, offered, request, answered }
  }

  const toolSet = (tools, scope, options) =>
    adapter.createToolSet(agentRoute(tools, { tools: scope }), { appRoot: tempApp(), ...options })

  test("the model sees the exact schemas of the tools in scope, and a call runs", async () => {
    const parameters = object({ tags: { type: "object", properties: {}, additionalProperties: string } })
    const tag = spyTool(({ tags }, { threadId }) => ({ tags, threadId }), { description: "Tag.", parameters })
    const tools = toolSet({ tag, wipe: spyTool() }, { deny: ["wipe"] }, { threadId: "t" })
    const { result, told, offered } = await run(tools, [["tag", { tags: { a: "b" } }]])
    expect(offered).toMatchObject([{ name: "tag", description: "Tag." }])
    expect(offered[0].inputSchema).toEqual(parameters)
    expect(result.steps[0].toolResults[0].output).toEqual({ tags: { a: "b" }, threadId: "t" })
    expect(told).toEqual([{ type: "text", value: '{"tags":{"a":"b"},"threadId":"t"}' }])
  })

  test("bad arguments, a throw and a constraint's reason go back to the model", async () => {
    const pay = spyTool(() => Promise.reject(new Error("No funds.")), { parameters: payment })
    const tools = toolSet({ pay }, { constrain: { pay: ({ cents }) => cents < 9 || "Too much." } })
    const { told } = await run(
      tools,
      ["five", 5, 9].map((cents) => ["pay", { cents }]),
    )
    expect(told).toEqual([
      { type: "error-text", value: expect.stringContaining("input.cents: expected") },
      { type: "error-text", value: expect.stringContaining("No funds.") },
      { type: "execution-denied", reason: "Too much." },
    ])
    expect(pay.run).toHaveBeenCalledTimes(1)
  })

  test("an approval runs one call, and a refusal none", async () => {
    const pay = spyTool(() => ({ result: "Paid." }), { parameters: payment })
    const tools = toolSet({ pay }, { approve: ["pay"] })
    const asked = await run(tools, [["pay", { cents: 5 }]])
    expect(asked.request.toolCall.input).toEqual({ cents: 5 })
    expect((await run(tools, [], asked.answered(false))).told).toMatchObject([{ type: "execution-denied" }])
    expect(pay.run).not.toHaveBeenCalled()

    const again = await run(tools, [["pay", { cents: 900 }]], asked.answered(true))
    expect(again.told).toEqual([{ type: "text", value: "Paid." }])
    expect(again.request.toolCall.input).toEqual({ cents: 900 })
    expect(pay.run.mock.calls.map(([input]) => input)).toEqual([{ cents: 5 }])
  })

  test("rules saved while a person decides count, and none loses the answer", async () => {
    const pay = spyTool()
    const withRules = (permissions) => toolSet({ pay }, { approve: ["pay"] }, { config: { permissions } })
    const asked = await run(withRules({}), [["pay", {}]])
    const { told } = await run(withRules({ deny: { tool: ["pay"] } }), [], asked.answered(true))
    expect(told[0].reason).toContain("[B4_E3001]")
    expect(pay.run).not.toHaveBeenCalled()
    await run(withRules({ allow: { tool: ["pay"] } }), [], asked.answered(true))
    expect(pay.run).toHaveBeenCalledTimes(1)
  })

  test("a gate holds when the SDK's own is switched off", async () => {
    const pay = spyTool()
    const tools = { pay: { ...toolSet({ pay }, { approve: ["pay"] }).pay, needsApproval: false } }
    expect((await run(tools, [["pay", {}]])).told[0].reason).toContain("needs approval")
    expect(pay.run).not.toHaveBeenCalled()
  })

  test("an exported schema transforms the arguments once", async () => {
    const add = spyTool(({ n }) => n, { schema: z.object({ n: z.number().transform((n) => n + 1) }) })
    expect((await run(toolSet({ add }), [["add", { n: 1 }]])).told[0].value).toBe("2")
  })

  test("with a provider, the model sees its form and the tool gets its own type", async () => {
    const pay = spyTool((input) => input, { parameters: rootUnion(payment, object({ voucher: string })) })
    const tools = toolSet({ pay }, {}, { provider: "openai-strict" })
    const { told, offered } = await run(tools, [["pay", { input: { cents: 5, note: null } }]])
    expect(offered[0]).toMatchObject({ strict: true, inputSchema: { required: ["input"] } })
    expect(told[0].value).toBe('{"cents":5}')
    expect(() => toolSet({ "a.b": pay }, {}, { provider: "openai" })).toThrow("refuses the tool name `a.b`")
  })

  test("media reaches the model in this version's spelling", async () => {
    const image = { type: "image", source: { type: "data", value: "AAAA", mimeType: "image/png" } }
    const { modelOutput } = await import("../../runtime/ai/output.js")
    expect(modelOutput([image]).value[0].type).toBe(version === "7" ? "file" : "image-data")
    const { told } = await run(toolSet({ draw: spyTool(() => [{ type: "text", text: "Here." }, image]) }), [
      ["draw", {}],
    ])
    expect(told[0].value).toMatchObject([{ text: "Here." }, { mediaType: "image/png" }])
    expect(JSON.stringify(told)).toContain('"AAAA"')
  })

  test("returnDirect ends the run at the first success", async () => {
    const pay = spyTool(() => "ok", { parameters: payment, returnDirect: true })
    const route = agentRoute({ pay }, { tools: { constrain: { pay: ({ cents }) => cents < 9 || "Too much." } } })
    const calls = ["bad", 9, 1, 2].map((cents) => ["pay", { cents }])
    const { result } = await run(adapter.createToolSet(route), calls, { stopWhen: adapter.returnedDirect(route) })
    expect(result.steps).toHaveLength(3)
  })

  test("the SDK gets a tool's title and output schema, and the caller its progress", async () => {
    const pay = spyTool((_input, { progress }) => progress({ progress: 1 }), { title: "Pay", outputSchema: string })
    const onProgress = vi.fn()
    const tools = toolSet({ pay }, {}, { onProgress })
    expect(tools.pay).toMatchObject({ title: "Pay", outputSchema: { jsonSchema: string } })
    await run(tools, [["pay", {}]])
    expect(onProgress.mock.calls).toEqual([[{ toolCallId: "c1", progress: 1 }]])
  })

  test("an abort reaches the tool", async () => {
    const controller = new AbortController()
    const stop = spyTool((_input, { signal }) => {
      controller.abort()
      return signal.aborted
    })
    await run(toolSet({ stop }), [["stop", {}]], { abortSignal: controller.signal }).catch(() => {})
    expect(stop.run).toHaveReturnedWith(true)
  })
})

test("each schema is a Standard Schema, with the same meaning in both drafts", async () => {
  const { createToolSet } = await import("../../runtime/ai/index.js")
  const node = { $ref: "#/$defs/Node" }
  const pair = { type: "array", prefixItems: [string, { type: "number" }], items: false, minItems: 2 }
  const parameters = {
    ...object({ top: { ...node, description: "The root." } }),
    $defs: { Node: object({ pair, next: node }, ["pair"]) },
  }
  const standard = createToolSet(agentRoute({ walk: spyTool(undefined, { parameters }) })).walk.inputSchema["~standard"]
  const judges = [
    new Ajv({ strict: false }).compile(standard.jsonSchema.input({ target: "draft-07" })),
    new Ajv2020({ strict: false }).compile(standard.jsonSchema.output({ target: "draft-2020-12" })),
  ]
  for (const inner of [["b", 2], [2, "b"], ["b", 2, 3], ["b"]]) {
    const value = { top: { pair: ["a", 1], next: { pair: inner } } }
    const fits = inner.join() === "b,2"
    expect(judges.map((judge) => judge(value))).toEqual([fits, fits])
    expect(await standard.validate(value)).toEqual(fits ? { value } : { issues: expect.any(Array) })
  }
  expect(() => standard.jsonSchema.input({ target: "openapi-3.0" })).toThrow("not openapi-3.0")
})
