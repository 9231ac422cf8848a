import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { agentFile, buildApp, configFile, toolFile } from "./app.js"
import { captureWarnings } from "./routes.js"

describe("returnDirect", () => {
  const files = {
    "src/tools/look.ts": toolFile(),
    "src/tools/show.ts": toolFile(
      'if (input.n === 0) throw new Error("invalid_ui"); return { rendered: true }',
      'import { z } from "zod"\nexport const returnDirect = true\nexport const schema = z.object({ n: z.number() })',
    ),
  }
  const show = (n: unknown) => ["show", { n }] as const

  test("a throw, bad arguments and a denial go back to the model; the first success ends the run", async () => {
    const app = await buildApp({
      ...files,
      "src/app/shop/index.ts": agentFile('tools: { constrain: { show: ({ n }) => n !== 1 || "Not yet." } }'),
    })
    const { toolMessages, last } = await (await app.thread()).say(
      [show(0)],
      [show("one")],
      [show(1)],
      [show(2)],
      "More.",
    )
    expect(toolMessages.map(({ status, content }) => [status, content])).toEqual([
      ["error", "invalid_ui"],
      ["error", expect.stringMatching(/^Invalid arguments for show:\n- input.n: .*expected number.*$/)],
      ["success", "Not yet."],
      ["success", '{"rendered":true}'],
    ])
    expect(last).toBe(toolMessages[3])
    expect(app.requests).toHaveLength(4)
  })

  test("a success ends the run wherever it stands in its batch, and the thread goes on later", async () => {
    const app = await buildApp(files)
    const thread = await app.thread()
    expect((await thread.say([show(2), ["look"]], "More.")).results).toHaveLength(2)
    expect(app.requests).toHaveLength(1)
    expect((await thread.say([["look"]], "Done.")).last.text).toBe("Done.")
  })

  test("the middleware's after hook gets the closing text, or an empty one, and may reject", async () => {
    const app = await buildApp({
      ...files,
      "src/app/shop/index.ts": agentFile('tools: { approve: ["look"] }'),
      "src/middleware.ts": `import { allow, defineMiddleware, reject } from "toolc"
        export const finished = []
        export default defineMiddleware({
          handle: () => allow({ user: "clerk" }),
          after: (run) => (run.finalMessage === "Rude." ? reject(422) : void finished.push(run)),
        })`,
    })
    const thread = await app.thread()
    await thread.say([show(2)])
    await thread.say([["look"]], "Done.")
    await thread.resume("once")
    const run = { routeId: "/shop", threadId: "t1", context: { user: "clerk" } }
    expect((await app.load("src/middleware.ts")).finished).toMatchObject([
      { ...run, finalMessage: "" },
      { ...run, finalMessage: "Done." },
    ])
    await expect(thread.say("Rude.")).rejects.toMatchObject({ status: 422 })
  })

  test.each([false, true])("recursionLimit allows the same turns with returnDirect %s", async (isDirect) => {
    const app = await buildApp({
      "src/app/shop/index.ts": agentFile("recursionLimit: 8"),
      "src/tools/look.ts": toolFile(),
      "src/tools/show.ts": toolFile("", `export const returnDirect = ${isDirect}`),
    })
    const turns = (count: number) => Array(count).fill([["look"]])
    expect((await (await app.thread()).say(...turns(3), "Done.")).last.text).toBe("Done.")
    await expect((await app.thread()).say(...turns(4), "Done.")).rejects.toThrow("Recursion limit")
  })
})

test("a tool with a name that LangChain uses itself is called like any other", async () => {
  const app = await buildApp({ "src/tools/extract-text.ts": toolFile() })
  expect((await (await app.thread()).say([["extract-text"]], "Done.")).results).toEqual(["ok"])
})

