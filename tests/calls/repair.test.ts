import { Ajv2020 } from "ajv/dist/2020.js"
import { type } from "arktype"
import fc from "fast-check"
import Type from "typebox"
import * as v from "valibot"
import { describe, expect, test } from "vitest"
import { z } from "zod"
import { createTools } from "../../runtime/pipeline/index.js"
import { repairer } from "../../runtime/validation/repair.js"
import { agentRoute, captureWarnings, spyTool } from "../runtime/routes.js"
import { object, rootUnion, toolSchemas, valuesOf } from "../support/random-schemas.js"

const [string, number, boolean] = ["string", "number", "boolean"].map((type) => ({ type }))
const anyOf = (...branches) => ({ anyOf: branches })
const tagged = (tag, fields) => object({ kind: { enum: [tag] }, ...fields })
const toolOf = (fields) => createTools(agentRoute({ act: spyTool((input) => input, fields) }))[0]

/** What the tool got, or what the model was told. */
async function outcomeOf(fields, args) {
  const { output, text } = await toolOf(fields).call(args)
  return output ?? text
}

test.each([
  [number, " -1.5e2", -150],
  [boolean, "false", false],
  [anyOf(number, { type: "null" }), "null", null],
  [{ enum: [1, 2] }, "2", 2],
  [{ type: "array", items: object({ n: number }) }, '["{\\"n\\":\\"1\\"}"]', [{ n: 1 }]],
  [{ type: "array", prefixItems: [string, number] }, ["1", "2"], ["1", 2]],
  [{ type: "object", additionalProperties: number }, JSON.parse('{"__proto__":"1"}'), JSON.parse('{"__proto__":1}')],
  [object({ a: string, b: anyOf(string, { type: "null" }) }, []), { a: null, b: null }, { b: null }],
  [anyOf(tagged(1, { id: string }), tagged(2, { id: number })), { kind: "2", id: "7" }, { kind: 2, id: 7 }],
  [
    anyOf(object({ id: number, a: string }, []), object({ id: string, a: string }, [])),
    { id: "7", a: null },
    { id: "7" },
  ],
  [{ allOf: [{ properties: { a: number } }, { properties: { b: number } }] }, { a: "1", b: "2" }, { a: 1, b: 2 }],
  [anyOf(string, number), "17", "17"],
  [{}, "[1]", "[1]"],
])("where %j fits, %j is read as %j", async (field, sent, read) => {
  const args = { field: sent }
  const before = structuredClone(args)
  expect(await outcomeOf({ parameters: object({ field }) }, args)).toEqual({ field: read })
  expect(args).toEqual(before)
})

test.each([
  [number, ""],
  [number, "0x10"],
  [number, "1e999"],
  [number, "9007199254740993"],
  [number, null],
  [{ type: "integer" }, "1.5"],
  [boolean, "1"],
  [string, 17],
  [anyOf({ enum: ["auto"] }, number), "17"],
  [{ type: "array", items: string }, "one"],
  [{ type: "array", items: string }, [null]],
  [{ type: "array" }, "[".repeat(100_000) + "]".repeat(100_000)],
])("case %#: what has no plain meaning for %j is refused", async (field, sent) => {
  expect((await toolOf({ parameters: object({ field }) }).call({ field: sent })).status).toBe("invalid")
})

test("a call that is still wrong is told of every mistake, and first of what could not be repaired", async () => {
  const parameters = rootUnion(tagged("a", { n: number, size: object({ m: number }) }), tagged("b", { n: string }))
  expect((await outcomeOf({ parameters }, { kind: "a", n: "1", size: '{"m":"many"}' })).split("\n- ")).toEqual([
    "Invalid arguments for act:",
    "input.size.m: expected number, got string",
    "input.n: expected number, got string",
    "input.size: expected object, got string",
  ])
})

