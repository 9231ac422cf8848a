import { Ajv2020 } from "ajv/dist/2020.js"
import fc from "fast-check"
import { expect, test } from "vitest"
import { convertTools, restoreArguments } from "../../runtime/providers/index.js"
import { placesOf } from "../../runtime/providers/places.js"
import { object, rootUnion, toolSchemas } from "../support/random-schemas.js"

const [string, number] = [{ type: "string" }, { type: "number" }]
const mapOf = (additionalProperties) => ({ type: "object", properties: {}, additionalProperties })
const tag = (value) => ({ type: "string", const: value })

function converted(parameters) {
  const { tools, findings } = convertTools("gemini-openapi", [{ name: "act", description: "", parameters }])
  return { shown: tools[0].functionDeclarations[0].parameters, findings }
}

const pairs = (map) => Object.entries(map).map(([key, value]) => ({ key, value }))

test.each([
  ["a map of maps", object({ m: mapOf(mapOf(number)) }), { m: pairs({ a: pairs({ b: 1 }) }) }, { m: { a: { b: 1 } } }],
  ["a map at the root", mapOf(number), { otherFields: pairs({ ["__proto__"]: 1 }) }, { ["__proto__"]: 1 }],
  [
    "fields beside a map",
    { ...object({ id: string }), additionalProperties: string },
    { id: "a", otherFields: pairs({ x: "b" }) },
    { id: "a", x: "b" },
  ],
  [
    "an unknown value",
    object({ a: {}, b: {} }),
    { a: '{"n":[1]}', b: "plain words" },
    { a: { n: [1] }, b: "plain words" },
  ],
  [
    "names that LangChain strips",
    object({ strict: string, strict_: number }),
    { strict__: "a", strict_: 1 },
    { strict: "a", strict_: 1 },
  ],
  [
    "a tuple",
    object({ t: { type: "array", prefixItems: [string, mapOf(number)], items: false } }),
    { t: ["a", pairs({ b: 1 })] },
    { t: ["a", { b: 1 }] },
  ],
  [
    "a list or a map",
    object({ a: { anyOf: [{ type: "array", items: object({ key: string, value: string }) }, mapOf(number)] } }),
    { a: pairs({ k: "v" }) },
    { a: pairs({ k: "v" }) },
  ],
  [
    "a root union",
    rootUnion(object({ op: tag("a"), v: string }), object({ op: tag("b"), v: {} })),
    { input: { op: "a", v: "1" } },
    { op: "a", v: "1" },
  ],
  [
    "an intersection",
    object({
      a: { allOf: [{ ...object({ strict: number }), additionalProperties: undefined }, { properties: { b: string } }] },
    }),
    { a: { strict_: 1, b: "" } },
    { a: { strict: 1, b: "" } },
  ],
])("%s has a form that Gemini can fill in, and comes back as the tool's own", (_, parameters, sent, own) => {
  const ajv = new Ajv2020({ strict: false, validateFormats: false })
  expect([ajv.validate(converted(parameters).shown, sent), ajv.validate(parameters, own)]).toEqual([true, true])
  expect(restoreArguments("gemini-openapi", parameters, sent)).toEqual(own)
})

test("a value that is sent in the tool's own form is left alone", () => {
  const args = { m: { a: 1 }, any: { b: 2 } }
  expect(restoreArguments("gemini-openapi", object({ m: mapOf(number), any: {} }), args)).toEqual(args)
})

test("an enum with an empty string, which LangChain throws on, is described instead", () => {
  expect(converted(object({ a: { type: "string", enum: ["", "x"] } })).shown.properties.a).toEqual({
    type: "string",
    description: '(one of: ["","x"])',
  })
})

test("each encoding is a warning at its field", () => {
  const { findings } = converted(object({ rows: { type: "array", items: object({ m: mapOf(number) }) } }))
  expect(findings).toMatchObject([{ severity: "warning", path: [{ field: "rows" }, "element", { field: "m" }] }])
})

test("types that all refer to each other are written out only so far", () => {
  const names = Array.from({ length: 30 }, (_, index) => `T${index}`)
  const links = object(Object.fromEntries(names.map((name) => [name, { $ref: `#/$defs/${name}` }])), [])
  const { shown } = converted({ ...links, $defs: Object.fromEntries(names.map((name) => [name, { ...links }])) })
  expect(placesOf(shown).length).toBeLessThan(10_000)
})

test("any schema comes out in the subset", () => {
  const keywords =
    "anyOf description enum format items maxItems maxLength maximum minItems minLength minimum nullable pattern properties required title type".split(
      " ",
    )
  const isInSubset = fc.property(toolSchemas, (parameters) => {
    for (const { schema } of placesOf(converted(parameters).shown)) {
      expect(keywords).toEqual(expect.arrayContaining(Object.keys(schema)))
      expect(schema.anyOf ? Object.keys(schema) : [typeof schema.type]).toEqual([schema.anyOf ? "anyOf" : "string"])
      expect(schema.enum ?? []).toEqual((schema.enum ?? []).map(String))
      if (schema.type === "object") expect(schema.properties).not.toEqual({})
    }
  })
  fc.assert(isInSubset, { seed: 17, numRuns: 150 })
})
