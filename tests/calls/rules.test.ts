// What providers and clients are known to refuse or to get wrong.

import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { expect, onTestFinished, test, vi } from "vitest"
import { createGraph } from "../../runtime/langgraph/index.js"
import { convertTools } from "../../runtime/providers/index.js"
import { connect } from "../mcp/client.js"
import { agentRoute } from "../runtime/routes.js"
import { binary } from "../support/files.js"
import { object } from "../support/random-schemas.js"
import { installedApp, tempApp } from "../support/toolc.js"
import { fakeApi } from "./apis.js"

const number = { type: "number" }

function converted(format, field) {
  const { tools, findings } = convertTools(format, [{ name: "act", description: "", parameters: object({ field }) }])
  return { field: (tools[0].function?.parameters ?? tools[0].inputSchema).properties.field, findings }
}

test.each([
  [{ enum: ["a"] }, { type: "object", properties: { a: number }, additionalProperties: false }],
  [{ type: "string" }, { type: "object", additionalProperties: number }],
  [{ maxLength: 2 }, { type: "object", additionalProperties: number, description: '(keys: {"maxLength":2})' }],
])("OpenAI is sent the keys %j without propertyNames", (propertyNames, sent) => {
  expect(converted("openai", { type: "object", additionalProperties: number, propertyNames }).field).toEqual(sent)
})

test.each([
  [250, 100, []],
  [300, 50, []],
  [301, 50, ["size"]],
])("OpenAI's strict mode finds in an enum of %i values of %i characters: %j", (length, characters, rules) => {
  const values = Array.from({ length }, (_, at) => String(at).padEnd(characters, "x"))
  expect(converted("openai-strict", { type: "string", enum: values }).findings.map(({ rule }) => rule)).toEqual(rules)
})

test("MCP lists all of JSON's types for a field that has none", () => {
  const type = ["string", "number", "boolean", "array", "object", "null"]
  expect(converted("mcp", { description: "Any." }).field).toEqual({ type, items: {}, description: "Any." })
})

test("toolc mcp --provider lists that provider's form before and after a tool loads, and maps a call back", async () => {
  const cwd = installedApp({
    "src/tools/tag.ts": "/** Tag. */\nexport default (input: { sizes: Record<string, number> }) => input",
  })
  const args = ["mcp", "--provider", "gemini-openapi"]
  const { client, text } = await connect(new StdioClientTransport({ command: binary, args, cwd, stderr: "ignore" }))
  const listedType = async () =>
    (await client.request({ method: "tools/list" })).tools[0].inputSchema.properties.sizes.type
  expect(await listedType()).toBe("array")
  expect(await text("tag", { sizes: [{ key: "a", value: 1 }] })).toBe('{"sizes":{"a":1}}')
  expect(await listedType()).toBe("array")
})

test("a current Claude model takes an effort", async () => {
  const { fetch, bodies } = fakeApi("anthropic")
  vi.stubGlobal("fetch", fetch).stubEnv("ANTHROPIC_API_KEY", "none").stubEnv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9")
  onTestFinished(() => void vi.unstubAllGlobals().unstubAllEnvs())
  const route = agentRoute(
    {},
    { model: "claude-sonnet-5", maxOutputTokens: 2000, reasoning: { anthropic: { effort: "high" } } },
  )
  await (await createGraph(route, { appRoot: tempApp() })).invoke({ messages: ["Go."] })
  expect(bodies[0]).toMatchObject({ thinking: { type: "adaptive" }, output_config: { effort: "high" } })
})
