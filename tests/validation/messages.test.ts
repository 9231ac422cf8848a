import * as v from "valibot"
import { describe, expect, test } from "vitest"
import { z } from "zod"
import { createTools } from "../../runtime/pipeline/index.js"
import { agentRoute, spyTool } from "../runtime/routes.js"
import { object, rootUnion } from "../support/random-schemas.js"

const [string, number] = [{ type: "string" }, { type: "number" }]
const tag = (...values) => ({ type: "string", enum: values })

async function reply(parameters, args, schema?) {
  const { text } = await createTools(agentRoute({ act: spyTool(undefined, { parameters, schema }) }))[0].call(args)
  return text.split("\n").slice(1)
}

test("one reply names every mistake", async () => {
  const parameters = object({
    id: string,
    reason: tag("late", "lost"),
    cents: { type: "integer", minimum: 1 },
    when: { type: "string", format: "date" },
    tags: { type: "array", items: { type: "string", maxLength: 2 }, uniqueItems: true },
  })
  expect(await reply(parameters, { id: 1, cents: 0, when: "soon", tags: ["abc", "a", "a"], "a b": 1 })).toEqual([
    '- input: the required field "reason" is missing: expected one of ["late","lost"]',
    "- input.id: expected string, got number",
    "- input.cents: must be at least 1",
    "- input.when: must have the format date, as in 2026-01-31",
    "- input.tags[0]: must have at most 2 characters, not 3",
    "- input.tags[2]: repeats item 1, and all must differ",
    '- input: there is no field "a b"',
  ])
})

test("past 20 mistakes, it says that there are more", async () => {
  const lines = (count) => reply(object({ list: { type: "array", items: string } }), { list: Array(count).fill(0) })
  expect((await lines(20)).at(-1)).toBe("- input.list[19]: expected string, got number")
  expect((await lines(5000)).slice(20)).toEqual(["There are more mistakes than these 20."])
})

test("a long name or a long list of values is cut", async () => {
  const parameters = object({ n: { enum: Array.from({ length: 1000 }, (_, n) => n) } })
  const lines = await reply(parameters, { n: -1, ["k".repeat(9999)]: 1 })
  expect(lines).toEqual([
    expect.stringMatching(/,49\] and 950 more$/),
    `- input: there is no field "${"k".repeat(100)}…"`,
  ])
})

describe("a tagged union", () => {
  const create = object({ action: tag("create"), title: string })
  const remove = object({ action: tag("delete"), id: number })

  test.each([
    [{ id: 7 }, ['- input: the required field "action" is missing: expected one of ["create","delete"]']],
    [{ action: "drop", id: 7 }, ['- input.action: expected one of ["create","delete"]']],
    [
      { action: "create", id: 7 },
      ['- input: the required field "title" is missing', '- input: there is no field "id"'],
    ],
    [{ action: "delete", id: "seven" }, ["- input.id: expected number, got string"]],
  ])("%j hears of its tag, or of its own branch alone", async (args, lines) => {
    expect(await reply(rootUnion(create, remove), args)).toEqual(lines)
  })

  test("a second tag chooses among the branches that share the first", async () => {
    const pay = (by, fields) => object({ action: tag("pay"), by: tag(by), ...fields })
    const parameters = rootUnion(create, remove, pay("card", { last4: string }), pay("cash", {}))
    expect(await reply(parameters, { action: "pay", by: "card" })).toEqual([
      '- input: the required field "last4" is missing',
    ])
    expect(await reply(parameters, { action: "pay", by: "gold" })).toEqual([
      '- input.by: expected one of ["card","cash"]',
    ])
  })

  test("the tags of a union inside a union count too", async () => {
    const parameters = {
      ...object({ op: { anyOf: [{ $ref: "#/$defs/Op" }, object({ action: tag("list") }), { type: "null" }] } }),
      $defs: { Op: { anyOf: [create, remove] } },
    }
    expect(await reply(parameters, { op: { action: "x" } })).toEqual([
      '- input.op.action: expected one of ["create","delete","list"]',
    ])
  })

  test.each([
    [
      "Zod",
      z.object({ op: z.union([z.object({ action: z.literal("create") }), z.object({ action: z.literal("delete") })]) }),
    ],
    [
      "Valibot",
      v.object({ op: v.union([v.object({ action: v.literal("create") }), v.object({ action: v.literal("delete") })]) }),
    ],
  ])("of %s is explained as any other", async (_, schema) => {
    const parameters = object({ op: { anyOf: [object({ action: tag("create") }), object({ action: tag("delete") })] } })
    expect(await reply(parameters, { op: { action: "x" } }, schema)).toEqual([
      '- input.op.action: expected one of ["create","delete"]',
    ])
  })
})

describe("an untagged union", () => {
  const parameters = object({
    to: { anyOf: [tag("me"), number, object({ id: number }), object({ email: string, cc: string }, ["email"])] },
  })

  test.each([
    [true, ['- input.to: expected one of ["me"] or number or object, got boolean']],
    ["you", ['- input.to: expected one of ["me"] or number or object']],
    [{ id: "seven" }, ["- input.to.id: expected number, got string"]],
    [
      {},
      [
        "- input.to: must fit one of these alternatives:",
        '  - as { id }: the required field "id" is missing',
        '  - or as { email, cc? }: the required field "email" is missing',
      ],
    ],
  ])("%j is given the alternatives, unless its fields choose one", async (to, lines) => {
    expect(await reply(parameters, { to })).toEqual(lines)
  })
})
