import { once } from "node:events"
import { request } from "node:http"
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client"
import { describe, expect, onTestFinished, test, vi } from "vitest"
import { allow, reject } from "../../runtime/index.js"
import { createMcpFetchHandler } from "../../runtime/mcp/index.js"
import { agentRoute, spyTool } from "../runtime/routes.js"
import { writeFiles } from "../support/files.js"
import { installedApp, tempApp, toolc } from "../support/toolc.js"
import { connect, PROTOCOLS } from "./client.js"
import { eventually, listen, overHttp } from "./served.js"

const PING = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" })
const HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" }

/** Unlike `fetch`, this lets a test set `Host`. */
async function statusOf(url, headers = {}, body = PING) {
  const [response] = await once(
    request(url, { method: "POST", headers: { ...HEADERS, ...headers } }).end(body),
    "response",
  )
  return response.resume().statusCode
}

const GUARDED = {
  "src/auth.ts": `export default {
    authenticate: ({ headers }: { headers: Record<string, string> }) =>
      headers.authorization ? { id: headers.authorization, shout() { return this.id.toUpperCase() } } : undefined,
  }`,
  "src/middleware.ts": `import { allow, defineMiddleware, reject } from "toolc"
    let calls = 0
    export default defineMiddleware(({ headers, url, routeId, body }) => {
      if (headers["x-crash"]) throw new Error("The database is down.")
      if ((body as { method?: string })?.method === "tools/call") calls++
      return headers["x-plan"] === "free" ? reject(402, { error: "Pay first." }) : allow({ url, routeId, calls })
    })`,
  "src/tools/whoami.ts": `import type { B4ToolContext } from "toolc"
    export default (_: {}, { principal, middleware }: B4ToolContext) => ({ name: principal.shout(), ...middleware })`,
}

describe("toolc mcp --http", () => {
  test("auth and the middleware run once for each request, and tools get that request's caller", async () => {
    const { url, log, logged } = await listen(installedApp(GUARDED))
    expect(url.href).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/)
    let calls = 0
    for (const [, mode] of PROTOCOLS) {
      const as = (authorization) => connect(overHttp(new URL("?from=test", url), { authorization }), { mode })
      for (const [name, { text }] of Object.entries({ ANN: await as("ann"), BOB: await as("bob") })) {
        expect(JSON.parse(await text("whoami"))).toEqual({ name, url: "/mcp?from=test", routeId: "/", calls: ++calls })
      }
      await expect(connect(overHttp(url), { mode })).rejects.toThrow()
    }

    const post = (headers) => fetch(url, { method: "POST", body: PING, headers: { ...HEADERS, ...headers } })
    const anonymous = await post({})
    expect([anonymous.status, anonymous.headers.get("www-authenticate")]).toEqual([401, "Bearer"])
    const unpaid = await post({ authorization: "ann", "x-plan": "free" })
    expect([unpaid.status, await unpaid.json()]).toEqual([402, { error: "Pay first." }])
    const crashed = await post({ authorization: "ann", "x-crash": "1" })
    expect([crashed.status, (await crashed.text()).includes("database")]).toEqual([500, false])
    await logged(/The database is down.*\n.*middleware\.ts:4/)

    const transport = overHttp(url, { authorization: "ann" })
    await connect(transport)
    expect(await statusOf(url, { "mcp-session-id": transport.sessionId })).toBe(401)
    expect(log()).not.toContain("warning")
  })

  test("it refuses foreign pages and names, bad bodies and ended sessions, and ends on a signal", async () => {
    const root = installedApp({ "src/tools/a.ts": "export default () => 1" })
    const proxied = ["--allow-host", "https://Tools.example:8443"]
    expect(toolc(root, "mcp", "--http", "0", ...proxied)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("--no-auth"),
    })
    const { url, child, exited } = await listen(root, [...proxied, "--no-auth"])
    const cases = [
      [{}, 200],
      [{ host: `localhost:${url.port}`, origin: "http://localhost:6274" }, 200],
      [{ host: "tools.example", origin: "https://tools.example" }, 200],
      [{ host: "other.example" }, 403],
      [{ host: "localhost.other.example" }, 403],
      [{ origin: "https://other.example" }, 403],
      [{ origin: "null" }, 403],
      [{ "content-type": "text/plain" }, 415],
      [{ "mcp-session-id": "made-up" }, 404],
    ]
    for (const [headers, status] of cases) expect([headers, await statusOf(url, headers)]).toEqual([headers, status])
    expect([await statusOf(url, {}, "{"), await statusOf(new URL("/sse", url))]).toEqual([400, 404])

    const transport = overHttp(url)
    await connect(transport)
    const session = { "mcp-session-id": transport.sessionId }
    expect(await statusOf(url, session)).toBe(200)
    await transport.terminateSession()
    expect(await statusOf(url, session)).toBe(404)

    expect(toolc(root, "mcp", "--http", url.port)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("another port"),
    })
    await connect(overHttp(url))
    child.kill()
    expect(await exited).toEqual([0, null])
  })

  test("a guard that can't run keeps the server from starting, and one that is added takes effect", async () => {
    const withAuth = (source) => installedApp({ "src/tools/a.ts": "export default () => 1", "src/auth.ts": source })
    for (const source of ["export const other = 1", 'throw new Error("No key.")\nexport default {}']) {
      expect(toolc(withAuth(source), "mcp", "--http", "0")).toMatchObject({
        status: 1,
        stderr: expect.stringContaining("auth.ts"),
      })
    }
    const root = installedApp({ "src/tools/a.ts": "export default () => 1" })
    const { url, log } = await listen(root, ["--watch"])
    expect([await statusOf(url), log().includes("warning")]).toEqual([200, false])
    writeFiles(root, { "src/auth.ts": GUARDED["src/auth.ts"] })
    await eventually(async () => expect(await statusOf(url)).toBe(401))
  })
})

