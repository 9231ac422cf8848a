// `createToolSet` on the providers' real packages for the AI SDK. Only `fetch` is fake.

import { createAnthropic } from "@ai-sdk/anthropic"
import { createGoogleGenerativeAI } from "@ai-sdk/google"
import { createOpenAI } from "@ai-sdk/openai"
import { createAnthropic as createAnthropic6 } from "ai-6-anthropic"
import { createGoogleGenerativeAI as createGoogle6 } from "ai-6-google"
import { createOpenAI as createOpenAI6 } from "ai-6-openai"
import { beforeAll, describe, expect, test } from "vitest"
import { loadAiSdk } from "../guards/hosts.js"
import { agentRoute, captureWarnings, spyTool } from "../runtime/routes.js"
import { object, rootUnion } from "../support/random-schemas.js"
import { tempApp } from "../support/toolc.js"
import { fakeApi } from "./apis.js"

const [string, number] = [{ type: "string" }, { type: "number" }]
const schemaOf = (tool) => tool.parameters ?? tool.input_schema ?? tool.parametersJsonSchema

describe.each([
  [7, "openai", createOpenAI, "gpt-5"],
  [7, "anthropic", createAnthropic, "claude-sonnet-4-5"],
  [7, "google", createGoogleGenerativeAI, "gemini-2.5-flash"],
  [6, "openai", createOpenAI6, "gpt-5"],
  [6, "anthropic", createAnthropic6, "claude-sonnet-4-5"],
  [6, "google", createGoogle6, "gemini-2.5-flash"],
])("AI SDK %i with %s", (version, vendor, createProvider, modelName) => {
  let [sdk, adapter] = []
  beforeAll(async () => {
    ;({ sdk, adapter } = await loadAiSdk(version))
  })

  function runner(route, calls, options) {
    const api = fakeApi(vendor, calls)
    const model = createProvider(api.settings)(modelName)
    const messages = [{ role: "user", content: "Go." }]
    async function run(...more) {
      messages.push(...more)
      const tools = adapter.createToolSet(route, { appRoot: tempApp(), ...options })
      const result = await sdk.generateText({ model, tools, messages, stopWhen: sdk.stepCountIs(5), maxRetries: 0 })
      messages.push(...(result.responseMessages ?? result.response.messages))
      return result
    }
    return { ...api, run }
  }

  test("without a provider, a union leaves the root, nothing is strict, and a call has the tool's own type", async () => {
    const parameters = rootUnion(object({ id: number }), object({ email: string, note: string }, ["email"]))
    const { run, toolsAt } = runner(agentRoute({ find: spyTool(undefined, { parameters }) }), [
      ["find", { input: { id: 7 } }],
    ])
    const { steps, text } = await run()
    const { find } = toolsAt(0)
    expect([schemaOf(find).anyOf, schemaOf(find).properties.input.anyOf.length]).toEqual([undefined, 2])
    expect(vendor === "openai" ? find.strict : Boolean(find.strict)).toBe(false)
    expect([steps[0].toolResults[0], steps[0].warnings, text]).toMatchObject([
      { input: { id: 7 }, output: "ok" },
      [],
      "Done.",
    ])
  })

  test.each([vendor === "google" && version === 6 ? "gemini-openapi" : undefined])(
    "with provider %s, a map and a null can be sent",
    async (provider) => {
      const parameters = object({
        sizes: { type: "object", additionalProperties: number },
        owner: { anyOf: [string, { type: "null" }] },
      })
      const { run, toolsAt } = runner(agentRoute({ tag: spyTool(undefined, { parameters }) }), [], { provider })
      await run()
      const { sizes, owner } = schemaOf(toolsAt(0).tag).properties
      expect([JSON.stringify(sizes), JSON.stringify(owner)]).toEqual([
        expect.stringContaining("number"),
        expect.stringContaining("null"),
      ])
    },
  )

  test("a deferred tool is found by a search where the SDK has one, and still asks a person", async () => {
    const warn = captureWarnings()
    const refund = spyTool(undefined, { description: "Refund an order.", parameters: object({ cents: number }) })
    const scope = { defer: ["re*"], approve: ["refund"] }
    const route = agentRoute({ look: spyTool(), refund }, { tools: scope }, { pathname: `/${vendor}` })
    const search = version === 7 ? [["toolSearch", { query: "refund" }]] : []
    const { run, toolsAt } = runner(route, [...search, ["refund", { cents: "5" }]])
    const { approvalId, toolCall } = (await run()).content.find(({ type }) => type === "tool-approval-request")
    expect(Object.keys(toolsAt(0))).toEqual(["look", version === 7 ? "toolSearch" : "refund"])
    expect(toolsAt(search.length)).toHaveProperty("refund")
    expect([toolCall.input, refund.run.mock.calls]).toEqual([{ cents: 5 }, []])

    await run({ role: "tool", content: [{ type: "tool-approval-response", approvalId, approved: true }] })
    expect(refund.run.mock.calls.map(([input]) => input)).toEqual([{ cents: 5 }])
    expect(warn.mock.calls.filter(([text]) => /sent whole/.test(text))).toHaveLength(version === 7 ? 0 : 1)
  })
})
