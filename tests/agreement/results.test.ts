import { InMemoryTransport } from "@modelcontextprotocol/server"
import { serveStdio } from "@modelcontextprotocol/server/stdio"
import { expect, test } from "vitest"
import { createMcpServer } from "../../runtime/mcp/index.js"
import { connect } from "../mcp/client.js"
import { appWith, loadBuilt, reported } from "../schemas/app.js"
import { table } from "./table.js"

// A row without `sent` is content, which has no output schema.
test("the output schema of a result's type describes the value that the runtime unwraps", async () => {
  const rows = table("results")
  const tools = rows.map(({ type, returns }, at) => [
    `t${at}`,
    `/** Answer. */\nexport default (): ${type} => (${JSON.stringify(returns)})`,
  ])
  const root = appWith(Object.fromEntries(tools), { "b4.config.ts": "export default { outputSchemas: true }" })
  expect(reported(root, "build", "--no-checker")).toEqual([])
  const { route } = await loadBuilt(root)
  const [near, far] = InMemoryTransport.createLinkedPair()
  serveStdio(() => createMcpServer(route), { transport: far })
  const { call } = await connect(near, { mode: { pin: "2026-07-28" } })

  for (const [at, { type, sent }] of rows.entries()) {
    const { isError, structuredContent } = await call(`t${at}`, {})
    expect.soft({ isError, structuredContent }, type).toEqual({ structuredContent: sent })
  }
})
