import { once } from "node:events"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client"
import { createMcpHandler, InMemoryTransport } from "@modelcontextprotocol/server"
import { serveStdio } from "@modelcontextprotocol/server/stdio"
import { describe, expect, test, vi } from "vitest"
import { createMcpServer } from "../../runtime/mcp/index.js"
import { agentRoute, object, spyTool } from "../runtime/routes.js"
import { tempApp } from "../support/toolc.js"
import { connect, PROTOCOLS } from "./client.js"

const payment = object({ cents: { type: "number" } })
const accept = (content) => vi.fn(() => ({ action: "accept", content }))

describe.each(PROTOCOLS)("protocol %s", (protocol, mode) => {
  function serve(tools, { scope, answer, appRoot = tempApp() } = {}) {
    const [near, far] = InMemoryTransport.createLinkedPair()
    serveStdio(() => createMcpServer(agentRoute(tools, { tools: scope }), { appRoot }), { transport: far })
    return connect(near, { mode, answer })
  }

  test("it lists and calls what is in scope, and refuses the rest", async () => {
    const pay = spyTool(({ cents }) => ({ paid: cents }), { description: "Pay.", parameters: payment })
    const { client, call, text } = await serve({ pay, wipe: spyTool() }, { scope: { deny: ["wipe"] } })
    expect(client.getNegotiatedProtocolVersion()).toBe(protocol)
    expect((await client.listTools()).tools).toEqual([{ name: "pay", description: "Pay.", inputSchema: payment }])
    expect(await text("pay", { cents: 5 })).toBe('{"paid":5}')
    for (const name of ["wipe", "constructor"]) await expect(call(name, {})).rejects.toThrow("There is no tool")
    expect(await call("pay", { cents: "5" })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining("input.cents") }],
    })
    expect(pay.run).toHaveBeenCalledTimes(1)
  })

  test("Accept runs one call, and Always is saved", async () => {
    const [pay, answer, appRoot] = [spyTool(), accept({}), tempApp()]
    const { call } = await serve({ pay }, { scope: { approve: ["pay"] }, answer, appRoot })
    await call("pay", { cents: 5 })
    expect(answer.mock.calls[0][0].message).toBe('Allow pay with {"cents":5}?')
    answer.mockReturnValue({ action: "accept", content: { always: true } })
    await call("pay", { cents: 5 })
    await call("pay", { cents: 6 })
    expect([answer.mock.calls.length, pay.run.mock.calls.length]).toEqual([2, 3])
    expect(JSON.parse(readFileSync(join(appRoot, ".b4/permissions.json"), "utf8")).allow).toEqual({ tool: ["pay"] })
  })

  test("a tool that forbids Always asks every time", async () => {
    const answer = accept({ always: true })
    const scope = { approve: [{ tool: "pay", allowAlways: false }] }
    const { call } = await serve({ pay: spyTool() }, { scope, answer })
    await call("pay")
    await call("pay")
    expect(answer.mock.calls.map(([{ requestedSchema }]) => requestedSchema.properties)).toEqual([{}, {}])
  })

  test.each([
    ["declines", () => ({ action: "decline" })],
    ["cancels", () => ({ action: "cancel" })],
    ["cannot ask", undefined],
  ])("a call is denied where the client %s", async (_, answer) => {
    const pay = spyTool()
    const { call } = await serve({ pay }, { scope: { approve: ["pay"] }, answer })
    expect(await call("pay")).toMatchObject({ isError: true, content: [{ text: expect.stringMatching(/^.B4_E3001/) }] })
    expect(pay.run).not.toHaveBeenCalled()
  })

  test("a path outside the workspace is a question of its own", async () => {
    const read = spyTool(async (_input, { fs }) => ({ result: await fs.readFile("../notes.txt") }))
    const [answer, appRoot] = [accept({}), tempApp({ "notes.txt": "Hello.", "workspace/a": "" })]
    const { text } = await serve({ read }, { scope: { approve: ["read"] }, answer, appRoot })
    expect(await text("read")).toBe("Hello.")
    expect(answer.mock.calls.map(([{ message }]) => message.split(" ")[1])).toEqual(["read", "readFile"])
  })

  test("cancelling aborts the tool's signal", async () => {
    const controller = new AbortController()
    const wait = spyTool((_input, { signal }) => {
      setTimeout(() => controller.abort())
      return once(signal, "abort")
    })
    const { call } = await serve({ wait })
    await expect(call("wait", {}, { signal: controller.signal })).rejects.toThrow()
    await vi.waitFor(() => expect(wait.run).toHaveResolved(), 30_000)
  })

  test("each kind of media has a content block", async () => {
    const data = (type, mimeType) => ({ type, source: { type: "data", value: "AAAA", mimeType } })
    const parts = [
      { type: "text", text: "Here." },
      data("image", "image/png"),
      data("audio", "audio/wav"),
      data("document", "application/pdf"),
      { type: "video", source: { type: "url", value: "https://example.com/a.mp4" } },
      { type: "image", source: { type: "file", value: "file-1" } },
    ]
    const { call } = await serve({ show: spyTool(() => parts) })
    expect((await call("show")).content).toEqual([
      { type: "text", text: "Here." },
      { type: "image", data: "AAAA", mimeType: "image/png" },
      { type: "audio", data: "AAAA", mimeType: "audio/wav" },
      { type: "resource", resource: { uri: "toolc:result/document-3", blob: "AAAA", mimeType: "application/pdf" } },
      { type: "resource_link", uri: "https://example.com/a.mp4", name: "video-4" },
      { type: "text", text: "[image file: file-1]" },
    ])
  })

  // On the older protocol, the state never leaves the server.
  if (mode === "legacy") return
  test("an answer counts only for the call that was asked about", async () => {
    const pay = spyTool()
    const { client } = await serve({ pay }, { scope: { approve: ["pay"] }, answer: accept({}) })
    const send = (cents, more) =>
      client.callTool({ name: "pay", arguments: { cents }, ...more }, { allowInputRequired: true })
    const { requestState } = await send(5)
    const inputResponses = { approval: { action: "accept", content: {} } }
    expect(await send(5, { inputResponses })).toHaveProperty("inputRequests")
    expect(await send(900, { inputResponses, requestState })).toHaveProperty("inputRequests")
    await expect(send(5, { inputResponses, requestState: "made up" })).rejects.toThrow("requestState")
    expect(pay.run).not.toHaveBeenCalled()
    await send(5, { inputResponses, requestState })
    expect(pay.run).toHaveBeenCalledTimes(1)
  })
})

test("over HTTP, an approval passes from one request's server to the next", async () => {
  const [pay, appRoot] = [spyTool(), tempApp()]
  const handler = createMcpHandler(() =>
    createMcpServer(agentRoute({ pay }, { tools: { approve: ["pay"] } }), { appRoot }),
  )
  const fetch = (url, init) => handler.fetch(new Request(url, init))
  const transport = new StreamableHTTPClientTransport(new URL("http://localhost/mcp"), { fetch })
  const answer = accept({})
  const { text } = await connect(transport, { mode: { pin: "2026-07-28" }, answer })
  expect([await text("pay"), answer.mock.calls.length]).toEqual(['"ok"', 1])
})
