// Times `toolc mcp` from its start to the answer of `tools/list`, beside a server with the same tools that is written with
// the MCP SDK and zod, and already compiled to JavaScript.
//   npm run build && tsx bench/mcp.ts BINARY

import assert from "node:assert/strict"
import { rmSync } from "node:fs"
import { join, resolve } from "node:path"
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { linkPackages, repository, tempFolder, writeFiles } from "../tests/support/files.js"

const RUNS = 11
const SCHEMA = 'z.object({ query: z.string().min(1).describe("Words."), limit: z.number().int().optional() })'

const TOOL = `import { z } from "zod"
export const schema = ${SCHEMA}
/** Find. */
export default (input: z.infer<typeof schema>) => input.query
`

const plainServer = (names: readonly string[]): string => `import { McpServer } from "@modelcontextprotocol/server"
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio"
import { z } from "zod"
const server = new McpServer({ name: "plain", version: "1" })
for (const name of ${JSON.stringify(names)}) {
  server.registerTool(name, { description: "Find.", inputSchema: ${SCHEMA} }, ({ query }) => ({ content: [{ type: "text", text: query }] }))
}
await server.connect(new StdioServerTransport())
`

const binary = resolve(process.argv[2] ?? assert.fail("usage: tsx bench/mcp.ts BINARY"))

async function timeToList(cwd: string, args: string[], count: number): Promise<number> {
  const client = new Client({ name: "bench", version: "1" })
  const env = { TOOLC_BINARY: binary }
  const started = performance.now()
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env, stderr: "ignore" }))
  const { tools } = await client.listTools()
  const elapsed = performance.now() - started
  assert.equal(tools.length, count)
  assert.match(JSON.stringify(await client.callTool({ name: "find7", arguments: { query: "needle" } })), /needle/)
  await client.close()
  return elapsed
}

const median = (times: readonly number[]): number => Math.round(times.toSorted((a, b) => a - b)[RUNS >> 1] ?? 0)

for (const count of [20, 1000]) {
  const root = tempFolder("toolc-bench-")
  const names = Array.from({ length: count }, (_, index) => `find${index}`)
  const tools = Object.fromEntries(names.map((name) => [`src/tools/${name}.ts`, TOOL]))
  writeFiles(root, { ...tools, "package.json": '{ "type": "module" }', "plain.js": plainServer(names) })
  linkPackages(root, ["toolc", "zod", "@modelcontextprotocol/server"])
  const [toolc, plain]: [number[], number[]] = [[], []]
  for (let run = 0; run < RUNS; run++) {
    toolc.push(await timeToList(root, [join(repository, "bin/toolc.js"), "mcp"], count))
    plain.push(await timeToList(root, ["plain.js"], count))
  }
  rmSync(root, { recursive: true })
  console.log(JSON.stringify({ tools: count, toolcMs: median(toolc), plainMs: median(plain) }))
}
