import { spawnSync } from "node:child_process"
import { mkdirSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { toStrictJsonSchema } from "openai/lib/transform"
import { expect, test } from "vitest"
import { convertTools } from "../../runtime/providers/index.js"
import { RULES } from "../../runtime/providers/rules.js"
import { binary, copyOfTestdata, repository } from "../support/files.js"
import { exampleApp, installedApp, tempApp, toolc } from "../support/toolc.js"

const agent = (tools = {}) =>
  `import { agent } from "toolc"\nexport default agent(${JSON.stringify({ model: "m", systemPrompt: "", tools })})`

function json(root, ...args) {
  const { status, stdout } = toolc(root, ...args, "--json")
  const result = JSON.parse(stdout)
  const where = ({ code, file, line, tools }) => [code, `${file}:${line}`, ...tools.map((tool) => tool.field)].join(" ")
  const diagnostics = result.diagnostics.filter(({ code }) => code !== "no-description")
  return { status, ...result, diagnostics, found: diagnostics.map(where) }
}

test("export prints the scoped tools in each form, as the runtime converts them", () => {
  const root = exampleApp()
  toolc(root, "typegen")
  const manifest = JSON.parse(readFileSync(join(root, ".b4/routes/support/tools.json"), "utf8"))
  const scoped = ["lookupOrder", "refund", "sendEmail"].map((name) => ({ name, ...manifest[name] }))
  for (const format of Object.keys(RULES)) {
    const { status, stdout, stderr } = toolc(root, "export", "/support", "--format", format)
    expect([status, stderr, JSON.parse(stdout)]).toEqual([0, "", convertTools(format, scoped).tools])
  }
  expect(toolc(root, "export", "--format", "grok").stderr).toContain(Object.keys(RULES).join(", "))
})

test("every strict export of the support desk passes OpenAI's transform unchanged, or has a located error", () => {
  const copy = copyOfTestdata("support-desk", tempApp())
  symlinkSync(join(repository, "node_modules"), join(copy, "node_modules"), "junction")
  const { appRoot, routes } = JSON.parse(readFileSync(join(copy, "expect.json"), "utf8"))
  mkdirSync(join(copy, appRoot, "workspace"), { recursive: true })
  const passed = new Set()
  for (const [pathname, expected] of Object.entries(routes)) {
    const { status, tools, diagnostics } = json(join(copy, appRoot), "export", pathname, "--format", "openai-strict")
    const errors = diagnostics.filter(({ severity }) => severity === "error")
    expect([status, tools === null]).toEqual(errors.length > 0 ? [1, true] : [0, false])
    for (const error of errors) expect(error).toMatchObject({ code: "provider-refuses", line: expect.any(Number) })
    if (!tools) continue
    const scoped = expected.tools.filter((name) => !expected.withheld.includes(name))
    expect(tools.map((tool) => tool.function.name).sort()).toEqual(scoped.sort())
    for (const { name, parameters } of tools.map((tool) => tool.function)) {
      expect(toStrictJsonSchema(structuredClone(parameters))).toEqual(parameters)
      passed.add(name)
    }
  }
  expect(passed.size).toBeGreaterThan(10)
})

test("a refusal points at the field's declaration, whichever engine derived it", () => {
  const root = installedApp({
    "src/types.ts": "export interface Line {\n  sku: string\n  tags: Record<string, string>\n}",
    "src/tools/native.ts": 'import type { Line } from "../types.js"\nexport default (input: { lines: Line[] }) => 1',
    "src/tools/checked.ts": `const sample = () => ({
      at: ["a", 1] as [string, number] })
      export default (input: ReturnType<typeof sample>) => 1`,
    "src/tools/written.ts": `export default (input: {}) => 1
      export const schema = { type: "object", properties: { any: {} } }`,
  })
  const expected = [
    "provider-refuses src/tools/checked.ts:2 input.at",
    "provider-refuses src/tools/written.ts:2 input.any",
    "provider-refuses src/types.ts:3 input.lines[].tags",
  ]
  expect(json(root, "check", "--provider", "openai-strict")).toMatchObject({ status: 1, found: expected })
  expect(json(root, "export", "--format", "openai-strict")).toMatchObject({ status: 1, found: expected, tools: null })
  expect(toolc(root, "export", "--format", "openai-strict").stdout).toBe("")
  expect(json(root, "check", "--provider", "openai", "--provider", "gemini")).toMatchObject({ status: 0, found: [] })
})

test("check goes by route: withheld tools and workflows are left out, and built-in tools count", () => {
  const tools = Array.from({ length: 127 }, (_, index) => [`src/tools/t${index}.ts`, "export default () => 1"])
  const root = installedApp({
    ...Object.fromEntries(tools),
    "src/tools/bad.name.ts": "export default () => 1",
    "src/app/fine/index.ts": agent({ deny: ["bad.name"] }),
    "src/app/flow/index.ts": "export const workflow = () => 1",
    "src/app/full/index.ts": agent(),
    "src/app/full/plan.md": "",
  })
  const { status, diagnostics } = json(root, "check", "--provider", "openai")
  expect(status).toBe(1)
  expect(diagnostics).toMatchObject([
    { file: "src/app/full/index.ts", message: expect.stringContaining("there are 129") },
    { file: "src/tools/bad.name.ts", help: expect.stringMatching(/the route `\/full`$/) },
  ])
})

test("a schema that exists only at run time is never passed over in silence", () => {
  const tool = (input) =>
    `export const schema = build()\nexport default (input: ${input}) => 1\ndeclare function build(): any`
  const typed = installedApp({ "src/tools/a.ts": tool("{ a: string }") })
  expect(json(typed, "export", "--format", "mcp")).toMatchObject({
    status: 0,
    found: ["unseen-schema src/tools/a.ts:1 "],
    tools: [{ inputSchema: { required: ["a"] } }],
  })
  const untyped = installedApp({ "src/tools/a.ts": tool("{ at: Date }") })
  expect(json(untyped, "export", "--format", "mcp")).toMatchObject({
    status: 1,
    found: ["no-schema src/tools/a.ts:1 "],
  })
})

test("export fails closed on an unknown scope, and without Node", () => {
  const root = installedApp({
    "src/tools/a.ts": "export default () => 1",
    "src/app/known/index.ts": agent(),
    "src/app/unknown/index.ts": agent({ deny: "?" }).replace('"?"', "denied()"),
  })
  expect(toolc(root, "export", "unknown", "--format", "mcp")).toMatchObject({ status: 1, stdout: "" })
  expect(toolc(root, "export", "known", "--format", "mcp")).toMatchObject({ status: 0, stderr: "" })
  const settings = { cwd: root, encoding: "utf8", env: { PATH: root } }
  expect(spawnSync(binary, ["export", "known", "--format", "mcp"], settings)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("`node` is not on the PATH"),
  })
})