describe("an exported schema", () => {
  const parameters = object({ n: number, dry: boolean }, ["n"])
  const shape = { n: z.number(), dry: z.boolean().optional() }

  test.each([
    ["zod, compiled", { schema: z.object(shape), parameters, schemaCompiled: true }],
    ["zod, at run time", { schema: z.object(shape) }],
    ["zod, which coerces", { schema: z.object({ n: z.coerce.number(), dry: z.coerce.boolean().optional() }) }],
    ["a bare shape", { schema: shape }],
    ["valibot", { schema: v.object({ n: v.number(), dry: v.optional(v.boolean()) }), parameters }],
    ["ArkType", { schema: type({ n: "number", "dry?": "boolean", "+": "reject" }) }],
    [
      "TypeBox",
      {
        schema: Type.Object({ n: Type.Number(), dry: Type.Optional(Type.Boolean()) }, { additionalProperties: false }),
      },
    ],
    ["JSON Schema", { schema: parameters }],
  ])("of %s is repaired for, and drops no field in silence", async (_kind, fields) => {
    const outcome = (args) => outcomeOf({ parameters: undefined, ...fields }, args)
    expect(await outcome({ n: "1", dry: "false" })).toEqual({ n: 1, dry: false })
    expect(await outcome({ n: 1, dry: null })).toEqual({ n: 1 })
    expect(await outcome({ n: 1, dry_run: true })).toContain('there is no field "dry_run"')
    expect(await outcome({ n: 1, dry: "No" })).toContain("input.dry: expected boolean")
  })

  test("refuses a stray field at any depth, but not where it is open or an intersection", async () => {
    const [a, b] = [z.object({ a: z.number() }), z.object({ b: z.number() })]
    const schema = z.object({ list: z.array(z.union([a, b])), loose: a.loose(), both: a.and(b) }).partial()
    const valid = { list: [{ a: 1 }], loose: { a: 1, c: 1 }, both: { a: 1, b: 2 } }
    expect(await outcomeOf({ schema }, valid)).toEqual(valid)
    expect(await outcomeOf({ schema }, { list: [{ a: 1, c: 1 }] })).toContain('there is no field "c"')
  })

  test("that is shown by the type after its transform still takes what it took", async () => {
    const schema = v.object({ n: v.pipe(v.string(), v.transform(Number)) })
    expect(await outcomeOf({ schema, parameters }, { n: "17" })).toEqual({ n: 17 })
  })

  test("of zod loses only the field that JSON has no value for", () => {
    const made = z.preprocess((text) => new Date(text), z.date())
    const schema = z.object({ title: z.string().max(80), at: z.date().optional(), from: z.coerce.date(), made })
    expect(toolOf({ schema }).parameters.properties).toEqual({
      title: { type: "string", maxLength: 80 },
      at: { not: {} },
      from: { type: "string", format: "date-time" },
      made: {},
    })
    const warn = captureWarnings()
    toolOf({ schema: schema.required() })
    expect(warn.mock.calls).toEqual([[expect.stringContaining('its required field "at"')]])
  })
})

/** Turns parts of a value into JSON text, and adds nulls, wherever `flips` says so. */
function garbled(value, flips) {
  let changed = value
  if (Array.isArray(value)) changed = value.map((it) => garbled(it, flips))
  else if (typeof value === "object" && value !== null) {
    const fields = Object.entries(value).map(([key, it]) => [key, garbled(it, flips)])
    changed = { ...(flips.next().value && { c: null }), ...Object.fromEntries(fields) }
  }
  return typeof value !== "string" && flips.next().value ? JSON.stringify(changed) : changed
}

test("repair never changes a valid call, and what it gives is valid or refused", async () => {
  const ajv = new Ajv2020({ strict: false, code: { optimize: false } })
  const calls = toolSchemas.chain((schema) =>
    fc.tuple(fc.constant(schema), fc.array(valuesOf(schema), { minLength: 6, maxLength: 6 })),
  )
  const flips = fc.infiniteStream(fc.constantFrom(true, false, false, false, false, false))
  const seen = { valid: 0, repaired: 0, refused: 0 }
  await fc.assert(
    fc.asyncProperty(calls, flips, async ([parameters, values], flips) => {
      const [fits, repair, tool] = [ajv.compile(parameters), repairer(parameters), toolOf({ parameters })]
      for (const args of [...values, ...values.map((value) => garbled(value, flips))]) {
        const { status, output } = await tool.call(args)
        if (fits(args)) expect([repair(args), output === args]).toEqual([undefined, true])
        else expect(status === "invalid" || fits(output)).toBe(true)
        seen[fits(args) ? "valid" : status === "invalid" ? "refused" : "repaired"]++
      }
    }),
    { seed: 28, numRuns: 200 },
  )
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(200)
})

test("the work of a repair grows in proportion to the arguments, however the branches overlap", () => {
  const branchOf = (n) => object({ n, note: string, next: { type: "array", items: { $ref: "#" } } }, ["n", "next"])
  const branches = fc.shuffledSubarray([number, { type: "integer" }, boolean, anyOf(number, boolean)], { minLength: 2 })
  fc.assert(
    fc.property(branches, fc.constantFrom("1", "true", "wrong"), fc.integer({ min: 1, max: 3 }), (fields, n, width) => {
      const repair = repairer(rootUnion(...fields.map(branchOf)))
      // Each branch that is tried for an object lists its keys, to check it.
      const visitsAt = (depth) => {
        const leaves = () => Array.from({ length: width - 1 }, () => ({ n, next: [] }))
        const args = Array.from({ length: depth }).reduce((inner) => ({ n, note: null, next: [inner, ...leaves()] }), {
          n,
          next: [],
        })
        const { keys } = Object
        let visits = 0
        Object.keys = (value) => ++visits && keys(value)
        try {
          repair(args)
        } finally {
          Object.keys = keys
        }
        return visits
      }
      const [, few, many] = [5, 15, 60].map(visitsAt)
      expect(many / few).toBeGreaterThan(2)
      expect(many / few).toBeLessThan(4.5)
    }),
    { seed: 28, numRuns: 30 },
  )
})
