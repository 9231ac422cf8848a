import { toStrictJsonSchema } from "openai/lib/transform"
import { describe, expect, test } from "vitest"
import { z } from "zod"
import { convertTools, restoreArguments } from "../../runtime/providers/index.js"
import { object, rootUnion } from "../support/random-schemas.js"

const string = { type: "string" }
const number = { type: "number" }
const nothing = { type: "null" }
const literal = (value) => ({ type: "string", enum: [value] })
const tool = (parameters, name = "subject") => ({ name, description: "Does it.", parameters })
const openai = (parameters, format = "openai-strict") =>
  convertTools(format, [tool(parameters)]).tools[0].function.parameters
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index))
const fields = (count, schema) => Object.fromEntries(many(count, (index) => [`f${index}`, schema]))

/** Findings as `severity rule path`. */
function found(format, ...tools) {
  const show = (step) => (typeof step === "string" ? `[${step}]` : `.${step.field}`)
  return convertTools(format, tools).findings.map(({ severity, rule, path }) =>
    `${severity} ${rule} ${path.map(show).join("")}`.trim(),
  )
}

const tree = (required) => ({
  ...object({ top: { $ref: "#/$defs/Tree", description: "The top." } }),
  $defs: { Tree: object({ label: string, kids: { type: "array", items: { $ref: "#/$defs/Tree" } } }, required) },
})

test("each format has its API's envelope", () => {
  const parameters = object({ id: string })
  const named = { name: "subject", description: "Does it." }
  const listed = (format) => convertTools(format, [tool(parameters)]).tools
  expect(listed("openai")).toEqual([{ type: "function", function: { ...named, parameters } }])
  expect(listed("openai-strict")).toEqual([{ type: "function", function: { ...named, parameters, strict: true } }])
  expect(listed("anthropic")).toEqual([{ ...named, input_schema: parameters }])
  expect(listed("anthropic-strict")).toEqual([{ ...named, input_schema: parameters, strict: true }])
  expect(listed("gemini")).toEqual([{ functionDeclarations: [{ ...named, parametersJsonSchema: parameters }] }])
  expect(listed("mcp")).toEqual([{ ...named, inputSchema: parameters }])
  expect(() => listed("toString")).toThrow("Use one of: openai, openai-strict")
})

