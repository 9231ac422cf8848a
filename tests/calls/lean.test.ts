import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { z } from "zod"
import { createTools } from "../../runtime/pipeline/index.js"
import { convertTools } from "../../runtime/providers/index.js"
import { RULES } from "../../runtime/providers/rules.js"
import { leanSchema } from "../../runtime/schemas/lean.js"
import cases from "../../testdata/tokens/lean.json" with { type: "json" }
import { agentRoute, spyTool } from "../runtime/routes.js"
import { linkPackages } from "../support/files.js"
import { installedApp, toolc } from "../support/toolc.js"

const toolFile = (schema) => `import { z } from "zod"\nimport * as z3 from "zod/v3"\nimport * as v from "valibot"
export const schema = ${schema}
/** Book a visit. */
export default (input: unknown) => input`

function appOf(schemas) {
  const root = installedApp(
    Object.fromEntries(Object.entries(schemas).map(([name, it]) => [`src/tools/${name}.ts`, toolFile(it)])),
  )
  linkPackages(root, ["valibot"])
  return root
}

test.each(cases)("$claim", ({ schema, lean = schema }) => {
  expect(JSON.stringify(leanSchema(schema))).toBe(JSON.stringify(lean))
})

test("no pattern of a standard format is sent, as the compiler or as zod spells it", () => {
  const objectOf = (library, fields) => `${library}.object({ ${fields.map((it, at) => `f${at}: ${it}`)} })`
  const dates = ["", "{ offset: true }", "{ precision: 0 }", "{ precision: 3, offset: true }"].map(
    (it) => `datetime(${it})`,
  )
  const calls = (names) => names.split(" ").map((name) => `${name}()`)
  const ofZod = [
    ...calls("uuid guid uuidv4 uuidv6 uuidv7 email ipv4 ipv6 hostname iso.date iso.duration"),
    ...dates.map((it) => `iso.${it}`),
  ]
  const zod = objectOf(
    "z",
    ofZod.map((it) => `z.${it}`),
  )
  const root = appOf({
    four: zod,
    three: objectOf(
      "z3",
      [...calls("uuid email date"), ...dates].map((it) => `z3.string().${it}`),
    ),
    valibot: objectOf(
      "v",
      calls("uuid email ipv4 ipv6 isoDate isoTimestamp").map((it) => `v.pipe(v.string(), v.${it})`),
    ),
  })
  const compiled = JSON.parse(toolc(root, "explain", "/", "--json").stdout).tools
  const tools = [...compiled, { name: "own", parameters: z.toJSONSchema(new Function("z", `return ${zod}`)(z)) }]
  expect(tools.map(({ parameters }) => Object.values(parameters.properties).every((it) => it.pattern))).toEqual(
    Array(4).fill(true),
  )
  for (const format of Object.keys(RULES)) {
    const { tools: sent, findings } = convertTools(format, tools)
    expect([
      format,
      JSON.stringify(sent).includes("pattern"),
      findings.filter((it) => /pattern/.test(it.message)),
    ]).toEqual([format, false, []])
  }
})

test("a UUID, a date-time and an email take a third of the tokens of zod's own schema, and are validated as before", async () => {
  const schema = z.object({ id: z.uuid(), at: z.iso.datetime(), to: z.email() })
  // Under another keyword, the counter leaves zod's patterns in.
  const whole = JSON.stringify(z.toJSONSchema(schema)).replaceAll('"format"', '"title"')
  const root = appOf({ lean: "z.object({ id: z.uuid(), at: z.iso.datetime(), to: z.email() })", whole })
  const [lean, own] = JSON.parse(toolc(root, "explain", "/", "--json").stdout).tools
  expect(lean.tokens * 3).toBeLessThan(own.tokens)

  toolc(root, "typegen")
  const { parameters } = JSON.parse(readFileSync(join(root, ".b4/routes/index/tools.json"), "utf8")).lean
  const [tool] = createTools(agentRoute({ lean: spyTool(undefined, { parameters }) }))
  expect(tool.parameters.properties.at).toEqual({
    type: "string",
    format: "date-time",
    description: "UTC, ending in Z",
  })
  const statusAt = async (at) => (await tool.call({ id: crypto.randomUUID(), at, to: "a@example.com" })).status
  expect([await statusAt("2026-01-31T09:00:00Z"), await statusAt("2026-01-31T09:00:00+01:00")]).toEqual([
    "completed",
    "invalid",
  ])
})
