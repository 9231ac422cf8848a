// The B4 example on LangChain's real provider packages. Only `fetch` is fake, and `tsc` holds each request to the types
// of that provider's own SDK.

import { spawnSync } from "node:child_process"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { afterAll, beforeAll, expect, test, vi } from "vitest"
import { build, install } from "../runtime/app.js"
import { copyOfTestdata, linkPackages, repository, writeFiles } from "../support/files.js"

const usage = { input_tokens: 1, output_tokens: 1 }
const query = { strict: true, weights: { title: 2 }, filter: { any: [{ any: [{ subject: "birds" }] }] } }
const forGemini = {
  strict_: true,
  weights: [{ key: "title", value: 2 }],
  filter: { any: [{ any: ['{"subject":"birds"}'] }] },
}
const callsWith = (args) =>
  Object.entries({ findBooks: args, showCover: {} }).map(([name, args]) => ({ id: `call_${name}`, name, args }))

/** For each route: the type of a request, and the API's reply that makes some calls, or else ends. */
const APIS = {
  desk: {
    type: "ChatRequest",
    reply(calls) {
      const tool_calls = calls?.map(({ id, name, args }) => ({
        id,
        type: "function",
        function: { name, arguments: JSON.stringify(args) },
      }))
      return { choices: [{ index: 0, message: { role: "assistant", content: calls ? null : "Done.", tool_calls } }] }
    },
  },
  news: {
    type: 'import("openai/resources/responses/responses").ResponseCreateParams',
    reply: (calls) => ({
      object: "response",
      output: calls?.map(({ id, name, args }) => ({
        type: "function_call",
        call_id: id,
        name,
        arguments: JSON.stringify(args),
      })) ?? [
        {
          type: "message",
          id: "m",
          role: "assistant",
          content: [{ type: "output_text", text: "Done.", annotations: [] }],
        },
      ],
    }),
  },
  research: {
    type: 'import("@anthropic-ai/sdk/resources/messages").MessageCreateParams',
    reply: (calls) => ({
      type: "message",
      role: "assistant",
      usage,
      content: calls?.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args })) ?? [
        { type: "text", text: "Done." },
      ],
    }),
  },
  catalog: {
    type: "GeminiRequest",
    reply(calls) {
      const parts = calls?.map(({ name, args }) => ({ functionCall: { name, args } })) ?? [{ text: "Done." }]
      return { candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] }
    },
  },
}

/** LangChain adds the tool's name to its result, which the SDK's type leaves out. */
const CHAT_REQUEST = `import type { ChatCompletionCreateParams as Chat } from "openai/resources/chat/completions"
type ChatRequest = Omit<Chat, "messages"> & { messages: (Chat["messages"][number] & { name?: string })[] }`

/** The SDK spells its enums in capitals, and the API takes either case. */
const GEMINI_REQUEST = `import type { Content, GenerationConfig, SafetySetting, Tool } from "@google/genai"
type Sent<T> = T extends string ? (string extends T ? T : Lowercase<\`\${T}\`>) : T extends object ? { [K in keyof T]: SentAt<K, T[K]> } : T
type SentAt<K, T> = K extends \`\${"min" | "max"}\${"Items" | "Length"}\` ? number | T : Sent<T>
type GeminiRequest = { contents: Content[]; systemInstruction: Content; tools: Sent<Tool>[]; generationConfig: GenerationConfig; safetySettings: SafetySetting[] }`

let root: string
const runs = {}

beforeAll(async () => {
  root = copyOfTestdata("b4-library")
  install(root, "@b4run/sdk")
  linkPackages(root, ["@b4run/cli", "openai", "@anthropic-ai", "@google"])
  build(root)
  for (const name of ["OPENAI", "ANTHROPIC", "GOOGLE"]) vi.stubEnv(`${name}_API_KEY`, "unused")
  for (const [slug, { reply }] of Object.entries(APIS)) {
    const requests = []
    vi.stubGlobal("fetch", async (_url, { body }) => {
      const isFirst = requests.push(JSON.parse(body)) === 1
      const calls = isFirst ? callsWith(slug === "catalog" ? forGemini : query) : undefined
      return Response.json({ id: `reply-${requests.length}`, ...reply(calls) })
    })
    const { graph } = await import(join(root, `.b4/build/${slug}.ts`))
    const { messages } = await graph.invoke({ messages: ["Hello."] }, { configurable: { thread_id: slug } })
    runs[slug] = { requests, messages }
  }
})

