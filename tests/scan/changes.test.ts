// Code that changes a tool after it is defined. A scan follows it, or else does not call the tool complete.

import { expect, test } from "vitest"
import { outline, places, scanOf } from "./support.js"

const Z = 'import { z } from "zod"\n'
const ADD = 'server.registerTool("a", { description: "D." }, run)'

test.each([
  ['handle.update({ description: "New." })', false],
  ["onLogin(() => handle.update(changes))", false],
  ["handle.remove()", false],
  ["if (process.env.READ_ONLY) handle.remove()", true],
  ["handle.update({ enabled: false, callback: run })", true],
  ['user.update({ name: "b" })', true],
  ['tools.get(id).update({ description: "New." })', false],
])("after `%s`, a registered tool is complete: %s", (code, isComplete) => {
  const scan = scanOf({
    "near/package.json": "{}",
    "near/a.ts": `export function main() {\n const handle = ${ADD}\n ${code} }`,
    "far/package.json": "{}",
    "far/a.ts": `export const handle = ${ADD}`,
    // An `update` on any other value is seen only in a file that speaks of tools.
    "far/b.ts": `import { handle } from "./a" ${code.includes("handle") ? "" : "// tool()"}\n${code}`,
  })
  expect(scan.tools).toMatchObject([{ isComplete }, { isComplete }])
  expect(places(scan)).toEqual(isComplete ? [] : ["incomplete-tool far/b.ts:2", "incomplete-tool near/a.ts:3"])
})

test("a library's tool is incomplete where another file sets a part of it", () => {
  const scan = scanOf({
    "a.ts": `import { tool } from "@langchain/core/tools"
      export const a = tool(run, { name: "a", description: "D." })
      export const b = tool(run, { name: "b", description: "D." })`,
    "b.ts": 'import { a, b } from "./a"\na.description += " More."\nb.verbose = true',
  })
  expect([outline(scan), places(scan)]).toEqual([["a(input)?", "b(input)"], ["incomplete-tool b.ts:2"]])
})

test("the members of a class are those of its subclass, and are unknown where other code sets them", () => {
  const base = `${Z}export class Base {
    static most = 5
    text = "Base."
    add(server) { server.tool("a", this.text, { n: z.number().max(Base.most) }, run) }
  }`
  const after = (code) => scanOf({ "base.ts": base, "use.ts": `import { Base } from "./base"\n${code}` }).tools
  expect(after("new Base().add(server)\nother.most = 7")).toMatchObject([{ description: "Base.", isComplete: true }])
  expect(after('export class Sub extends Base { text = "Sub." }')).toMatchObject([
    { description: "Sub.", isComplete: true },
  ])
  expect(after('const it = new Base()\nit.text = "Set."\nit.add(server)')).toMatchObject([{ isComplete: false }])
  expect(after("const it = new Base()\nObject.assign(it, more)\nit.add(server)")).toMatchObject([{ isComplete: false }])
  expect(after("export function widen() { Base.most += 2 }")).toMatchObject([{ isComplete: false }])
})

test("what stands in for the server is followed, or puts its tools in doubt", () => {
  const add = `export const add = (server) => ${ADD}`
  const through = (code) => outline(scanOf({ "add.ts": add, "main.ts": `import { add } from "./add"\n${code}` }))
  const renaming = '(name, settings, run) => real.registerTool("app_" + name, settings, run)'
  expect(through(`add({ registerTool: ${renaming} })`)).toEqual(["app_a()"])
  expect(
    through(`add(new Proxy(real, { get: (real, key) => key === "registerTool" ? ${renaming} : real[key] }))`),
  ).toEqual(["a()?"])
  const subclass = (call) => `export class Own extends McpServer { registerTool(name, settings, run) { ${call} } }`
  expect(through(subclass('super.registerTool("app_" + name, settings, run)'))).toEqual(["a()?"])
  expect(through(subclass("super.registerTool(name, settings, traced(run))"))).toEqual(["a()"])
})

test("a converted schema is incomplete where code may reach into it", () => {
  const listed = (code) => {
    const handler = `() => { const json = z.toJSONSchema(z.object({ a: z.string() })); ${code} }`
    return outline(
      scanOf({
        "a.ts": `${Z}const make = ${handler}
      server.setRequestHandler("tools/list", () => ({ tools: [{ name: "a", inputSchema: make() }] }))`,
      }),
    )
  }
  expect(listed("return { ...json }")).toEqual(["a(a)"])
  expect(listed("delete json.properties.a; return json")).toEqual(["a(a)?"])
  expect(listed("const copy = { ...json }; copy.required.pop(); return copy")).toEqual(["a(a)?"])
  expect(listed("return { ...json, ...more }")).toEqual(["a(a)?"])
})

test("a map is known unless code that is not followed may change it", () => {
  const after = (code) => {
    const map = 'export const all = new Map([["a", { description: "D." }]])'
    const scan = scanOf({
      "a.ts": `${map}\n${code}\nall.forEach((settings, name) => server.registerTool(name, settings, run))`,
    })
    return [...outline(scan), ...scan.diagnostics.map(({ code }) => code)]
  }
  expect(after('console.log(all.get("a").description)')).toEqual(["a()"])
  expect(after('all.get("a").description = "New."')).toEqual(["a()?", "incomplete-tool"])
  expect(after("for (const it of all.values()) it.description += HINT")).toEqual(["a()?", "incomplete-tool"])
  expect(after("new Loader(all)")).toEqual(["unknown-tool"])
  expect(after("export const add = (name) => all.set(name, {})")).toEqual(["unknown-tool"])
})
