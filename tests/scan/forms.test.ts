// The ways in which projects get their tools to a server, and what a scan says where it can't follow.

import { expect, test } from "vitest"
import { outline, places, scanOf } from "./support.js"

const Z = 'import { z } from "zod"\n'
const definition = (name) => `{ name: "${name}", description: "D.", schema: { ${name}: z.string() }, handler() {} }`

test("a wrapper is followed for each call", () => {
  const scan = scanOf({
    "src/add.ts": `${Z}export function add(server: Server, name: string, shape: object) {
      server.registerTool("app_" + name, { description: "D.", inputSchema: { ...shape, key: z.string() } }, run)
    }`,
    "src/index.ts": 'export * from "./add.js"',
    "src/main.ts": `${Z}import { add as register } from "./index.js"
      export async function main() {
        register(await connect(), "a", { a: z.number() })
        if (process.env.MORE) register(await connect(), "b", {})
      }`,
  })
  expect(outline(scan)).toEqual(["app_a(a,key)", "app_b(key)"])
  expect(scan.diagnostics).toEqual([])
})

test("a definition is reported once, as it is registered", () => {
  const scan = scanOf({
    "tools/a.ts": `${Z}export const a = ${definition("a")}`,
    "tools/b.ts": `${Z}export const b = Object.freeze(${definition("b")})`,
    "tools/index.ts": 'export * from "./a"\nexport { b } from "./b"',
    "server.ts": `${Z}import * as tools from "./tools"
      for (const tool of Object.values(tools)) {
        server.tool(tool.name, tool.description + " More.", { params: z.object(tool.schema) }, tool.handler)
      }`,
  })
  expect(outline(scan)).toEqual(["a(params)", "b(params)"])
  expect(scan.tools[0]).toMatchObject({ file: "tools/a.ts", line: 2, description: "D. More." })
})

test.each([
  ["a filter", "[a, b].filter((tool) => isOn(tool.name))"],
  ["a spread", "[a, ...(process.env.B ? [b] : [])]"],
  ["a push", "(() => { const all = [a]; if (process.env.B) all.push(b); return all })()"],
  ["a return", "(() => { if (process.env.B) return [b]; return [a] })()"],
  ["an assignment", "(() => { let all = [a]; if (process.env.B) all = all.concat(b); return all })()"],
  ["a sort", "[b, a].sort((left, right) => collate(left.name, right.name))"],
])("a list has every tool that %s on an unknown condition may give it", (_, list) => {
  const scan = scanOf({
    "server.ts": `${Z}const a = ${definition("a")}\nconst b = ${definition("b")}
      server.setRequestHandler("tools/list", async () => ({
        tools: ${list}.map((it) => ({ name: it.name, description: it.description, inputSchema: z.toJSONSchema(z.object(it.schema)) })),
      }))`,
  })
  expect([outline(scan), scan.diagnostics]).toEqual([["a(a)", "b(b)"], []])
})

test("a list of values under an unknown condition is never taken for exact", () => {
  const scan = scanOf({
    "server.ts": `${Z}const kinds = ["a", "b"].filter(isOn)
      server.tool("a", "D.", { kind: z.enum(kinds) }, run)
      server.tool("b", kinds.join(), run)`,
  })
  expect(outline(scan)).toEqual(["a(kind)?", "b()?"])
})

test("a server without an SDK answers tools/list in a switch", () => {
  const scan = scanOf({
    "server.js": `export function answer({ id, method }) {
      switch (method) {
        case "initialize": return { id, result: { capabilities: { tools: {} } } }
        case "tools/list": return { id, result: { tools: [{ name: "a", inputSchema: { type: "object" } }] } }
      }
    }`,
  })
  expect([outline(scan), scan.diagnostics]).toEqual([["a()"], []])
})

test("classes have their tools in fields, in getters, or in what they give their base", () => {
  const scan = scanOf({
    "base.ts": `export abstract class Tool {
      constructor(readonly name: string, private readonly verb = "Gets") {}
      get description() { return \`\${this.verb} \${this.name}.\` }
      register(server) { server.registerTool(this.name, { description: this.description, inputSchema: this.shape }, run) }
    }`,
    "user.ts": `${Z}import { Tool } from "./base"
      export class User extends Tool { shape = { id: z.string() }; constructor() { super("user") } }`,
    "other/package.json": '{ "name": "other" }',
    "other/find.ts": `${Z}export class FindTool {
      static toolName = "find"
      description = "Finds."
      argsShape = { query: z.string() }
      execute() {}
    }
    export class MoodyTool extends FindTool { static toolName = "moody"; sulk() { this.description = "No." } }`,
  })
  expect(outline(scan).toSorted()).toEqual(["find(query)", "moody(query)?", "user(id)"])
  expect(scan.tools.find(({ name }) => name === "user").description).toBe("Gets user.")
})

