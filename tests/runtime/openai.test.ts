import { expect, onTestFinished, test, vi } from "vitest"
import { agentFile, buildApp, toolFile } from "./app.js"
import { startOpenAi } from "./openai-server.js"
import { captureWarnings, object } from "./routes.js"

/** The app's model comes from its descriptor, through LangChain's loader and the real `@langchain/openai`. */
async function withOpenAi(files: Record<string, string>) {
  const openAi = await startOpenAi()
  for (const [name, value] of Object.entries(openAi.env)) vi.stubEnv(name, value)
  onTestFinished(() => {
    vi.unstubAllEnvs()
    openAi.close()
  })
  const app = await buildApp({ "b4.config.ts": "export default {}", ...files })
  return { ...app, requests: openAi.requests }
}

test("the request holds exactly the scoped tools, with their descriptions and those of their fields", async () => {
  const app = await withOpenAi({
    "src/app/shop/index.ts": agentFile('tools: { deny: ["erase"] }, maxOutputTokens: 99'),
    "src/app/other/index.ts": agentFile(),
    "src/app/other/tools/foreign.ts": toolFile(),
    "src/tools/erase.ts": toolFile(),
    "src/tools/pay.ts": toolFile(),
    "src/app/shop/tools/pay.ts": `/** Pay a bill. */
      export default async (input: {
        /** The amount, in cents. */
        readonly cents: number
        readonly note?: string
      }) => input`,
    "src/tools/look.ts": `export const description = "Look around."
      /** Not shown. */
      export default async () => "ok"`,
  })
  expect((await (await app.thread()).say([["pay", { cents: 5 }]])).last.text).toBe('{"cents":5}')
  const [{ model, max_completion_tokens, messages, tools }] = app.requests
  expect([model, max_completion_tokens, messages[0].content[0].text]).toEqual(["gpt-5", 99, "Help."])
  const cents = { type: "number", description: "The amount, in cents." }
  expect(tools.map((tool) => tool.function)).toEqual([
    { name: "look", description: "Look around.", parameters: object({}) },
    { name: "pay", description: "Pay a bill.", parameters: object({ cents, note: { type: "string" } }, ["cents"]) },
  ])
})

test("a root union is shown under a field, and reaches the tool as it was declared", async () => {
  const app = await withOpenAi({
    "src/tools/pay.ts": 'export default async (input: { by: "card"; last4: string } | { by: "cash" }) => input',
  })
  const calls = [{ by: "card", last4: "4242" }, { by: "card" }].map((input) => ["pay", { input }] as const)
  expect((await (await app.thread()).say(calls)).results).toEqual([
    '{"by":"card","last4":"4242"}',
    'Invalid arguments for pay:\n- input: the required field "last4" is missing',
  ])
  expect(app.requests[0].tools[0].function.parameters).toEqual(object({ input: { anyOf: expect.any(Array) } }))
})

test("arguments that are not JSON go back to the model, and the tool does not run", async () => {
  const app = await withOpenAi({ "src/tools/pay.ts": toolFile() })
  const { results } = await (await app.thread()).say([["pay", "{n: 1"]], [["pay", { n: 1 }]])
  expect(results).toEqual(["Invalid arguments for pay:\n- input: not valid JSON", "ok"])
  expect(app.ran).toEqual([{ n: 1 }])
  expect(app.requests[1].messages.slice(-2)).toMatchObject([
    { tool_calls: [{ id: "pay-1-0" }] },
    { tool_call_id: "pay-1-0" },
  ])
})

test("what the provider would refuse is logged at load", async () => {
  const warn = captureWarnings()
  await (await withOpenAi({ "src/tools/pay.now.ts": toolFile() })).graph()
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/^toolc: \/shop: pay\.now: .*OpenAI/)]])
})

test("a model whose package is not installed is an error that names the route", async () => {
  const app = await withOpenAi({ "src/app/shop/index.ts": agentFile('provider: "cohere"') })
  await expect(app.graph()).rejects.toThrow(/^\/shop: the model "gpt-5" cannot be loaded: .*@langchain\/cohere/)
})
