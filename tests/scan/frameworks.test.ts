// Each framework's form is scanned, and then run with the real library, which says what it would show a model.

import { execFile } from "node:child_process"
import { readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { promisify } from "node:util"
import { expect, test } from "vitest"
import { linkPackages, repository, tempFolder, writeFiles } from "../support/files.js"
import { scanned } from "./support.js"

const SHAPES = `import { z } from "zod"
const UNITS = ["c", "f"]
export const shape = {
  /** No library sees a comment. */
  city: z.string().min(2).describe("Where."),
  unit: z.enum(UNITS).describe(\`One of \${UNITS.join(", ")}.\`),
  days: z.array(z.number().int().min(0).max(6)).max(7),
  link: z.url().regex(/^https/),
}
export const input = z.object(shape)`

const IMPORTS = 'import { z } from "zod"\nimport { input, shape } from "./shapes.js"\n'

/** Lists the tools of the `server` that tools.js exports. */
const OVER_MCP = `import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js"
const [near, far] = InMemoryTransport.createLinkedPair()
await tools.server.connect(far)
const client = new Client({ name: "test", version: "1" })
await client.connect(near)
listed = (await client.listTools()).tools`

const FRAMEWORKS = {
  "version 1 of the MCP SDK": {
    packages: ["@modelcontextprotocol/sdk"],
    tools: `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js"
      export const server = new McpServer({ name: "a", version: "1" })
      const reply = async () => ({ content: [] })
      server.tool("bare", reply)
      server.tool("described", "No input.", reply)
      server.tool("shaped", shape, reply)
      server.tool("hinted", "Hinted.", { readOnlyHint: true }, reply)
      server.tool("whole", "All of it.", shape, { destructiveHint: false }, reply)
      server.registerTool("new", { title: "New", description: "New.", inputSchema: input, outputSchema: { n: z.number().default(1) } }, reply)
      const bound = server.tool.bind(server)
      bound("bound", "Bound.", reply)
      server.registerTool.call(server, "called", { description: "Called." }, reply)
      server.tool.apply(server, ["applied", shape, reply])
      server.experimental.tasks.registerToolTask("task", { inputSchema: shape }, { createTask: reply })
      const sizes = new Map([["small", 0.5], ["large", 1.005]])
      for (const [name, size] of sizes) server.tool(name, [size.toFixed(0), size.toFixed(2), (12e5).toLocaleString("en-US")].join(" "), reply)
      const prompt = { name: "review", description: "No tool.", schema: shape, handler: reply }
      server.registerPrompt(prompt.name, { description: prompt.description, argsSchema: prompt.schema }, prompt.handler)`,
    list: OVER_MCP,
  },
  "a subclass of the MCP SDK's server": {
    packages: ["@modelcontextprotocol/sdk"],
    tools: `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js"
      class Prefixing extends McpServer {
        registerTool(name, settings, run) {
          return super.registerTool("app_" + name, { ...settings, description: settings.description + " More." }, run)
        }
      }
      export const server = new Prefixing({ name: "a", version: "1" })
      server.registerTool("a", { description: "A." }, () => {})
      class Base {
        verb = "Gets"
        get fields() { return shape }
        text() { return this.verb }
        add(to) { to.registerTool("b", { description: this.text(), inputSchema: this.fields }, () => {}) }
      }
      class Finder extends Base {
        verb = "Finds"
        get fields() { return { ...super.fields, more: z.string() } }
        text() { return super.text() + " it." }
      }
      new Finder().add(server)`,
    list: OVER_MCP,
  },
  "version 2 of the MCP SDK": {
    packages: ["@modelcontextprotocol/server"],
    tools: `import { McpServer } from "@modelcontextprotocol/server"
      export const server = new McpServer({ name: "a", version: "1" })
      for (const name of ["one", "two"]) {
        const settings = { description: \`Tool \${name}.\`, inputSchema: input.extend({ [name]: z.boolean().optional() }) }
        server.registerTool(name, { ...settings, annotations: { readOnlyHint: name === "one" } }, () => ({ content: [] }))
      }`,
    list: OVER_MCP,
  },
  "a handler of tools/list": {
    packages: ["@modelcontextprotocol/sdk", "zod-to-json-schema"],
    tools: `import { Server } from "@modelcontextprotocol/sdk/server/index.js"
      import { ListToolsRequestSchema as Listing } from "@modelcontextprotocol/sdk/types.js"
      import { z as z3 } from "zod/v3"
      import { zodToJsonSchema } from "zod-to-json-schema"
      const written = { name: "written", description: "JSON.", inputSchema: { type: "object", properties: { a: { type: "string", maxLength: 3 } } } }
      const piped = z.object({ n: z.string().transform(Number).pipe(z.number()) })
      const without = ({ $schema, ...rest }) => { delete rest.required; return rest }
      class App {
        constructor() {
          this.server = new Server({ name: "a", version: "1" }, { capabilities: { tools: {} } })
          this.listen()
        }
        listen() {
          this.server.setRequestHandler(Listing, async () => ({
            tools: [
              written,
              { name: "four", description: "Zod 4.", inputSchema: z.toJSONSchema(input) },
              { name: "out", inputSchema: z.toJSONSchema(piped) },
              { name: "in", inputSchema: z.toJSONSchema(piped, { io: "input" }) },
              { name: "spread", inputSchema: { title: "Kept.", type: "array", ...z.toJSONSchema(input), required: ["city"] } },
              { name: "rest", inputSchema: without(z.toJSONSchema(input)) },
              { name: "three", description: "Zod 3.", inputSchema: zodToJsonSchema(z3.object({ n: z3.number().min(1).optional() })) },
            ],
          }))
        }
      }
      export const { server } = new App()`,
    list: OVER_MCP,
  },
  FastMCP: {
    packages: ["fastmcp"],
    tools: `import { FastMCP } from "fastmcp"
      export const server = new FastMCP({ name: "a", version: "1.0.0" })
      server.addTool({ name: "weather", description: "Weather.", parameters: input, annotations: { title: "W" }, execute: async () => "" })
      server.addTools([{ name: "ping", description: "Ping.", execute: async () => "" }, { name: "bare", execute: async () => "" }])`,
    list: OVER_MCP,
  },
  "Claude's agent SDK": {
    packages: ["@anthropic-ai/claude-agent-sdk"],
    tools: `import { createSdkMcpServer, tool } from "@anthropic-ai/claude-agent-sdk"
      const tools = [
        tool("weather", "Weather.", { unit: z.enum(["c", "f"]), days: z.array(z.number()).optional() }, async () => ({ content: [] }), { annotations: { readOnlyHint: true } }),
        tool("ping", "Ping.", {}, async () => ({ content: [] })),
      ]
      export const server = createSdkMcpServer({ name: "a", tools }).instance`,
    list: OVER_MCP,
  },
  "the AI SDK": {
    packages: ["ai"],
    tools: `import { dynamicTool, jsonSchema, tool as define } from "ai"
      const weatherTool = define({ description: "Weather.", inputSchema: input, execute: async () => 1 })
      const lookUp = (kind) => define({ description: \`Find a \${kind}.\`, inputSchema: z.object({ [kind]: z.string() }) })
      export const all = () => ({
        weather: weatherTool,
        user: lookUp("user"),
        order: lookUp("order"),
        raw: dynamicTool({ description: "Raw.", inputSchema: jsonSchema({ type: "object", properties: { a: { type: "number" } } }) }),
        ask: { description: "For the client.", inputSchema: input },
        ...Object.fromEntries(["x", "y"].map((kind) => [kind, lookUp(kind)])),
        plain: { description: "Plain.", inputSchema: input, execute: async () => 1 },
      })`,
    list: `import { asSchema } from "ai"
      for (const [name, { description, inputSchema }] of Object.entries(tools.all())) {
        listed.push({ name, description, inputSchema: await asSchema(inputSchema).jsonSchema })
      }`,
  },
  LangChain: {
    packages: ["@langchain/core"],
    tools: `import { DynamicStructuredTool, DynamicTool, StructuredTool, Tool, tool } from "@langchain/core/tools"
      class Search extends StructuredTool {
        name = "search"
        description = "Search."
        schema = input
        async _call() {}
      }
      class Echo extends Tool {
        name = "echo"
        description = "Echo."
        async _call() {}
      }
      export const all = [
        new Echo(),
        tool(async () => "", { name: "described", schema: input.describe("By its schema.") }),
        tool(async () => "", { name: "string", description: "String.", schema: z.string() }),
        tool(async () => "", { name: "weather", description: "Weather.", schema: input }),
        tool(async () => "", { name: "terse", schema: input }),
        new DynamicStructuredTool({ name: "dynamic", description: "Dynamic.", schema: input, func: async () => "" }),
        new DynamicTool({ name: "text", description: "Text.", func: async () => "" }),
        new Search(),
      ]`,
    list: `import { convertToOpenAIFunction } from "@langchain/core/utils/function_calling"
      listed = tools.all.map((tool) => convertToOpenAIFunction(tool)).map((it) => ({ ...it, inputSchema: it.parameters }))`,
  },
  Mastra: {
    packages: ["@mastra/core"],
    tools: `import { createTool } from "@mastra/core/tools"
      import { createStep } from "@mastra/core/workflows"
      export const step = createStep({ id: "step", description: "No tool.", inputSchema: input, outputSchema: input, execute: async () => 1 })
      export const weather = createTool({ id: "get-weather", description: "Weather.", inputSchema: input, execute: async () => 1 })`,
    list: `const { id, description, inputSchema } = tools.weather
      listed.push({ name: id, description, inputSchema: inputSchema["~standard"].jsonSchema.input({ target: "draft-07" }) })`,
  },
  "OpenAI's agent SDK": {
    packages: ["@openai/agents-core"],
    tools: `import { Agent, tool } from "@openai/agents-core"
      export const weather = tool({ name: "get weather-now", description: "Weather.", parameters: input, execute: async () => "" })
      async function lookUp() {}
      export const byFunction = tool({ description: "Declared.", parameters: input, execute: lookUp })
      export const inline = tool({ description: "Inline.", parameters: input, async execute() {} })
      export const agent = new Agent({ name: "a" }).asTool({ toolName: "ask-agent", toolDescription: "Asks." })`,
    list: "listed = Object.values(tools).map(({ name, description, parameters }) => ({ name, description, parameters }))",
  },
}

const SPELLING = ["$schema", "additionalProperties"]

/** A schema without what differs between two spellings of it. */
function gist(schema) {
  const text = JSON.stringify(schema ?? null, (key, value) => {
    const isEmpty = ["required", "properties"].includes(key) && Object.keys(value).length === 0
    return SPELLING.includes(key) || isEmpty ? undefined : value
  })
  return JSON.parse(text)
}

function comparable(tools) {
  const sorted = tools.toSorted((left, right) => left.name.localeCompare(right.name))
  return sorted.map(({ name, title, description, annotations, outputSchema, inputSchema, parameters }) => ({
    name,
    title,
    description: description ?? "",
    annotations,
    input: gist(inputSchema ?? parameters),
    output: gist(outputSchema),
  }))
}

/** Scans `files` as a bare clone, and then installs `packages` to run `script`. */
async function expectAgreement(packages, files, script) {
  const root = tempFolder("toolc-scan-")
  try {
    const own = JSON.parse(readFileSync(join(repository, "package.json"), "utf8")).devDependencies
    const dependencies = Object.fromEntries([...packages, "zod"].map((name) => [name, own[name] ?? "*"]))
    writeFiles(root, {
      "package.json": JSON.stringify({ type: "module", dependencies }),
      "shapes.js": SHAPES,
      ...files,
    })
    const { tools, diagnostics } = scanned(root)
    expect(diagnostics).toEqual([])

    linkPackages(root, [...new Set([...packages, "zod", "@modelcontextprotocol/sdk"])])
    writeFiles(root, { "list.js": `let listed = []\n${script}\nconsole.log(JSON.stringify(listed))\nprocess.exit()` })
    const { stdout } = await promisify(execFile)(process.execPath, ["list.js"], { cwd: root })
    const listed = JSON.parse(stdout.trim().split("\n").at(-1) ?? "")
    expect(listed).not.toEqual([])
    expect(comparable(tools)).toEqual(comparable(listed))
  } finally {
    rmSync(root, { recursive: true })
  }
}

test.concurrent.each(Object.entries(FRAMEWORKS))("a scan shows what %s lists", async (_, { packages, tools, list }) => {
  await expectAgreement(packages, { "tools.js": IMPORTS + tools }, `import * as tools from "./tools.js"\n${list}`)
})

test.concurrent("a scan shows what xmcp lists", async () => {
  const files = {
    "src/tools/weather.js": `export { shape as schema } from "../../shapes.js"
      export const metadata = { name: "get-weather", description: "Weather.", annotations: { readOnlyHint: true } }
      export default async () => ""`,
    "src/tools/ping.js": 'export default () => "pong"',
    "src/prompts/review.js":
      'export const metadata = { name: "review", description: "No tool." }\nexport default () => ""',
    // xmcp's bundler gives its runtime these values.
    ".xmcp/server.js": `import { createRequire } from "node:module"
      const paths = ["src/tools/weather.js", "src/tools/ping.js"]
      Object.assign(globalThis, {
        INJECTED_TOOLS: Object.fromEntries(paths.map((path) => [path, () => import(\`../\${path}\`)])),
        INJECTED_PROMPTS: {},
        INJECTED_RESOURCES: {},
        SERVER_INFO: { name: "a", version: "1" },
        STDIO_CONFIG: {},
      })
      createRequire(import.meta.url)("../node_modules/xmcp/dist/runtime/stdio.js")`,
  }
  const script = `import { Client } from "@modelcontextprotocol/sdk/client/index.js"
    import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
    const client = new Client({ name: "test", version: "1" })
    await client.connect(new StdioClientTransport({ command: process.execPath, args: [".xmcp/server.js"] }))
    listed = (await client.listTools()).tools
    await client.close()`
  await expectAgreement(["xmcp"], files, script)
})
