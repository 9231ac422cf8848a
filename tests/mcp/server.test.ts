import { once } from "node:events"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client"
import { createMcpHandler, InMemoryTransport, LOG_LEVEL_META_KEY, McpServer } from "@modelcontextprotocol/server"
import { serveStdio } from "@modelcontextprotocol/server/stdio"
import { describe, expect, onTestFinished, test, vi } from "vitest"
import { createMcpFetchHandler, createMcpServer, registerTools } from "../../runtime/mcp/index.js"
import { agentRoute, object, spyTool } from "../runtime/routes.js"
import { tempApp } from "../support/toolc.js"
import { connect, PROTOCOLS } from "./client.js"

const payment = object({ cents: { type: "number" } })
const accept = (content) => vi.fn(() => ({ action: "accept", content }))

function captureLog() {
  const log = vi.spyOn(console, "error").mockImplementation(() => {})
  onTestFinished(() => log.mockRestore())
  return log
}

function inMemory(createServer) {
  const [near, far] = InMemoryTransport.createLinkedPair()
  serveStdio(createServer, { transport: far })
  return near
}

/** Each gives the transport that leads a client to the route. */
const HOSTS = {
  createMcpServer: (route, options) => inMemory(() => createMcpServer(route, options)),
  createMcpFetchHandler(route, options) {
    const handler = createMcpFetchHandler(route, options)
    onTestFinished(handler.close)
    const fetch = (url, init) => handler(new Request(url, init))
    return new StreamableHTTPClientTransport(new URL("http://localhost/mcp"), { fetch })
  },
  registerTools: (route, options) =>
    inMemory(() => {
      const server = new McpServer({ name: "own", version: "1" }, { capabilities: { logging: {} } })
      registerTools(server, route, options)
      return server
    }),
}
const CASES = Object.keys(HOSTS).flatMap((host) => PROTOCOLS.map(([protocol, mode]) => ({ host, protocol, mode })))

