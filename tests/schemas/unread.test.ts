// Schemas that toolc can read only in part, or not at all: each is reported, and still validates.

import { describe, expect, test } from "vitest"
import { toolc } from "../support/toolc.js"
import { appWith, echoTool, loadBuilt, reported, typeErrors, ZOD } from "./app.js"

const OTHERS = {
  arktype: echoTool(
    'import { type } from "arktype"',
    'type({ n: "number <= 5", "size?": "string.numeric.parse" })',
    "typeof schema.infer",
  ),
  typebox: echoTool(
    'import { type Static, Type } from "typebox"',
    "Type.Object({ n: Type.Number({ maximum: 5 }), size: Type.Optional(Type.String()) })",
    "Static<typeof schema>",
  ),
  valibot: echoTool(
    'import * as v from "valibot"',
    "v.object({ n: v.pipe(v.number(), v.maxValue(5)), size: v.optional(v.pipe(v.string(), v.transform(Number))) })",
    "v.InferOutput<typeof schema>",
  ),
}

describe("another library's schema", () => {
  test("is compiled to its input type, and served as the library's own JSON Schema if it has one", async () => {
    const root = appWith(OTHERS)
    expect(reported(root, "build")).toEqual(Object.keys(OTHERS).map((name) => `unseen-schema ${name}.ts:2`))
    expect(typeErrors(root)).toBe("")
    const { tools, manifest } = await loadBuilt(root)
    const inputType = { n: { type: "number" }, size: { type: "string" } }
    for (const name of Object.keys(OTHERS)) {
      expect(manifest[name].parameters.properties, name).toEqual(inputType)
      expect(manifest[name].parameters.required, name).toEqual(["n"])
      expect(tools[name].parameters.properties.n.maximum, name).toBe(name === "valibot" ? undefined : 5)
      expect((await tools[name].call({ n: 6 })).text, name).toContain("input.n: ")
      const size = name === "typebox" ? "2" : 2
      expect((await tools[name].call({ n: 5, size: "2" })).output, name).toEqual({ n: 5, size })
    }
  })

  test("is an error without the checker, which a later run with it does not repeat", () => {
    const root = appWith({ valibot: OTHERS.valibot })
    expect(reported(root, "typegen", "--no-checker")).toEqual(["needs-checker valibot.ts:2"])
    expect(reported(root, "typegen")).toEqual(["unseen-schema valibot.ts:2"])
  })
})

test("an unknown part of a zod schema costs only that part, and a server shows zod's own JSON Schema", async () => {
  const schema = 'z.object({\nn: z.number().min(1).max(Number(process.env.NO_SUCH_LIMIT ?? 5)).describe("Count.") })'
  const root = appWith({ four: echoTool(ZOD, schema), three: echoTool('import { z } from "zod/v3"', schema) })
  expect(reported(root, "build", "--no-checker")).toEqual(["unread-schema four.ts:3", "unread-schema three.ts:3"])
  const { tools, manifest } = await loadBuilt(root)
  const known = { type: "number", minimum: 1, description: "Count." }
  expect(manifest.four.parameters.properties.n).toEqual(known)
  expect(tools.four.parameters.properties.n).toEqual({ ...known, maximum: 5 })
  // Zod 3 has no JSON Schema of its own.
  expect(tools.three.parameters.properties.n).toEqual(known)
  for (const tool of [tools.four, tools.three]) expect((await tool.call({ n: 6 })).status).toBe("invalid")
})

test("a schema that is only a type has its bounds enforced, and a warning for what nothing runs", async () => {
  const act = `${ZOD}
    const Input = z.object({
      code: z.string().max(3),
      n: z.number().default(1),
    })
    /** Echo. */
    export default async (input: z.infer<typeof Input>) => input`
  const root = appWith({ act })
  expect(reported(root, "build", "--no-checker")).toEqual(["unrun-schema act.ts:4"])
  const { tools } = await loadBuilt(root)
  const calls = [{ code: "abc", n: 1 }, { code: "abcd", n: 1 }, { code: "abc" }].map((args) => tools.act.call(args))
  expect((await Promise.all(calls)).map(({ status }) => status)).toEqual(["completed", "invalid", "invalid"])
})

test("a `schema` that is no schema fails the build", () => {
  const root = appWith({
    fields: echoTool("", '{ n: { type: "number" } }', "{ n: number }"),
    mixed: echoTool(ZOD, '{ n: z.number(), note: "text" }', "{ n: number }"),
    text: echoTool("", '"public"', "{ n: number }"),
  })
  expect(reported(root, "check")).toEqual(["bad-schema fields.ts:2", "bad-schema mixed.ts:2", "bad-schema text.ts:2"])
  expect(toolc(root, "build").status).toBe(1)
})
