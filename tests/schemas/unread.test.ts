// Schemas that toolc can read only in part, or not at all: each is reported, and still validates.

import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { toolc } from "../support/toolc.js"
import { appWith, echoTool, loadBuilt, reported, typeErrors, ZOD } from "./app.js"

const ARKTYPE = echoTool(
  'import { type } from "arktype"',
  'type({ n: "number <= 5", "size?": "string.numeric.parse" })',
  "typeof schema.infer",
)

test("valibot and TypeBox are read without the checker, and validate each call", async () => {
  const typebox = (name) =>
    echoTool(
      `import { type Static, Type } from "${name}"`,
      'Type.Object({ n: Type.Number({ maximum: 5, description: "Count." }), size: Type.Optional(Type.String()) })',
      "Static<typeof schema>",
    )
  const sources = {
    old: typebox("@sinclair/typebox"),
    typebox: typebox("typebox"),
    valibot: echoTool(
      'import * as v from "valibot"',
      'v.object({ n: v.pipe(v.number(), v.maxValue(5), v.description("Count.")), size: v.optional(v.pipe(v.string(), v.transform(Number))) })',
      "v.InferOutput<typeof schema>",
    ),
  }
  const root = appWith(sources)
  expect(reported(root, "build", "--no-checker")).toEqual([])
  expect(typeErrors(root)).toBe("")
  const { tools, manifest } = await loadBuilt(root)
  const properties = { n: { type: "number", maximum: 5, description: "Count." }, size: { type: "string" } }
  for (const name of Object.keys(sources)) {
    expect(manifest[name].parameters, name).toMatchObject({ properties, required: ["n"] })
    expect(tools[name].parameters, name).toEqual(manifest[name].parameters)
    expect((await tools[name].call({ n: 6 })).text, name).toContain("input.n: ")
    const size = name === "valibot" ? 2 : "2"
    expect((await tools[name].call({ n: 5, size: "2" })).output, name).toEqual({ n: 5, size })
  }
})

test("another library's schema needs the checker for its type, and is served as the library's own JSON Schema", async () => {
  const root = appWith({ ark: ARKTYPE })
  expect(reported(root, "typegen", "--no-checker")).toEqual(["needs-checker ark.ts:2"])
  expect(reported(root, "build")).toEqual(["unseen-schema ark.ts:2"])
  expect(typeErrors(root)).toBe("")
  const { tools, manifest } = await loadBuilt(root)
  expect(manifest.ark.parameters.properties).toEqual({ n: { type: "number" }, size: { type: "string" } })
  expect(tools.ark.parameters.properties.n.maximum).toBe(5)
  expect((await tools.ark.call({ n: 6 })).text).toContain("input.n: ")
  expect((await tools.ark.call({ n: 5, size: "2" })).output).toEqual({ n: 5, size: 2 })
})

test("behind the checker, a bound is kept or is an error", () => {
  const before = `${ZOD}
/** @minimum 1 */
type Size = number
type Page<T, Rest = {}> = { sizes: T[] } & Rest
const make = () => ({ extra: [1].map(String).length })
declare function wrap<I>(run: (input: I) => unknown): (input: I) => unknown
declare function wrap(): void
declare function money(): z.ZodNumber
declare function parsing<S extends z.ZodType>(schema: S): (input: z.infer<S>) => unknown
declare function parsing(): void
/** A tool. */`
  const kept = appWith({
    argument: `${before}\nexport default (input: Page<Size, ReturnType<typeof make>>) => input`,
    guarded: `${before}
      export default (input: z.infer<typeof S>) => input
      const S = z.object({ sizes: z.number().min(1).refine((n): n is 1 | 2 => n < 3).array() })`,
    wrapped: `${before}\nexport default wrap((input: Page<Size>) => input)`,
  })
  expect(reported(kept, "typegen")).toEqual(["unrun-schema guarded.ts:13"])
  const manifest = JSON.parse(readFileSync(join(kept, ".b4/routes/shop/tools.json"), "utf8"))
  for (const name of ["argument", "guarded", "wrapped"])
    expect(manifest[name].parameters.properties.sizes.items.minimum, name).toBe(1)

  const lost = appWith({
    field: `${before}\nexport default parsing(z.object({ cents: money() }))`,
    whole: `${before}\nexport default (input: { cents: z.infer<typeof Cents> }) => input\nconst Cents = money()`,
  })
  expect(reported(lost, "typegen")).toEqual(["unknown-bound field.ts:12", "unknown-bound whole.ts:12"])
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