test("{ result, state } gives the model the result, and updates the fields of state.ts", async () => {
  const warn = captureWarnings()
  const app = await buildApp({
    "src/app/shop/state.ts": `import { z } from "zod"
      export default z.object({ seen: z.array(z.number()).default([]), total: z.number().default(10), latest: z.number().optional() })`,
    "src/app/shop/reducers/total.ts": "export default (total: number, more: number) => total + more",
    "src/tools/add.ts": toolFile(
      'return { result: "Added.", state: { seen: [input.n], total: input.n, latest: input.n, messages: [], other: 1 } }',
    ),
  })
  const add = (n: number) => ["add", { n }] as const
  const { state, results } = await (await app.thread()).say([add(1), add(2)], [add(3)])
  expect(results).toEqual(["Added.", "Added.", "Added."])
  expect(state).toEqual({ messages: expect.anything(), seen: [1, 2, 3], total: 16, latest: 3 })
  expect(warn.mock.calls.join()).toContain('the state field "other"')
})

test("a long result moves to the workspace, where readFile gets it back", async () => {
  const app = await buildApp({
    "b4.config.ts": configFile("toolOutput: { offloadThresholdChars: 100 }"),
    "workspace/.keep": "",
    "src/tools/dump.ts": toolFile('return [{ type: "text", text: "x".repeat(input.n) }]'),
  })
  const thread = await app.thread()
  const { results } = await thread.say([["dump", { n: 100 }]], [["dump", { n: 5000 }]])
  const [path] = /tool-outputs\/\S+\.txt/.exec(results[1])
  expect(results[0]).toHaveLength(100)
  expect(results[1].length).toBeLessThan(300)
  expect(readFileSync(join(app.root, "workspace", path), "utf8")).toHaveLength(5000)
  expect((await thread.say([["readFile", { path }]])).results[2]).toHaveLength(5000)
})

describe("media", () => {
  const parts = [
    { type: "text", text: "The chart." },
    { type: "image", source: { type: "data", value: "AAAA", mimeType: "image/png" } },
    { type: "document", source: { type: "url", value: "https://example.com/a.pdf", mimeType: "application/pdf" } },
    { type: "document", source: { type: "url", value: "https://example.com/b.pdf" } },
    { type: "audio", source: { type: "data", value: "AAAA", mimeType: "audio/wav" } },
    { type: "image", source: { type: "file", value: "file-1", provider: "openai" } },
  ]
  const profile = { imageInputs: true, imageToolMessage: true, pdfInputs: true, pdfToolMessage: true }

  async function chartFor(provider: string) {
    const app = await buildApp({
      "b4.config.ts": configFile("", { provider, profile }),
      "src/tools/chart.ts": toolFile(`return { result: ${JSON.stringify(parts)} }`),
    })
    const { events, toolMessages } = await (await app.thread()).say([["chart"]])
    expect(toolMessages[0].artifact).toEqual({ parts })
    expect(events).toMatchObject([{ name: "content_parts_dropped", value: { toolCallId: "chart-1-0" } }])
    return { seen: app.requests[1].messages.at(-1).content, dropped: events[0].value.parts }
  }

  test("the model sees what its profile admits, and the rest is reported", async () => {
    const { seen, dropped } = await chartFor("anthropic")
    expect(seen).toEqual([
      { type: "text", text: "The chart." },
      { type: "image", data: "AAAA", mimeType: "image/png" },
      { type: "file", url: "https://example.com/a.pdf", mimeType: "application/pdf" },
    ])
    expect(dropped).toEqual([
      { index: 3, type: "document", source: "url", reason: "document_not_pdf" },
      { index: 4, type: "audio", source: "data", reason: "modality_unsupported" },
      { index: 5, type: "image", source: "file", reason: "foreign_file_provider" },
    ])
  })

  test("an OpenAI model sees only the text", async () => {
    const { seen, dropped } = await chartFor("openai")
    expect(seen).toBe("The chart.")
    expect(dropped[0]).toEqual({ index: 1, type: "image", source: "data", reason: "tool_result_media_unsupported" })
  })
})
