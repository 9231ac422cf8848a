// The conformance cases, as the apps of one workspace, so that the checker starts once and not once a case.

import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Ajv2020 } from "ajv/dist/2020.js"
import { afterAll, beforeAll, describe, expect, test } from "vitest"
import { App, type Result } from "../checker/app.js"
import { splitArchive } from "./archive.js"

interface Expected {
  accept?: unknown[]
  reject?: unknown[]
  error?: string[]
  description?: string
  fieldDescriptions?: Record<string, string>
}

const compilerOptions = { strict: true, lib: ["es2022"], module: "preserve", types: [], skipLibCheck: true }
const DEFAULT_FILES = {
  "b4.config.ts": "export default {}",
  "package.json": `{ "type": "module" }`,
  "tsconfig.json": JSON.stringify({ compilerOptions, include: ["src"] }),
  "src/app/probe/index.ts": "export async function workflow() {}",
}

const cases = readdirSync("testdata/conformance").flatMap((tier) =>
  readdirSync(`testdata/conformance/${tier}`).map((file) => {
    const { files } = splitArchive(readFileSync(`testdata/conformance/${tier}/${file}`, "utf8"))
    // Ajv ignores a property called __proto__.
    const expected: Expected = JSON.parse(withoutProto(files.get("expect.json") ?? ""))
    const needsChecker = tier === "inferred" && (!/^(zod|valibot)-/.test(file) || file.startsWith("zod-transform"))
    return { name: `${tier}/${file.replace(".txtar", "")}`, files, expected, needsChecker }
  }),
)

function withoutProto(json: string): string {
  return json.replaceAll('"__proto__"', '"proto"')
}

function workspace(chosen: typeof cases): App {
  const files = chosen.flatMap(({ name, files }) =>
    [...Object.entries(DEFAULT_FILES), ...files].map(([path, text]) => [`apps/${name}/${path}`, text]),
  )
  const root = { "src/app/index.ts": DEFAULT_FILES["src/app/probe/index.ts"] }
  return new App({ ...root, ...Object.fromEntries(files) }, ["zod", "valibot", "type-fest"])
}

describe.each([
  { engine: "the checker", flags: [], chosen: cases.filter((it) => it.needsChecker || it.expected.error) },
  { engine: "the native evaluator", flags: ["--no-checker"], chosen: cases.filter((it) => !it.needsChecker) },
])("$engine", ({ flags, chosen }) => {
  let app: App
  let result: Result
  beforeAll(() => {
    app = workspace(chosen)
    result = app.run(["typegen", "--workspace", ...flags])
  })
  afterAll(() => app.remove())

  test.each(chosen)("$name", ({ name, expected }) => {
    const own = result.diagnostics.filter(({ file, tools }) =>
      [file, ...tools.map((tool) => tool.file)].some((path) => path?.includes(`${name}/`)),
    )
    const output = own.map(({ rendered }) => rendered).join("\n")
    const manifest = join(app.root, "apps", name, ".b4/routes/probe/tools.json")
    if (expected.error) {
      for (const words of expected.error) expect(output.replaceAll(name, "")).toContain(words)
      expect(existsSync(manifest)).toBe(false)
      return
    }
    expect(output).toBe("")
    const { description = "", parameters } = JSON.parse(withoutProto(readFileSync(manifest, "utf8"))).subject
    const accepts = new Ajv2020({ strict: false, ownProperties: true }).compile(parameters)
    expect(expected.accept?.filter((input) => !accepts(input))).toEqual([])
    expect(expected.reject?.filter((input) => accepts(input))).toEqual([])
    if (expected.description !== undefined) expect(description).toBe(expected.description)
    for (const [field, text] of Object.entries(expected.fieldDescriptions ?? {})) {
      expect(parameters.properties[field].description ?? "").toBe(text)
    }
  })
})

test("both engines give the same bytes", () => {
  const chosen = cases.filter(({ needsChecker, expected }) => !needsChecker && !expected.error)
  const app = workspace(chosen)
  const { diagnostics, verification } = app.run(["check", "--verify", "--workspace"])
  app.remove()
  expect(diagnostics.filter(({ code }) => code !== "no-description")).toEqual([])
  expect(verification).toEqual({ compared: chosen.length, different: 0, skipped: 0 })
})
