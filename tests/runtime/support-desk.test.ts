// A B4 app, unchanged, with this package installed as `@b4run/sdk`.

import { mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { MemorySaver } from "@langchain/langgraph"
import { Ajv2020 } from "ajv/dist/2020.js"
import { afterAll, beforeAll, expect, test } from "vitest"
import { createGraph } from "../../runtime/langgraph/index.js"
import { copyOfTestdata, repository } from "../support/files.js"
import { build, install, Thread } from "./app.js"
import { dispatch } from "./script.js"
import { ScriptedModel } from "./scripted-model.js"

const { appRoot, routes, samples } = JSON.parse(
  readFileSync(join(repository, "testdata/support-desk/expect.json"), "utf8"),
)

let root: string
const built = (path: string) => import(join(root, appRoot, ".b4/build", path))
const moduleOf = async (slug: string) => (await built(`modules/${slug}.ts`)).default

beforeAll(() => {
  root = copyOfTestdata("support-desk")
  install(root, "@b4run/sdk")
  mkdirSync(join(root, "node_modules/@desk"))
  symlinkSync(join(root, "packages/contracts"), join(root, "node_modules/@desk/contracts"), "junction")
  // The researcher is allowed readFile, which this folder turns on.
  mkdirSync(join(root, appRoot, "workspace"), { recursive: true })
  build(join(root, appRoot))
})

afterAll(() => rmSync(root, { recursive: true }))

test.each(samples)(
  "$slug: $tool gets each accepted sample unchanged, and of the others only what repair makes valid",
  async (sample) => {
    const { slug, tool: name, accept, reject } = sample
    const isWithheld = Object.values(routes).some((route) => route.slug === slug && route.withheld.includes(name))
    // The workflow has every shared tool. Its empty descriptor leaves validation as the only gate.
    const { tools, ...route } = await moduleOf(isWithheld ? "triage" : slug)
    const received = []
    const spy = { ...tools[name], display: undefined, returnDirect: false, run: (input) => received.push(input) }
    const model = new ScriptedModel({ provider: "openai" })
    const graph = await createGraph(
      { ...route, kind: "agent", entry: {}, gates: undefined, tools: { [name]: spy } },
      { model },
    )

    for (const args of [...accept, ...reject]) {
      // OpenAI takes no union at the root, so the model is shown it under a field.
      await new Thread(graph, undefined).say([[name, spy.parameters.anyOf ? { input: args } : args]])
    }
    const repaired = received.splice(accept.length)
    expect(received).toStrictEqual(accept)
    expect(repaired).toEqual(repaired.filter((input) => new Ajv2020({ strict: false }).validate(spy.parameters, input)))
    const results = model.requests.map(({ messages }) => messages.at(-1)).filter(({ type }) => type === "tool")
    expect(results.filter(({ text }) => text.startsWith("Invalid arguments"))).toHaveLength(
      reject.length - repaired.length,
    )
  },
)

async function agentThread(slug: string, input = {}) {
  const model = new ScriptedModel()
  const options = { appRoot: root, model, routes: (await built("routes.ts")).routes, checkpointer: new MemorySaver() }
  return { model, thread: new Thread(await createGraph(await moduleOf(slug), options), "t", { input }) }
}

test("the support agent and its researcher are each offered their own scope", async () => {
  const scopeOf = (pathname: string) =>
    routes[pathname].tools.filter((name) => !routes[pathname].withheld.includes(name))
  const { model, thread } = await agentThread("support")
  await thread.say([dispatch("researcher", "Nothing found.")])
  expect(model.requests[0].toolNames).toEqual(
    [...scopeOf("/support"), "task", "readFile", "writeFile", "editFile", "listDir", "runBash"].sort(),
  )
  expect(model.requests[1].toolNames).toEqual([...scopeOf("/support/subagents/researcher"), "readFile"].sort())
})

test("the billing agent keeps to the account in its params", async () => {
  const { thread } = await agentThread("billing-accountId", { accountId: "a1" })
  const { results } = await thread.say(["a1", "a2"].map((accountId) => ["listInvoices", { accountId }]))
  expect(results).toEqual([expect.stringContaining('"rows"'), "That is another account."])
})

test("the triage workflow runs from its entry", async () => {
  const { graph } = await built("triage.ts")
  expect(await graph.invoke({ ticketId: "t1" })).toEqual({ ticketId: "t1", queue: expect.any(String), backlog: 1 })
})