describe("conversion", () => {
  test("an optional field becomes nullable and keeps its notes", () => {
    const limit = { ...number, description: "How many.", default: 5, deprecated: true }
    expect(openai(object({ limit }, []))).toEqual(
      object({ limit: { anyOf: [number, nothing], description: "How many. (default: 5, deprecated: true)" } }),
    )
  })

  test("a null that stood for absence goes, and a real one stays", () => {
    const schema = object({ gone: string, kept: { anyOf: [string, nothing] }, needed: string }, ["needed"])
    const args = Object.freeze({ gone: null, kept: null, needed: null })
    expect(restoreArguments("openai-strict", schema, args)).toEqual({ kept: null, needed: null })
    expect(restoreArguments("openai", schema, args)).toEqual(args)
    expect(found("openai-strict", tool(schema))).toEqual(["warning absence .kept"])
  })

  test("the branch that a call fits decides what its null means", () => {
    const [add, clear] = [
      object({ op: literal("add"), to: string }, ["op"]),
      object({ op: literal("clear"), to: nothing }),
    ]
    const schema = rootUnion(add, clear)
    const restore = (input) => restoreArguments("openai-strict", schema, { input })
    expect(restore({ op: "add", to: null })).toEqual({ op: "add" })
    expect(restore({ op: "clear", to: null })).toEqual({ op: "clear", to: null })
    expect(openai(schema, "openai")).toEqual(object({ input: { anyOf: [add, clear] } }))
    expect(found("openai-strict", tool(schema))).toEqual(["warning root"])
    expect(found("mcp", tool(schema))).toEqual(["warning root"])
  })

  test("a root that refers to itself can move", () => {
    const schema = rootUnion(object({ not: { $ref: "#" }, why: string }, ["not"]), object({ is: string }))
    const converted = openai(schema)
    expect(converted.properties.input).toEqual({ $ref: "#/$defs/Input" })
    expect(converted.$defs.Input.anyOf[0].properties.not).toEqual({ $ref: "#/$defs/Input" })
    const args = { input: { not: { not: { is: "x" }, why: null }, why: "w" } }
    expect(restoreArguments("openai-strict", schema, args)).toEqual({ not: { not: { is: "x" } }, why: "w" })
  })

  test("a null goes even if the call fits no branch", () => {
    const branches = [object({ count: number, note: string }, ["count"]), object({ phone: string })]
    const restored = restoreArguments("openai-strict", rootUnion(...branches), { input: { count: "x", note: null } })
    expect(restored).toEqual({ count: "x" })
  })

  test("deep values of a recursive union are read once, and endless ones do not overflow", () => {
    const next = { $ref: "#/$defs/Link" }
    const Link = { anyOf: [object({ next, a: string }, []), object({ next, b: string }, [])] }
    const schema = { ...object({ next }), $defs: { Link } }
    const chain = (length, extra) => many(length, () => 0).reduce((next) => ({ next, ...extra }), {})
    expect(restoreArguments("openai-strict", schema, { next: chain(60, { b: null }) })).toEqual(chain(61))
    expect(() => restoreArguments("openai-strict", schema, chain(50_000))).not.toThrow()
  })

  test("a field named __proto__ stays a field", () => {
    const schema = object(JSON.parse('{"__proto__": {"type": "string"}, "b": {"type": "string"}}'), [])
    expect(openai(schema).required).toEqual(["__proto__", "b"])
    const restored = restoreArguments("openai-strict", schema, JSON.parse('{"__proto__": "x", "b": null}'))
    expect(JSON.stringify(restored)).toBe('{"__proto__":"x"}')
  })

  test("tuples keep their length", () => {
    const pair = (second) => object({ at: { type: "array", prefixItems: [number, second], items: false, minItems: 2 } })
    expect(openai(pair(number)).properties.at).toEqual({ type: "array", items: number, minItems: 2, maxItems: 2 })
    expect(openai(pair(string), "openai").properties.at).toMatchObject({ items: {}, maxItems: 2 })
    expect(found("openai-strict", tool(pair(string)))).toEqual(["error keyword .at"])
  })

  test("a record whose keys are an enum becomes an object with those fields", () => {
    const size = z.enum(["s", "m"])
    const schema = z.object({ all: z.record(size, z.number()), some: z.partialRecord(size, z.number()) })
    const parameters = schema["~standard"].jsonSchema.input({ target: "draft-2020-12" })
    const fields = { s: { type: "number" }, m: { type: "number" } }
    for (const format of ["openai-strict", "anthropic-strict", "gemini-openapi"]) {
      expect(found(format, tool(parameters)), format).toEqual([])
    }
    expect(openai(parameters).properties.all).toEqual(object(fields))
    const [{ functionDeclarations }] = convertTools("gemini-openapi", [tool(parameters)]).tools
    expect(functionDeclarations[0].parameters.properties.some).toEqual({ type: "object", properties: fields })
    const sent = { all: { s: 1, m: 2 }, some: { s: null, m: 3 } }
    expect(restoreArguments("openai-strict", parameters, sent)).toEqual({ ...sent, some: { m: 3 } })
  })

  test("Zod's spelling converts too", () => {
    const Folder = z.object({
      name: z.string().default("new"),
      get inner() {
        return Folder.optional()
      },
    })
    const schema = z.discriminatedUnion("op", [
      z.object({ op: z.literal("make"), folder: Folder.describe("What to make.") }),
      z.object({ op: z.literal("open"), url: z.url().optional() }),
    ])
    const parameters = schema["~standard"].jsonSchema.input({ target: "draft-2020-12" })
    expect(found("openai-strict", tool(parameters))).toEqual(["warning root"])
    expect(toStrictJsonSchema(openai(parameters))).toEqual(openai(parameters))
    const args = { input: { op: "make", folder: { name: null, inner: { name: "b", inner: null } } } }
    expect(schema.parse(restoreArguments("openai-strict", parameters, args))).toEqual({
      op: "make",
      folder: { name: "new", inner: { name: "b" } },
    })
    expect(convertTools("mcp", [tool(parameters)]).tools[0].inputSchema.type).toBe("object")
  })
})

