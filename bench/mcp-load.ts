// Calls over HTTP on the 2026 protocol, by hand, since the official client would cost more than the server.

import assert from "node:assert/strict"
import { once } from "node:events"
import { Agent, request } from "node:http"
import { text } from "node:stream/consumers"
import { PORT } from "./mcp-servers.js"

const VERSION = "2026-07-28"
const META = {
  "io.modelcontextprotocol/protocolVersion": VERSION,
  "io.modelcontextprotocol/clientInfo": { name: "bench", version: "1" },
  "io.modelcontextprotocol/clientCapabilities": {},
}
const headers = {
  "content-type": "application/json",
  accept: "application/json, text/event-stream",
  "mcp-protocol-version": VERSION,
  "mcp-method": "tools/call",
  "mcp-name": "find7",
}

const agent = new Agent({ keepAlive: true })
let lastId = 0

/** Rejects unless the answer is this very call's. */
export async function call(): Promise<void> {
  const id = ++lastId
  const params = { name: "find7", arguments: { query: `needle${id}.` }, _meta: META }
  const sent = request({ host: "127.0.0.1", port: PORT, path: "/mcp", method: "POST", agent, headers })
  const [response] = await once(
    sent.end(JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params })),
    "response",
  )
  const answer = await text(response)
  assert.ok(answer.includes(params.arguments.query), answer)
}

export async function callsPerSecond(clients: number, each: number): Promise<number> {
  const started = performance.now()
  const client = async (): Promise<void> => {
    for (let made = 0; made < each; made++) await call()
  }
  await Promise.all(Array.from({ length: clients }, client))
  return (clients * each * 1000) / (performance.now() - started)
}

export function hangUp(): void {
  agent.destroy()
}
