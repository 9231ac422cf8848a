// Every command and every host shows the schema that was compiled from zod, and takes the calls that fit it.

import { join } from "node:path"
import { Ajv2020 } from "ajv/dist/2020.js"
import addFormats from "ajv-formats"
import { expect, test } from "vitest"
import { createToolSet } from "../../runtime/ai/index.js"
import { restoreArguments } from "../../runtime/providers/index.js"
import { serve } from "../mcp/served.js"
import { script } from "../runtime/script.js"
import { writeFiles } from "../support/files.js"
import { toolc } from "../support/toolc.js"
import { appWith, echoTool, loadBuilt, reported, ZOD } from "./app.js"

const booking = (most = 8) =>
  echoTool(
    ZOD,
    `z.object({
      guests: z.number().int().max(${most}).default(2).describe("How many."),
      at: z.coerce.date(),
      tags: z.string().transform((text) => text.split(",")),
      name: z.string().refine((name) => name !== "nobody", "give a real name"),
    })`,
  )

const BOOKING = {
  type: "object",
  properties: {
    guests: { type: "integer", maximum: 8, description: "How many.", default: 2 },
    at: { type: "string", format: "date-time" },
    tags: { type: "string" },
    name: { type: "string" },
  },
  required: ["at", "tags", "name"],
  additionalProperties: false,
}

const CALL = { at: "2027-01-02T19:00:00Z", tags: "quiet,window", name: "Ada" }

const printed = (root: string, ...args: string[]) => JSON.parse(toolc(root, ...args).stdout)

test("the manifest, the commands, MCP and the adapters show one schema", async () => {
  const root = appWith({ book: booking() })
  expect(reported(root, "build", "--no-checker")).toEqual([])
  const { route, tools, manifest } = await loadBuilt(root)
  const { client } = await serve(root)
  const { graph } = await import(join(root, ".b4/build/shop.ts"))
  await graph.invoke({ messages: [{ role: "user", content: script() }] })
  const { model } = (await import(join(root, "b4.config.ts"))).default
  const shown = {
    manifest: manifest.book.parameters,
    explain: printed(root, "explain", "/shop", "book", "--json").tools[0].parameters,
    openai: printed(root, "export", "/shop", "--format", "openai")[0].function.parameters,
    anthropic: printed(root, "export", "/shop", "--format", "anthropic")[0].input_schema,
    mcp: (await client.listTools()).tools[0].inputSchema,
    runtime: tools.book.parameters,
    aiSdk: await createToolSet(route).book.inputSchema.jsonSchema,
    langgraph: model.requests[0].tools[0].schema,
  }
  expect(shown).toEqual(Object.fromEntries(Object.keys(shown).map((where) => [where, BOOKING])))
})

test("a call that fits the schema passes, unless a refinement refuses it", async () => {
  const root = appWith({ book: booking() })
  expect(reported(root, "build")).toEqual([])
  const { book } = (await loadBuilt(root)).tools
  const fits = addFormats(new Ajv2020()).compile(book.parameters)
  const [refused, tooMany] = [
    { ...CALL, name: "nobody" },
    { ...CALL, guests: 9 },
  ]
  expect([CALL, refused, tooMany].map((args) => fits(args))).toEqual([true, true, false])
  expect((await book.call(CALL)).output).toEqual({
    guests: 2,
    at: new Date(CALL.at),
    tags: ["quiet", "window"],
    name: "Ada",
  })
  expect((await book.call(refused)).text).toContain("input.name: give a real name")
  expect((await book.call(tooMany)).status).toBe("invalid")
})

test("`diff` and `check --provider` see zod's bounds", () => {
  const root = appWith({ book: booking() })
  expect(reported(root, "typegen")).toEqual([])
  expect(reported(root, "check", "--provider", "anthropic")).toEqual([])
  expect(reported(root, "check", "--provider", "anthropic-strict")).toEqual(["provider-refuses book.ts:3"])
  for (const [most, verdict, status] of [
    [9, "compatible", 0],
    [7, "breaking", 1],
  ] as const) {
    writeFiles(root, { "src/tools/book.ts": booking(most) })
    const line = new RegExp(`${verdict} +input.guests: \`maximum\` went from 8 to ${most}`)
    expect(toolc(root, "diff", ".b4")).toMatchObject({ status, stdout: expect.stringMatching(line), stderr: "" })
  }
})

test("under OpenAI's strict mode, a null for a field with a default becomes that default", async () => {
  const root = appWith({ book: booking() })
  expect(reported(root, "build")).toEqual([])
  const { book } = (await loadBuilt(root)).tools
  const [{ function: strict }] = printed(root, "export", "/shop", "--format", "openai-strict")
  const sent = { ...CALL, guests: null }
  expect(addFormats(new Ajv2020()).validate(strict.parameters, sent)).toBe(true)
  expect((await book.call(restoreArguments("openai-strict", book.parameters, sent))).output.guests).toBe(2)
})

test("a record with enum keys reaches strict modes and Gemini as an object with those fields", async () => {
  const root = appWith({ rate: echoTool(ZOD, 'z.object({ stars: z.record(z.enum(["food", "room"]), z.number()) })') })
  expect(reported(root, "build")).toEqual([])
  const { rate } = (await loadBuilt(root)).tools
  const exported = (format: string) => printed(root, "export", "/shop", "--format", format)[0]
  const sent = { stars: { food: 5, room: 3 } }
  for (const [format, parameters] of [
    ["openai-strict", exported("openai-strict").function.parameters],
    ["anthropic-strict", exported("anthropic-strict").input_schema],
    ["gemini-openapi", exported("gemini-openapi").functionDeclarations[0].parameters],
  ]) {
    expect(parameters.properties.stars, format).toMatchObject({
      properties: { food: { type: "number" }, room: { type: "number" } },
      required: ["food", "room"],
    })
    expect((await rate.call(restoreArguments(format, rate.parameters, sent))).output, format).toEqual(sent)
  }
})