describe("findings", () => {
  const empty = object({})

  test("names", () => {
    expect(found("openai", tool(empty, "a.b"), tool(empty, "a".repeat(65)))).toEqual(["error name", "error name"])
    expect(found("anthropic", tool(empty, "a".repeat(65)))).toEqual([])
    expect(found("gemini", tool(empty, "2fa"), tool(empty, "a.b"))).toEqual(["error name"])
    expect(found("mcp", tool(empty, "größe"), tool(empty, "a.b"))).toEqual(["error name"])
    const keys = object({ "x-id": string, "a b": object({ $top: number }) })
    expect(found("openai", tool(keys))).toEqual([])
    expect(found("anthropic", tool(keys))).toEqual(["error name .a b", "warning name .a b.$top"])
    expect(found("gemini", tool(keys))).toContain("error name .x-id")
  })

  test("what strict modes cannot say, with its path", () => {
    const map = { ...object({}), additionalProperties: {} }
    const schema = rootUnion(object({ rows: { type: "array", items: object({ map }) } }), object({ any: {} }))
    expect(found("openai-strict", tool(schema))).toEqual([
      "warning root",
      "error keyword .rows[element].map",
      "error keyword .any",
    ])
    const bounded = object({
      age: { ...number, minimum: 0 },
      tags: { type: "array", items: string, minItems: 2 },
    })
    expect(found("openai-strict", tool(bounded))).toEqual([])
    expect(found("anthropic-strict", tool(bounded))).toEqual(["age", "tags"].map((f) => `error keyword .${f}`))
    expect(found("mcp", tool(string))).toEqual(["error root"])
  })

  test.each([
    ["^(?!x)", ["openai", "openai-strict", "anthropic-strict"]],
    ["(?<=a)b", ["openai", "openai-strict", "anthropic-strict"]],
    ["(a)\\1", ["openai", "openai-strict", "anthropic-strict"]],
    ["[\\p{L}-]", ["openai", "openai-strict"]],
    ["\\bword", ["anthropic-strict"]],
    ["^\\(?=[(?=\\b]\\\\p\\\\1", []],
  ])("the pattern %s moves into the description for %j", (pattern, formats) => {
    for (const format of ["openai", "openai-strict", "anthropic", "anthropic-strict"]) {
      const subject = tool(object({ code: { ...string, pattern } }))
      const [sent] = convertTools(format, [subject]).tools
      const isMoved = formats.includes(format)
      const field = isMoved ? { description: `(pattern: ${pattern})` } : { pattern }
      expect((sent.input_schema ?? sent.function.parameters).properties.code).toEqual({ ...string, ...field })
      expect(found(format, subject)).toEqual(isMoved ? ["warning keyword .code"] : [])
    }
  })

  test("of several patterns, OpenAI's strict mode keeps one that it takes", () => {
    const parameters = object({ code: { ...string, allOf: ["(?!x)", "^a", "b$"].map((pattern) => ({ pattern })) } })
    expect(openai(parameters).properties.code).toEqual({
      ...string,
      pattern: "^a",
      description: "(pattern: (?!x), pattern: b$)",
    })
  })

  test("recursion", () => {
    expect(found("openai-strict", tool(tree(["kids"])))).toEqual([])
    expect(found("gemini", tool(tree(["label"])))).toEqual([])
    expect(found("gemini", tool(tree(["kids"])))).toEqual(["error recursion .top.kids[element]"])
    expect(found("anthropic-strict", tool(tree([])))).toEqual(["error recursion .top.kids[element]"])
  })

  test("sizes, at and past each limit", () => {
    const nested = (levels) => many(levels, () => 0).reduce((a) => object({ a }), string)
    const choice = (count, width = 1) => object({ a: { ...string, enum: many(count, (i) => `${i}`.padEnd(width)) } })
    for (const fine of [nested(10), choice(1000), object(fields(5000, string))]) {
      expect(found("openai-strict", tool(fine))).toEqual([])
    }
    expect(found("openai-strict", tool(nested(11)))).toEqual([`error size ${".a".repeat(10)}`])
    expect(found("openai-strict", tool(choice(1001)))).toEqual(["error size .a"])
    expect(found("openai-strict", tool(choice(100, 1200)))).toEqual(["error size .a"])
    expect(found("openai-strict", tool(object(fields(5001, string))))).toEqual(["error size"])
    const optional = (count) => tool(object(fields(count, string), []))
    expect(found("anthropic-strict", optional(12), optional(12))).toEqual([])
    expect(found("anthropic-strict", optional(12), optional(13))).toEqual(["error size"])
    expect(found("anthropic-strict", tool(object(fields(17, { anyOf: [string, nothing] }))))).toEqual(["error size"])
  })

  test.each([
    ["openai", 128],
    ["anthropic-strict", 20],
    ["gemini", 512],
  ])("%s takes %i tools", (format, limit) => {
    const tools = (count) => many(count, (index) => tool(empty, `t${index}`))
    expect(found(format, ...tools(limit))).toEqual([])
    expect(found(format, ...tools(limit + 1))).toEqual(["error tool-count"])
  })
})