test("an enum is known in the JavaScript that tsc and esbuild make of it", () => {
  const scan = scanOf({
    "dist/index.js": `${Z}export var Name;
      (function (Name) { Name["A"] = "a" })(Name || (Name = {}));
      var Unit = /* @__PURE__ */ ((Unit2) => { Unit2["C"] = "c"; return Unit2 })(Unit || {});
      server.tool(Name.A, "D.", { unit: z.enum(Unit) }, run)`,
  })
  expect(scan.tools).toMatchObject([
    { name: "a", isComplete: true, parameters: { properties: { unit: { enum: ["c"] } } } },
  ])
})

test("a tool with an unknown part is listed with the rest, and so is each tool that shares the part", () => {
  const scan = scanOf({
    "server.ts": `${Z}const size = z.number().max(Number(process.env.MOST))
      server.tool("a", "D.", { size, name: z.string() }, run)
      server.tool("b", "D.", { size: size.optional() }, run)
      server.tool("c", \`At \${location()}.\`, { name: z.string() }, run)
      server.tool(process.env.NAME, "D.", {}, run)
      server.tool("d", "D.", { name: z.string() }, run)`,
  })
  expect(outline(scan)).toEqual(["a(size,name)?", "b(size)?", "c(name)?", "d(name)"])
  expect(places(scan)).toEqual([
    "incomplete-tool server.ts:2",
    "incomplete-tool server.ts:5",
    "unknown-tool server.ts:6",
  ])
  expect(scan.status).toBe(0)
})

test("a definition that other code changes, or that is registered out of sight, is incomplete", () => {
  const listed = '{ name: "a", description: "D.", inputSchema: { type: "object" } }'
  const serve = (tools) => `server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: ${tools} }))`
  const changed = scanOf({
    "a.ts": `export const a = ${listed}`,
    "patch.ts": 'import { a } from "./a"\na.description += " Changed."',
    "server.ts": `import { a } from "./a"\n${serve("[a]")}`,
  })
  expect(outline(changed)).toEqual(["a()?"])

  const hidden = scanOf({ "a.ts": `export const a = ${listed}`, "server.ts": serve("registry.all()") })
  expect(outline(hidden)).toEqual(["a()?"])
  expect(places(hidden)).toEqual(["incomplete-tool server.ts:1", "unknown-tool server.ts:1"])

  const wrapped = scanOf({ "a.ts": 'export const add = (app) => app.accountTool("a", { description: "D." }, () => 1)' })
  expect(outline(wrapped)).toEqual(["a()?"])
})

test("a wrapper that gives one of two versions of a tool leaves it incomplete, under its key", () => {
  const scan = scanOf({
    "tools.ts": `${Z}function scoped({ description, parameters, execute }, id) {
      if (id === undefined) return { description, parameters, execute }
      return { description, parameters: parameters.omit({ id: true }), execute }
    }
    export const all = (id) => ({ logs: scoped({ description: "D.", parameters: z.object({ id: z.string() }), execute() {} }, id) })`,
  })
  expect(scan.tools).toMatchObject([{ name: "logs", description: "D.", isComplete: false }])
})

test("code that takes the place of a part of the server puts its tools in doubt, unless it only wraps their functions", () => {
  const withCode = (code) => outline(scanOf({ "a.ts": 'server.tool("a", "D.", run)', "patch.ts": code }))
  expect(withCode("server.tool = (name, description, run) => own(name, description + HINT, run)")).toEqual(["a()?"])
  expect(withCode('server.setRequestHandler("tools/list", async () => rewrite(await own()))')).toEqual(["a()?"])
  expect(withCode("server.tool = (...all) => own(...all.slice(0, -1), traced(all.at(-1)))")).toEqual(["a()"])
})

test("a decorator, a map's key and another server's addTool give tools too", () => {
  const scan = scanOf({
    "tools.ts": `${Z}import { Tool } from "@rekog/mcp-nest"
      class Greeter { @Tool({ name: "a", description: "D.", parameters: z.object({ a: z.string() }) }) greet() {} }
      tools.set("b", { description: "D.", schema: { b: z.string() }, handler() {} })
      server.addTool({ name: "c", description: "D.", execute() {} })`,
  })
  expect(outline(scan)).toEqual(["a(a)", "b(b)", "c()"])
})

