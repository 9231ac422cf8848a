import { Type as OldType } from "@sinclair/typebox"
import { jsonSchema, zodSchema } from "ai"
import { Ajv2020 } from "ajv/dist/2020.js"
import { type } from "arktype"
import { Type } from "typebox"
import * as v from "valibot"
import { describe, expect, test } from "vitest"
import { z } from "zod"
import { z as z3 } from "zod/v3"
import { createTools } from "../../runtime/pipeline/index.js"
import { convertTools } from "../../runtime/providers/index.js"
import { agentRoute, object, spyTool } from "./routes.js"

const toolOf = (schema, fields = {}) =>
  createTools(agentRoute({ act: spyTool((input) => input, { schema, parameters: undefined, ...fields }) }))[0]

/** The shown schema and the validator must agree on each value. */
async function expectVerdicts(tool, good, bad) {
  const shown = new Ajv2020({ strict: false }).compile(tool.parameters)
  for (const value of [...good, ...bad]) {
    const fits = good.includes(value)
    expect([value, shown(value), !(await tool.validate(value)).issues]).toEqual([value, fits, fits])
  }
}

test("a compiled schema is the one shown, while the exported one validates", async () => {
  const parameters = object({ n: { type: "number" } })
  const tool = toolOf(z.object({ n: z.number().refine((n) => n > 1, "too few") }), { parameters, schemaCompiled: true })
  expect(tool.parameters).toBe(parameters)
  expect((await tool.call({ n: 1 })).text).toContain("input.n: too few")
})

describe("a bare shape", () => {
  const shape = { cents: z.number().max(500), note: z.string().default("none"), tag: z.string().optional() }

  test("acts as z.object of it", async () => {
    const tool = toolOf(shape)
    expect(tool.parameters).toEqual(toolOf(z.object(shape)).parameters)
    expect((await tool.call({ cents: 5 })).output).toStrictEqual({ cents: 5, note: "none" })
    expect((await tool.validate({ cents: 501, tag: 1 })).issues.map(({ path }) => path)).toEqual([["cents"], ["tag"]])
    expect((await tool.call([])).status).toBe("invalid")
  })

  test("keeps a member's own references right", async () => {
    const node = z.object({ next: z.lazy(() => node).optional() })
    await expectVerdicts(toolOf({ "a/b": node }), [{ "a/b": { next: {} } }], [{ "a/b": { next: 1 } }, {}])
  })

  test("with a member that has no JSON form shows the compiler's schema", async () => {
    const parameters = object({ to: { type: "string" } })
    const tool = toolOf({ to: v.pipe(v.string(), v.email()) }, { parameters })
    expect(tool.parameters).toBe(parameters)
    expect((await tool.call({ to: "x" })).text).toContain("input.to: Invalid email")
  })
})

test.each([
  ["a shape with a member that is no schema", { cents: z.number(), note: "text" }],
  ["a JSON Schema that holds Zod", { type: "object", properties: { cents: z.number() } }],
  ["fields without their object", { cents: { type: "number" } }],
  ["a function that validates", (value) => value],
])("%s is an error, since it would accept everything", (_, schema) => {
  expect(() => toolOf(schema)).toThrow(/"act" cannot be used: it is neither/)
})

describe("the AI SDK's schemas", () => {
  const written = object({ pair: { type: "array", items: [{ type: "string" }], additionalItems: false } })

  test.each([
    ["jsonSchema", jsonSchema(written)],
    ["its lazy form", () => jsonSchema(() => written)],
    ["zodSchema of Zod 3", zodSchema(z3.object({ pair: z3.tuple([z3.string()]) }))],
    ["zodSchema of Zod 4", zodSchema(z.object({ pair: z.tuple([z.string()]) }))],
  ])("%s is shown in draft 2020-12, and enforced", async (_, schema) => {
    const tool = toolOf(schema)
    await expectVerdicts(tool, [{ pair: ["a"] }], [{ pair: [1] }, {}])
    expect((await tool.call({ pair: [1] })).text).toContain("input.pair[0]: ")
  })

  test("a `validate` of the user's own decides, and gives the input", async () => {
    const validate = ({ n }) =>
      n > 0 ? { success: true, value: n } : { success: false, error: new Error("not above 0") }
    const tool = toolOf(jsonSchema(object({ n: { type: "number" } }), { validate }))
    expect((await tool.call({ n: 2 })).output).toBe(2)
    expect((await tool.call({ n: 0 })).text).toContain("input: not above 0")
  })

  test("a promised schema is enforced while the compiler's is shown", async () => {
    const tool = toolOf(jsonSchema(Promise.resolve(written)), { parameters: object({}) })
    expect(tool.parameters).toEqual(object({}))
    expect([(await tool.call({ pair: [] })).status, (await tool.call({})).status]).toEqual(["completed", "invalid"])
  })
})