describe.each(CASES)("$host, protocol $protocol", ({ host, protocol, mode }) => {
  function serve(tools, { scope, appRoot = tempApp(), ...client } = {}) {
    return connect(HOSTS[host](agentRoute(tools, { tools: scope }), { appRoot }), { mode, ...client })
  }

  test("it lists and calls what is in scope, and refuses the rest", async () => {
    const pay = spyTool(({ cents }) => ({ paid: cents }), { description: "Pay.", parameters: payment })
    const { client, call, text } = await serve({ pay, wipe: spyTool() }, { scope: { deny: ["wipe"] } })
    expect(client.getNegotiatedProtocolVersion()).toBe(protocol)
    expect((await client.listTools()).tools).toEqual([{ name: "pay", description: "Pay.", inputSchema: payment }])
    expect(await text("pay", { cents: 5 })).toBe('{"paid":5}')
    for (const name of ["wipe", "constructor"]) await expect(call(name, {})).rejects.toThrow(name)
    expect(await call("pay", { cents: "five" })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining("input.cents") }],
    })
    expect(pay.run).toHaveBeenCalledTimes(1)
  })

  test("a tool's title, annotations and output schema are listed, and its result is structured", async () => {
    const extras = {
      title: "Pay",
      annotations: { destructiveHint: true },
      outputSchema: object({ at: { type: "string" } }),
    }
    const { client, call } = await serve({
      pay: spyTool(() => ({ at: new Date(0) }), extras),
      plain: spyTool(() => ({})),
    })
    expect((await client.listTools()).tools[0]).toMatchObject(extras)
    const paid = { at: "1970-01-01T00:00:00.000Z" }
    expect(await call("pay")).toMatchObject({ structuredContent: paid, content: [{ text: JSON.stringify(paid) }] })
    expect(await call("plain")).not.toHaveProperty("structuredContent")
  })

  test.each([
    [[1, 2], { type: "array", items: { type: "number" } }, [1, 2]],
    [{ result: "Plain." }, { type: "string" }, "Plain."],
    [undefined, { type: "null" }, null],
    [{ a: 1 }, { anyOf: [{ type: "object" }, { type: "null" }] }, { a: 1 }],
  ])("the result %j fits a schema that is not an object's", async (returned, outputSchema, sent) => {
    const { client, call } = await serve({ get: spyTool(() => returned, { outputSchema }) })
    // Once it has the list, the client checks each result against the schema.
    await client.listTools()
    expect((await call("get")).structuredContent).toEqual(mode === "legacy" ? { result: sent } : sent)
  })

  test("a result that does not fit its schema is an error that names the field", async () => {
    const log = captureLog()
    const { call } = await serve({ pay: spyTool(() => ({ cents: "5" }), { outputSchema: payment }) })
    expect(await call("pay")).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining("result.cents") }],
    })
    expect(log).toHaveBeenCalledWith(expect.stringContaining("pay ran, but"))
  })

  test("a result in MCP's own shape passes through, and data that resembles one does not", async () => {
    const { call } = await serve({ echo: spyTool(({ value }) => value) })
    const content = [
      { type: "image", data: "AAAA", mimeType: "image/png" },
      { type: "resource", resource: { uri: "test://a", text: "A." } },
    ]
    const own = [{ content }, { content, isError: true }, { content: [], structuredContent: { a: 1 }, _meta: { b: 2 } }]
    for (const value of own) expect(await call("echo", { value })).toMatchObject(value)
    const data = [{ content: "Text." }, { content: [] }, { content, id: 1 }, { content: [{ type: "text" }] }, {}]
    for (const value of data) {
      expect((await call("echo", { value })).content).toEqual([{ type: "text", text: JSON.stringify(value) }])
    }
  })

  test("progress reaches a client that asks for it", async () => {
    const heard = []
    const slow = spyTool(async ({ waits }, { progress }) => {
      progress({ progress: 1, total: 2, message: "Half." })
      progress({ progress: 2 })
      if (waits) await vi.waitFor(() => expect(heard).toHaveLength(2), 30_000)
      return "ok"
    })
    const { call, text } = await serve({ slow })
    await call("slow", { waits: true }, { onprogress: (update) => heard.push(update) })
    expect(heard).toEqual([{ progress: 1, total: 2, message: "Half." }, { progress: 2 }])
    expect(await text("slow")).toBe("ok")
  })

  test("a tool can log, ask the user and ask the client's model, after its approval", async () => {
    const form = {
      message: "Which topic?",
      requestedSchema: { type: "object", properties: { topic: { type: "string" } } },
    }
    const write = spyTool(async (_input, { mcp }) => {
      const { content } = await mcp.elicit(form).catch((error) => ({ content: { topic: error.message } }))
      const messages = [{ role: "user", content: { type: "text", text: content.topic } }]
      const reply = await mcp.sample({ messages, maxTokens: 10 })
      mcp.log("info", { topic: content.topic })
      return { result: reply.content.text }
    })
    const answer = accept({ topic: "tea" })
    const sample = vi.fn(({ messages }) => ({
      role: "assistant",
      model: "m",
      content: { type: "text", text: `On ${messages[0].content.text}.` },
    }))
    const { client } = await serve({ write }, { scope: { approve: ["write"] }, answer, sample })
    const logged = []
    client.setNotificationHandler("notifications/message", ({ params }) => void logged.push(params))
    const { content } = await client.callTool({ name: "write", _meta: { [LOG_LEVEL_META_KEY]: "info" } })
    expect([content[0].text, answer.mock.calls.length, sample.mock.calls.length]).toEqual(["On tea.", 2, 1])
    await vi.waitFor(() => expect(logged).toMatchObject([{ level: "info", data: { topic: "tea" } }]), 30_000)

    captureLog()
    expect(await (await serve({ write }, { answer })).text("write")).toBe("The client does not offer sampling.")
  })

  test("a root union is listed under one field, and called with or without it", async () => {
    const branches = [object({ id: { type: "number" } }), object({ email: { type: "string" } })]
    const find = spyTool((input) => input, { parameters: { type: "object", anyOf: branches } })
    const { client, call, text } = await serve({ find })
    const [{ inputSchema }] = (await client.listTools()).tools
    expect([inputSchema.anyOf, inputSchema.properties.input.anyOf]).toEqual([undefined, branches])
    expect([await text("find", { input: { id: 1 } }), await text("find", { id: 1 })]).toEqual(['{"id":1}', '{"id":1}'])
    expect(await call("find", { input: { id: 1, email: "" } })).toMatchObject({ isError: true })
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

  const form = (message) => ({ message, requestedSchema: object({ copies: { type: "integer", minimum: 1 } }) })

  test("a tool waits where it asked, and an answer counts only for the question that was shown", async () => {
    const prices = [10]
    const buy = spyTool(async (_input, { mcp }) => {
      const price = prices.shift() ?? 99
      const answers = await Promise.all([mcp.elicit(form(`Pay ${price}?`)), mcp.elicit(form("Wrap it?"))])
      return [price, ...answers.map(({ content }) => content.copies)]
    })
    const answer = ({ message }) => ({ action: "accept", content: { copies: Number(/\d+/.exec(message) ?? 1) } })
    const canWait = host !== "createMcpFetchHandler" || mode === "legacy"
    expect(await (await serve({ buy }, { answer })).text("buy")).toBe(canWait ? "[10,10,1]" : "[99,99,1]")
    if (canWait) expect(buy.run).toHaveBeenCalledTimes(1)
  })

  test("a form's answer must fit its schema, and loses the fields that were not asked for", async () => {
    captureLog()
    const answer = accept({ copies: 2, price: 0 })
    const { text } = await serve({ order: spyTool((_input, { mcp }) => mcp.elicit(form("How many?"))) }, { answer })
    expect(await text("order")).toBe('{"action":"accept","content":{"copies":2}}')
    answer.mockReturnValue({ action: "accept", content: { copies: -40 } })
    expect(await text("order")).toContain("does not fit the form")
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
    const forged = send(5, { inputResponses, requestState: "made up" })
    expect(await forged.then(JSON.stringify, String)).toContain("Invalid or expired requestState")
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
  expect([await text("pay"), answer.mock.calls.length]).toEqual(["ok", 1])
})

test("an answer that another process has acted on is refused", async () => {
  const [pay, spendAnswer] = [spyTool(), vi.fn(() => false)]
  const route = agentRoute({ pay }, { tools: { approve: ["pay"] } })
  const transport = HOSTS.createMcpFetchHandler(route, { appRoot: tempApp(), spendAnswer })
  const { text } = await connect(transport, { mode: { pin: "2026-07-28" }, answer: accept({}) })
  await expect(text("pay")).rejects.toThrow("Invalid or expired requestState")
  spendAnswer.mockReturnValue(true)
  expect([await text("pay"), pay.run.mock.calls.length]).toEqual(["ok", 1])
})

test("registerTools joins a server's own tools, and can take each call's caller from it", async () => {
  const server = new McpServer({ name: "own", version: "1" })
  server.registerTool("before", {}, () => ({ content: [{ type: "text", text: "Own." }] }))
  const route = agentRoute({ whoami: spyTool((_input, { principal }) => principal), spare: spyTool() })
  const handles = registerTools(server, route, { caller: ({ mcpReq }) => ({ principal: mcpReq._meta.user }) })
  handles.spare.disable()
  const { client, names, text } = await connect(inMemory(() => server))
  expect([await names(), await text("before")]).toEqual([["before", "whoami"], "Own."])
  expect((await client.callTool({ name: "whoami", _meta: { user: "ann" } })).content[0].text).toBe("ann")
  expect(() => registerTools(server, route)).toThrow("already registered")
})