afterAll(async () => {
  vi.unstubAllGlobals()
  vi.unstubAllEnvs()
  const { shutdown } = await import(join(root, "node_modules/@b4run/sdk/dist/runtime/langgraph/index.js"))
  await shutdown()
  rmSync(root, { recursive: true })
})

test.each(Object.keys(APIS))("/%s gives the tool its own type, and ends", (slug) => {
  const { messages } = runs[slug]
  expect(JSON.parse(messages.find(({ name }) => name === "findBooks").text).query).toEqual(query)
  expect(messages.at(-1).text).toBe("Done.")
})

test("every request has its SDK's type, and one with a keyword that Gemini lacks would not", () => {
  const typed = Object.entries(APIS).flatMap(([slug, { type }]) =>
    runs[slug].requests.map(
      (request, at) => `export const ${slug}${at}: ${type} = ${JSON.stringify(request, null, 1)}`,
    ),
  )
  const unfit = JSON.stringify(runs.catalog.requests[0]).replace('"nullable":true', '"exclusiveMinimum":0')
  writeFiles(root, {
    "requests.ts": [
      CHAT_REQUEST,
      GEMINI_REQUEST,
      ...typed,
      "// @ts-expect-error",
      `const unfit: GeminiRequest = ${unfit}`,
    ].join("\n"),
  })
  const flags = "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext".split(" ")
  const tsc = spawnSync(join(repository, "node_modules/.bin/tsc"), [...flags, "requests.ts"], {
    cwd: root,
    encoding: "utf8",
  })
  expect([tsc.stdout, tsc.status]).toEqual(["", 0])
})

test("OpenAI gets the effort, no lookaround, and on the Responses API no strict mode", () => {
  const [[chat], [responses]] = [runs.desk.requests, runs.news.requests]
  expect(chat.reasoning_effort).toBe("low")
  const { parameters, strict } = chat.tools.find((tool) => tool.function.name === "findBooks").function
  expect([parameters.properties.shelf, strict]).toEqual([
    { type: "string", description: "(pattern: ^(?!X)[A-Z]\\d+$)" },
    undefined,
  ])
  expect(responses.reasoning).toEqual({ effort: "high", summary: "auto" })
  expect(responses.tools).toContainEqual({ type: "web_search" })
  expect(new Set(responses.tools.filter(({ type }) => type === "function").map(({ strict }) => strict))).toEqual(
    new Set([false]),
  )
})

test("Anthropic gets the thinking budget, its web search, and only the image that it takes", () => {
  const [first, second] = runs.research.requests
  expect(first.thinking).toEqual({ type: "enabled", budget_tokens: 2048 })
  expect(first.tools).toContainEqual({ type: "web_search_20250305", name: "web_search", max_uses: 2 })
  expect(JSON.stringify(second.messages).match(/image\/[\w+]+/g)).toEqual(["image/png"])
})

test("Gemini gets every field, and its own built-in tool", () => {
  const [{ tools }, second] = runs.catalog.requests
  expect(tools).toContainEqual({ codeExecution: {} })
  const { parameters } = tools
    .flatMap((tool) => tool.functionDeclarations ?? [])
    .find(({ name }) => name === "findBooks")
  expect(parameters).toMatchObject({
    required: ["strict_"],
    properties: {
      strict_: { type: "boolean" },
      weights: { type: "array", items: { properties: { key: { type: "string" }, value: { type: "number" } } } },
      stars: { type: "number", description: "(one of: [1,2,3])" },
      maxPrice: { type: "number", nullable: true, description: "(exclusiveMinimum: 0)" },
    },
  })
  expect(JSON.stringify(second.contents)).not.toContain("svg")
})