test("version 1 of the MCP SDK lists no union, so a scan does not call one complete", () => {
  const server = `${Z}server.registerTool("a", { inputSchema: z.union([z.object({ a: z.string() }), z.object({})]) }, run)`
  const manifest = (sdk) => JSON.stringify({ dependencies: { [`@modelcontextprotocol/${sdk}`]: "*", zod: "4.1.0" } })
  expect(scanOf({ "package.json": manifest("sdk"), "a.ts": server }).tools[0].isComplete).toBe(false)
  expect(scanOf({ "package.json": manifest("server"), "a.ts": server }).tools[0].isComplete).toBe(true)
  expect(
    scanOf({ "a.ts": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js"\n${server}` }).tools[0]
      .isComplete,
  ).toBe(false)
})

test("what merely has a name and a schema is no tool", () => {
  const scan = scanOf({
    "lib/tools/other.ts": `${Z}export const table = { name: "users", schema: z.object({}) }
      export const format = { name: "answer", description: "A response format.", schema: z.object({}) }
      export const step = { name: "build", description: "A step.", inputSchema: z.object({}) }
      export const form = z.object({ name: z.string(), description: z.string(), schema: z.any(), run: z.any() })
      server.registerPrompt("review", { description: "A prompt.", argsSchema: {} }, run)
      client.callTool({ name: "a", arguments: {} })
      executeTool("create_issue", { description: "An argument." }, context)
      toolbar.addTool(pencil)
      export const command = { name: "build", description: "A command.", parameters: { flags: { v: { kind: "boolean" } } }, run() {} }
      export const route = { name: "users", description: "A route.", method: "GET", url: "/", schema: { body: z.object({}) }, handler() {} }
      export const review = ${definition("review")}
      client.create({ tool_choice: { type: "function", function: { name: "a" } } })`,
    "lib/all.ts": 'import { review } from "./tools/other"\nexport const all = [review]',
    "lib/main.ts": 'import { all } from "./all"\nexport function serve(to) { for (const it of all) to.addPrompt(it) }',
  })
  expect(scan).toEqual({ status: 0, tools: [], diagnostics: [] })
})

test("code that never ends costs only its own statement", () => {
  const scan = scanOf({
    "server.ts": `const deep = (n) => deep(n + 1)
      server.tool("a", deep(0), run)
      async function main() { server.tool("b", "D.", run); while (true) await tick() }`,
  })
  expect([outline(scan), places(scan)]).toEqual([["b()"], ["unknown-tool server.ts:1", "unknown-tool server.ts:2"]])
})

test("tools are found in a provider's own form, in a table of handlers, under another name and in CommonJS", () => {
  const schema = (name) => `{ type: "object", properties: { ${name}: { type: "string" } } }`
  const scan = scanOf({
    "a.ts": `export const tools = [
      { type: "function", function: { name: "chat", description: "D.", parameters: ${schema("a")} } },
      { type: "function", name: "responses", description: "D.", parameters: ${schema("b")} },
      { name: "messages", description: "D.", input_schema: ${schema("c")} },
    ]`,
    "b.ts": `export const handlers = { "tools/list": () => ({ tools: [{ name: "table", inputSchema: ${schema("d")} }] }) }
      rpc.addMethod("tools/list", () => ({ result: { tools: [{ name: "method", inputSchema: ${schema("e")} }] } }))`,
    "c.ts": `${Z}import { make } from "./names"
      export const renamed = make(run, { name: "renamed", description: "D.", schema: z.object({ f: z.string() }) }) // A tool`,
    "names.ts": 'export { tool as make } from "@langchain/core/tools"',
    "d.cjs": 'const { z } = require("zod")\nserver.tool("required", "D.", { g: z.string() }, run)',
    "e.ts": `${Z}import { streamText } from "ai"
      export const chat = () => streamText({ tools: { ask: { description: "D.", inputSchema: z.object({ h: z.string() }) } } })`,
  })
  expect(outline(scan).join(" ")).toBe(
    "chat(a) responses(b) messages(c) table(d) method(e) renamed(f) required(g) ask(h)",
  )
  expect(scan.diagnostics).toEqual([])
})

test("a tool does not take the name of what only holds it", () => {
  const made = 'tool({ description: "D.", inputSchema: z.object({}) })'
  const scan = scanOf({
    "a.ts": `${Z}import { tool } from "ai"
      export const record = { [process.env.NAME]: ${made} }
      export const list = [${made}]`,
  })
  expect([outline(scan), places(scan)]).toEqual([["list()?"], ["unknown-tool a.ts:3", "incomplete-tool a.ts:4"]])
})

test("xmcp's folder of tools is that of its config", () => {
  const files = { "package.json": '{ "dependencies": { "xmcp": "*" } }', "lib/own/greet.ts": "export default () => 1" }
  const withFolder = (folder) =>
    scanOf({ ...files, "xmcp.config.ts": `export default { paths: { tools: ${folder} } }` })
  expect(outline(withFolder('"./lib/own"'))).toEqual(["greet()"])
  expect(places(withFolder("process.env.TOOLS"))).toEqual(["unknown-tool xmcp.config.ts:1"])
})
