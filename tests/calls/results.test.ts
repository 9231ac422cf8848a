// Results as the official MCP client takes them. It holds each to the listed output schema.

import { InMemoryTransport } from "@modelcontextprotocol/server"
import { expect, test, vi } from "vitest"
import { z } from "zod"
import { createMcpServer } from "../../runtime/mcp/index.js"
import { createTools } from "../../runtime/pipeline/index.js"
import { connect } from "../mcp/client.js"
import { agentFile, buildApp, toolFile } from "../runtime/app.js"
import { agentRoute, spyTool } from "../runtime/routes.js"

async function resultOf(returned, exportedOutput) {
  const output = exportedOutput && { exportedOutput, outputSchema: z.toJSONSchema(exportedOutput) }
  const [near, far] = InMemoryTransport.createLinkedPair()
  await createMcpServer(agentRoute({ act: spyTool(() => returned, output) })).connect(far)
  const { names, call } = await connect(near)
  await names()
  return call("act", {})
}

const text = { type: "text", text: "A cover." }
const image = { type: "image", data: "AAAA", mimeType: "image/png", annotations: { priority: 1 } }
const link = { type: "resource_link", uri: "file:///cover.png", name: "cover" }

test.each([
  ["fills in a default", { n: z.number().default(1) }, {}, { n: 1 }],
  ["drops what it does not list", { n: z.number() }, { n: 1, secret: "x" }, { n: 1 }],
  ["takes any URL that zod does", { page: z.url() }, { page: "https://example.com/crêpe" }],
  ["takes a date as its JSON", { at: z.iso.datetime() }, { at: new Date(0) }, { at: "1970-01-01T00:00:00.000Z" }],
  ["may have a field called result", { result: z.string() }, { result: "7" }],
  ["may have a field called content", { content: z.array(z.any()) }, { content: [text] }],
])("an exported output schema %s", async (_claim, shape, returned, sent = returned) => {
  const content = [{ type: "text", text: JSON.stringify(sent) }]
  expect(await resultOf(returned, z.object(shape))).toEqual({ content, structuredContent: sent })
})

test("its refinements hold, and an error keeps its message though its data does not fit", async () => {
  vi.spyOn(console, "error").mockImplementationOnce(() => {})
  const even = z.object({ n: z.number().refine((n) => n % 2 === 0, "odd") })
  expect(await resultOf({ n: 1 }, even)).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("result.n: odd") }],
  })
  const failure = { isError: true, content: [text] }
  expect(await resultOf({ ...failure, structuredContent: { problem: "None." } }, even)).toEqual(failure)
})

test("a bare list of blocks is sent as those blocks, and as parts on other hosts", async () => {
  expect(await resultOf([text, image, link])).toEqual({ content: [text, image, link] })
  const { parts } = await createTools(agentRoute({ act: spyTool(() => [text, image]) }))[0].call({})
  expect(parts).toEqual([text, { type: "image", source: { type: "data", value: "AAAA", mimeType: "image/png" } }])
  const data = [{ ...image, owner: "ann" }]
  expect(await resultOf(data)).toEqual({ content: [{ type: "text", text: JSON.stringify(data) }] })
})

test("a moved result of one long line can be read back whole, and none moves where it could not be", async () => {
  const long = "😀é".repeat(50_000)
  const app = await buildApp({
    "workspace/keep.txt": "",
    "src/tools/dump.ts": toolFile('return "😀é".repeat(50_000)'),
    "src/app/blind/index.ts": agentFile('tools: { deny: ["readFile"] }'),
  })
  const [path] = /tool-outputs\S+txt/.exec((await (await app.thread()).say([["dump"]])).results[0])
  const read = async (...calls) =>
    (await (await app.thread()).say(calls.map((args) => ["readFile", { path, ...args }]))).results
  const count = Number(/its (\d+) lines/.exec((await read({}))[0])[1])
  const lines = await read(...Array.from({ length: count }, (_, at) => ({ startLine: at + 1, endLine: at + 1 })))
  expect([lines.join("") === long, lines.every((line) => line.isWellFormed())]).toEqual([true, true])
  expect((await (await app.thread("blind")).say([["dump"]])).results[0] === long).toBe(true)
})

test("a built module passes on timeoutMs and the output schema", async () => {
  const exports =
    'import { z } from "zod"\nexport const timeoutMs = 5\nexport const outputSchema = z.object({ result: z.number() })'
  const app = await buildApp({
    "src/tools/sum.ts": toolFile("return input.n ? { result: 7 } : new Promise(() => {})", exports),
  })
  const { results } = await (await app.thread()).say([["sum", { n: 1 }], ["sum"]])
  expect(results).toEqual(['{"result":7}', expect.stringContaining("timed out after 5 ms")])
})
