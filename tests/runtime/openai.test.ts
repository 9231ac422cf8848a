import { expect, onTestFinished, test, vi } from "vitest"
import { agentFile, buildApp, toolFile } from "./app.js"
import { startOpenAi } from "./openai-server.js"
import { captureWarnings } from "./routes.js"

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

test("arguments that are not JSON go back to the model, and the tool does not run", async () => {
  const app = await withOpenAi({ "src/tools/pay.ts": toolFile() })
  const { results } = await (await app.thread()).say([["pay", "{n: 1"]], [["pay", { n: 1 }]])
  expect(results).toEqual(["Invalid arguments for pay:\n- input: not valid JSON", '"ok"'])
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