describe("a library's root", () => {
  const typeBoxUnion = (T) =>
    T.Union([
      T.Object({ action: T.Literal("create"), title: T.String() }),
      T.Object({ action: T.Literal("remove"), id: T.Number() }),
    ])

  test.each([
    [
      "Zod",
      z.discriminatedUnion("action", [
        z.object({ action: z.literal("create"), title: z.string() }).meta({ id: "Create" }),
        z.object({ action: z.literal("remove"), id: z.number() }),
      ]),
    ],
    ["ArkType", type({ action: "'create'", title: "string" }).or({ action: "'remove'", id: "number" })],
    ["TypeBox 1", typeBoxUnion(Type)],
    ["TypeBox 0.34", typeBoxUnion(OldType)],
  ])("a union of %s lists every field, and passes strict mode", async (_, schema) => {
    const tool = toolOf(schema)
    expect(tool.parameters).toMatchObject({ type: "object", required: ["action"], anyOf: [{}, {}] })
    expect(Object.keys(tool.parameters.properties).sort()).toEqual(["action", "id", "title"])
    await expectVerdicts(tool, [{ action: "remove", id: 1 }], [{ action: "create", id: 1 }, { id: 1 }])
    const { findings } = convertTools("openai-strict", [tool])
    expect(findings.filter(({ severity }) => severity === "error")).toEqual([])
  })

  test("a reference is written out, and leaves no definition behind", () => {
    const { parameters } = toolOf(z.strictObject({ title: z.string() }).meta({ id: "Note" }))
    expect(parameters).toEqual(object({ title: { type: "string" } }))
  })

  const node = z.object({ n: z.number(), next: z.lazy(() => node).optional() }).meta({ id: "Node" })
  test.each([
    ["Zod", node],
    ["ArkType", type.module({ Node: { n: "number", "next?": "Node" } }).Node],
    [
      "TypeBox 1",
      Type.Cyclic({ Node: Type.Object({ n: Type.Number(), next: Type.Optional(Type.Ref("Node")) }) }, "Node"),
    ],
    [
      "TypeBox 0.34",
      OldType.Recursive((This) => OldType.Object({ n: OldType.Number(), next: OldType.Optional(This) })),
    ],
  ])("a recursive type of %s has its fields, and only pointers", async (_, schema) => {
    const tool = toolOf(schema)
    expect(Object.keys(tool.parameters.properties)).toEqual(["n", "next"])
    expect(JSON.stringify(tool.parameters)).not.toMatch(/"\$id"|"\$ref":"[^#]/)
    await expectVerdicts(tool, [{ n: 1, next: { n: 2 } }], [{ n: 1, next: { n: "two" } }, {}])
  })

  test("a reference that leads nowhere is an error at load", () => {
    expect(() => toolOf(Type.Object({ a: Type.Ref("Gone") }))).toThrow('the reference "Gone" leads to no part of it')
  })
})

test.each([
  [{ $ref: "#/nope" }, "leads to no part of it"],
  [{ type: "string", pattern: "(" }, "Invalid regular expression"],
  [{ type: "object", patternProperties: { "[": {} } }, "Invalid regular expression"],
  [{ type: "array", items: "string" }, 'items is "string", which is no schema'],
])("a written schema with the field %j fails at load, and blames no call", (field, reason) => {
  const parameters = object({ field })
  for (const schema of [parameters, jsonSchema(parameters)]) {
    expect(() => toolOf(schema, { parameters, schemaCompiled: true })).toThrow(reason)
  }
})
