// The same tools on each kind of MCP server.

import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { linkPackages, repository, writeFiles } from "../tests/support/files.js"

export interface Server {
  /** The arguments of Node, for stdio and for HTTP. */
  readonly stdio: readonly string[]
  readonly http: readonly string[]
  readonly build?: readonly string[]
  /** What the build makes for HTTP. */
  readonly file?: string
}

/** xmcp takes its port when it is built, so all servers use this one in turn. */
export const PORT = 18_417

const FIELDS = '{ query: z.string().min(1).describe("Words."), limit: z.number().int().optional() }'
const RESULT = '({ content: [{ type: "text" as const, text: query }] })'
const LAUNCHER = join(repository, "bin/toolc.js")
const BUNDLE = ".b4/mcp/server.mjs"

const TOOL = `import { z } from "zod"
export const schema = z.object(${FIELDS})
/** Find. */
export default (input: z.infer<typeof schema>) => input.query
`

const xmcpTool = (name: string): string => `import { z } from "zod"
export const schema = ${FIELDS}
export const metadata = { name: "${name}", description: "Find." }
export default ({ query }: { query: string }) => ${RESULT}
`

const plainServer = (names: readonly string[]): string => `import { McpServer } from "@modelcontextprotocol/server"
import { z } from "zod"
const schemas = ${JSON.stringify(names)}.map((name) => [name, z.object(${FIELDS})])
export function create() {
  const server = new McpServer({ name: "plain", version: "1" })
  for (const [name, inputSchema] of schemas) {
    server.registerTool(name, { description: "Find.", inputSchema }, ({ query }) => ${RESULT.replace(" as const", "")})
  }
  return server
}
`

const PLAIN_STDIO = `import { StdioServerTransport } from "@modelcontextprotocol/server/stdio"
import { create } from "./plain.js"
await create().connect(new StdioServerTransport())
`

const PLAIN_HTTP = `import { serve } from "@hono/node-server"
import { createMcpHandler } from "@modelcontextprotocol/server"
import { create } from "./plain.js"
const handler = createMcpHandler(create)
serve({ fetch: (request) => handler.fetch(request), hostname: "127.0.0.1", port: ${PORT} }, () => console.log(":${PORT}"))
`

/** Writes the app that toolc's servers and the plain one share. */
export function ownServers(root: string, names: readonly string[]): Record<string, Server> {
  writeFiles(root, {
    ...Object.fromEntries(names.map((name) => [`src/tools/${name}.ts`, TOOL])),
    "package.json": '{ "type": "module" }',
    "plain.js": plainServer(names),
    "stdio.js": PLAIN_STDIO,
    "http.js": PLAIN_HTTP,
  })
  linkPackages(root, ["toolc", "zod", "@modelcontextprotocol/server", "@hono/node-server"])
  const http = ["--http", String(PORT)]
  return {
    plain: { stdio: ["stdio.js"], http: ["http.js"] },
    "toolc mcp": { stdio: [LAUNCHER, "mcp"], http: [LAUNCHER, "mcp", ...http] },
    bundle: { stdio: [BUNDLE], http: [BUNDLE, ...http], build: [LAUNCHER, "build", "--target", "mcp"], file: BUNDLE },
  }
}

/** Its compiler takes over 100 MB, so it is installed here and is no dependency of the project. */
export function xmcpServer(root: string, names: readonly string[]): Server {
  const config = { stdio: true, http: { port: PORT, host: "127.0.0.1" }, paths: { prompts: false, resources: false } }
  writeFiles(root, {
    ...Object.fromEntries(names.map((name) => [`src/tools/${name}.ts`, xmcpTool(name)])),
    "package.json": '{ "name": "bench", "version": "1.0.0" }',
    "tsconfig.json": '{ "compilerOptions": { "skipLibCheck": true }, "include": ["src"] }',
    "xmcp.config.ts": `export default ${JSON.stringify({ ...config, typescript: { skipTypeCheck: true } })}`,
  })
  const packages = ["xmcp@1.1.3", "@xmcp-dev/compiler@1.1.3", "zod@4.6.7"]
  execFileSync("npm", ["install", "--silent", "--no-audit", "--no-fund", ...packages], { cwd: root })
  const build = ["node_modules/xmcp/dist/cli.js", "build"]
  return { stdio: ["dist/stdio.js"], http: ["dist/http.js"], build, file: "dist/http.js" }
}