describe("createMcpFetchHandler", () => {
  const url = new URL("https://tools.example/api/mcp")
  const post = (handler, headers) =>
    handler(new Request(url, { method: "POST", body: PING, headers: { ...HEADERS, ...headers } }))

  function handlerFor(tools, options = {}, scope = {}) {
    const handler = createMcpFetchHandler(agentRoute(tools, { tools: scope }), { appRoot: tempApp(), ...options })
    onTestFinished(handler.close)
    return handler
  }

  /** Requests go to each handler in turn, as behind a load balancer. */
  function through(handlers, headers = {}) {
    let requests = 0
    const fetch = (input, init) => handlers[requests++ % handlers.length](new Request(input, init))
    return new StreamableHTTPClientTransport(url, { fetch, requestInit: { headers } })
  }

  test.each(PROTOCOLS)("on protocol %s it runs the guards, and asks for approval", async (_protocol, mode) => {
    const pay = spyTool((_input, { principal, middleware }) => ({ principal, middleware }))
    const auth = { authenticate: ({ headers }) => headers.authorization && { id: headers.authorization } }
    const middleware = ({ headers }) => (headers["x-shut"] ? reject(423) : allow({ plan: "gold" }))
    const handler = handlerFor({ pay }, { auth, middleware }, { approve: ["pay"] })
    const answer = vi.fn(() => ({ action: "accept", content: {} }))
    const { text } = await connect(through([handler], { authorization: "ann" }), { mode, answer })
    expect(JSON.parse(await text("pay"))).toMatchObject({ principal: { id: "ann" }, middleware: { plan: "gold" } })
    expect(answer).toHaveBeenCalledTimes(1)
    const refused = [await post(handler, {}), await post(handler, { authorization: "ann", "x-shut": "1" })]
    expect(refused.map(({ status }) => status)).toEqual([401, 423])
  })

  test("a page must be named in allowedOrigins, and a name in allowedHosts where that is given", async () => {
    const status = async (options, headers) => (await post(handlerFor({}, options), headers)).status
    const page = { host: "tools.example", origin: "https://tools.example" }
    expect([await status({}, { host: "tools.example" }), await status({}, page)]).toEqual([200, 403])
    expect(await status({ allowedOrigins: ["tools.example"] }, page)).toBe(200)
    expect(await status({ allowedHosts: ["other.example"] }, { host: "tools.example" })).toBe(403)
  })

  test("several processes serve one client, and share approvals by their secret", async () => {
    const tools = { free: spyTool(), pay: spyTool() }
    const pair = (...secrets) =>
      secrets.map((approvalSecret) => handlerFor(tools, { approvalSecret }, { approve: ["pay"] }))
    const [one, other] = ["a".repeat(32), "b".repeat(32)]
    const modern = { mode: PROTOCOLS[1][1], answer: () => ({ action: "accept", content: {} }) }
    expect(await (await connect(through(pair(one, one)), modern)).text("pay")).toBe("ok")
    await expect((await connect(through(pair(one, other)), modern)).text("pay")).rejects.toThrow("requestState")
    const { text } = await connect(through(pair(one, one)))
    expect([await text("free"), await text("free")]).toEqual(["ok", "ok"])
    expect(() => pair("short")).toThrow("32 characters")
  })
})
