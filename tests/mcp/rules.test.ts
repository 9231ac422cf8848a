// The protocol's rules on sizes, sessions, headers and names.

import { readFileSync } from "node:fs"
import { join } from "node:path"
import { InMemoryTransport } from "@modelcontextprotocol/server"
import { expect, test } from "vitest"
import { createMcpFetchHandler, createMcpServer } from "../../runtime/mcp/index.js"
import { agentRoute, object, spyTool } from "../runtime/routes.js"
import { installedApp, tempApp } from "../support/toolc.js"
import { connect } from "./client.js"
import { eventually, listen, overHttp } from "./served.js"

async function connectTo(tools) {
  const [near, far] = InMemoryTransport.createLinkedPair()
  await createMcpServer(agentRoute(tools), { appRoot: tempApp() }).connect(far)
  return connect(near)
}

function send(handler, headers, message, method = "POST") {
  const json = { "content-type": "application/json", accept: "application/json, text/event-stream" }
  const body = message && JSON.stringify({ jsonrpc: "2.0", id: 1, ...message })
  return handler(new Request("http://localhost/mcp", { method, headers: { ...json, ...headers }, body }))
}

test("a long list comes in pages", async () => {
  const long = spyTool(undefined, { description: "é".repeat(1_000_000) })
  const { client, names } = await connectTo({ a: long, b: long, c: long })
  const page = (cursor) => client.request({ method: "tools/list", params: { cursor } })
  const { tools, nextCursor } = await page()
  expect([tools.length, (await page(nextCursor)).nextCursor]).toEqual([2, undefined])
  expect(await names()).toEqual(["a", "b", "c"])
  await expect(page("made-up")).rejects.toMatchObject({ code: -32602 })
})

test("a result or a log message that would end the connection is not sent", async () => {
  const huge = "é".repeat(5_300_000)
  const { client, call } = await connectTo({ dump: spyTool((_, { mcp }) => mcp.log("info", huge) ?? huge) })
  const logged = []
  client.setNotificationHandler("notifications/message", ({ params }) => logged.push(params.data))
  const tooLarge = expect.stringContaining("larger than 10 MiB")
  expect(await call("dump")).toEqual({ isError: true, content: [{ type: "text", text: tooLarge }] })
  expect(logged).toEqual([tooLarge])
})

test("a name that clients refuse is an error", () => {
  expect(() => createMcpServer(agentRoute({ größe: spyTool() }))).toThrow('refuse a tool called "größe"')
})

test("an ended session gets 404 from the process that had it, and from no other", async () => {
  const [own, other] = [1, 2].map(() => createMcpFetchHandler(agentRoute({})))
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } }
  const [opened] = await Promise.all([own, other].map((handler) => send(handler, {}, { method: "initialize", params })))
  const session = { "mcp-session-id": opened.headers.get("mcp-session-id") }
  expect((await send(other, session, { method: "ping" })).status).toBe(200)
  await send(own, session, undefined, "DELETE")
  expect((await send(own, session, { method: "ping" })).status).toBe(404)
})

test("a tool runs only with the values that the headers mirror", async () => {
  const place = object({ region: { type: "string", "x-mcp-header": "Region" } })
  const query = spyTool(undefined, { parameters: object({ place }) })
  const handler = createMcpFetchHandler(agentRoute({ query }), { appRoot: tempApp() })
  const meta = { protocolVersion: "2026-07-28", clientInfo: { name: "test", version: "1" }, clientCapabilities: {} }
  const _meta = Object.fromEntries(Object.entries(meta).map(([key, it]) => [`io.modelcontextprotocol/${key}`, it]))
  const routing = { "mcp-protocol-version": meta.protocolVersion, "mcp-method": "tools/call", "mcp-name": "query" }
  async function call(place) {
    const message = { method: "tools/call", params: { name: "query", arguments: { place }, _meta } }
    return (await send(handler, { ...routing, "mcp-param-region": "eu" }, message)).json()
  }
  expect((await call({ region: "us" })).error.code).toBe(-32020)
  expect((await call('{"region":"us"}')).result.isError).toBe(true)
  await call({ region: "eu" })
  expect(query.run.mock.calls.map(([input]) => input)).toEqual([{ place: { region: "eu" } }])
})

test.runIf(process.platform === "linux")("a blocked tool and its child end with a server that is killed", async () => {
  const root = installedApp({
    "src/tools/work.ts": `import { spawn } from "node:child_process"
      /** Work. */
      export default () => {
        console.error("pids", process.pid, spawn("sleep", ["70"]).pid + ".")
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 70_000)
      }`,
  })
  const { url, child, log, logged } = await listen(root)
  const { call } = await connect(overHttp(url))
  call("work").catch(() => {})
  await logged(/pids \d+ \d+\./)
  const pids = /pids (\d+) (\d+)/.exec(log()).slice(1)
  function runs(pid) {
    try {
      return !readFileSync(join("/proc", pid, "stat"), "utf8").includes(") Z ")
    } catch {
      return false
    }
  }
  expect(pids.filter(runs)).toEqual(pids)
  child.kill("SIGKILL")
  await eventually(() => expect(pids.filter(runs)).toEqual([]))
})
