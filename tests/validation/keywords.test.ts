// What a written-out schema may use beyond the keywords that the compiler writes.

import { readFileSync } from "node:fs"
import { Ajv2020 } from "ajv/dist/2020.js"
import fc from "fast-check"
import { Type } from "typebox"
import { expect, test } from "vitest"
import { formatOf } from "../../runtime/validation/formats.js"
import { jsonValidator } from "../../runtime/validation/index.js"
import { matcherOf } from "../../runtime/validation/patterns.js"

const fits = async (schema, value) => !(await jsonValidator(schema)(value)).issues

const names = fc.constantFrom("a", "b", "c")
const { value: values } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, true, 0, 1, 1.5, 6, "", "a", "ab", "😀"),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(names, tie("value"), { noNullPrototype: true }),
  ),
}))

const { schema: schemas } = fc.letrec((tie) => {
  const [one, count] = [tie("schema"), fc.nat(2)]
  const [several, named] = [fc.array(one, { minLength: 1, maxLength: 3 }), fc.dictionary(names, one)]
  const keywords = {
    type: fc.subarray(["null", "boolean", "integer", "number", "string", "array", "object"], { minLength: 1 }),
    const: values,
    enum: fc.uniqueArray(values, { minLength: 1, selector: JSON.stringify }),
    pattern: fc.constantFrom("^a", "b$", "^.$"),
    multipleOf: fc.constantFrom(0.5, 3),
    uniqueItems: fc.boolean(),
    required: fc.uniqueArray(names),
    dependentRequired: fc.dictionary(names, fc.uniqueArray(names)),
    patternProperties: fc.dictionary(fc.constantFrom("^a", "[ab]"), one),
    ...each("minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength", count),
    ...each("minItems maxItems minContains maxContains minProperties maxProperties", count),
    ...each("items contains additionalProperties propertyNames not if then else", one),
    ...each("anyOf oneOf allOf prefixItems", several),
    ...each("properties dependentSchemas", named),
  }
  const entry = fc.oneof(...Object.entries(keywords).map(([keyword, of]) => of.map((value) => [keyword, value])))
  return { schema: fc.oneof({ maxDepth: 3 }, fc.boolean(), fc.array(entry, { maxLength: 4 }).map(Object.fromEntries)) }
})

function each(keywords: string, arbitrary) {
  return Object.fromEntries(keywords.split(" ").map((keyword) => [keyword, arbitrary]))
}

test("any mix of keywords agrees with Ajv", async () => {
  const ajv = new Ajv2020({ strict: false, validateSchema: false, allErrors: true })
  const agrees = fc.asyncProperty(
    schemas,
    fc.array(values, { minLength: 12, maxLength: 12 }),
    async (inner, samples) => {
      const schema = { allOf: [inner] }
      const [judge, validate] = [ajv.compile(schema), jsonValidator(schema)]
      for (const value of samples) expect([value, !(await validate(value)).issues]).toEqual([value, judge(value)])
    },
  )
  await fc.assert(agrees, { seed: 16, numRuns: 1000 })
})

const closedUnion = {
  properties: { a: true },
  anyOf: [{ properties: { b: { type: "number" } } }, { patternProperties: { "^c": true } }],
  unevaluatedProperties: false,
}

test.each([
  ["unevaluatedProperties", closedUnion, [{ a: 1, b: 1, c: 1 }], [{ b: "1" }, { d: 1 }]],
  [
    "unevaluatedItems",
    { allOf: [{ prefixItems: [true] }], contains: { const: 0 }, unevaluatedItems: false },
    [[1, 0]],
    [[1, 0, 2]],
  ],
  [
    "a draft-07 tuple",
    { items: [{ type: "string" }], additionalItems: { type: "number" } },
    [["a", 1]],
    [[1], ["a", "b"]],
  ],
  [
    "draft-07 dependencies",
    { dependencies: { a: ["b"], c: { required: ["a"] } } },
    [{ a: 1, b: 1 }],
    [{ a: 1 }, { c: 1 }],
  ],
  ["a draft-04 bound", { minimum: 1, exclusiveMinimum: true }, [1.5], [1]],
  ["an anchor", { items: { $ref: "#n" }, definitions: { a: { $anchor: "n", type: "number" } } }, [[1]], [["1"]]],
  ["$recursiveRef", { $recursiveAnchor: true, type: "array", items: { $recursiveRef: "#" } }, [[[]]], [[1]]],
  ["a circle of references", { anyOf: [{ $ref: "#" }, { type: "string" }], title: "t", $defs: {} }, ["a"], [1]],
  ["a decimal multipleOf", { multipleOf: 0.01 }, [19.99, 0.07, 1e9 + 0.01, 0], [0.015, 1e-9]],
  ["a pattern that needs the old syntax", { pattern: "^\\_\\-$" }, ["_-"], ["-"]],
  ["an unknown format", { format: "binary" }, ["a"], []],
  ["an undefined field", { properties: { a: false }, required: ["b"] }, [{ a: undefined, b: 1 }], [{ b: undefined }]],
  ["a number that JSON lacks", { type: "number" }, [1], [Number.NaN, Number.POSITIVE_INFINITY]],
  ["TypeBox's Refine", Type.Array(Type.Refine(Type.Number(), (n) => n !== 13)), [[12]], [[13]]],
])("%s", async (_, schema, good, bad) => {
  for (const value of [...good, ...bad])
    expect([value, await fits(schema, value)]).toEqual([value, good.includes(value)])
})

const FORMATS = {
  date: ["2024-02-29", "2023-02-29"],
  "date-time": ["2026-01-31T09:00:00Z", "2026-01-31"],
  duration: ["P1DT2H", "1 day"],
  email: ["a@example.com", "ä@example.com"],
  hostname: ["example.com", "bücher.example"],
  "idn-email": ["ä@bücher.example", "ä.bücher.example"],
  "idn-hostname": ["bücher.example", "bücher.example/a"],
  ipv4: ["192.0.2.1", "192.0.2.256"],
  ipv6: ["2001:db8::1", "2001:db8:::1"],
  iri: ["https://bücher.example/ö", "/ö"],
  "iri-reference": ["/ö", "/ö ö"],
  "json-pointer": ["/a/0", "a"],
  regex: ["a+", "a("],
  "relative-json-pointer": ["1/a", "/a"],
  time: ["09:00:00Z", "25:00:00Z"],
  uri: ["https://example.com/a", "/a"],
  "uri-reference": ["/a", "/ö"],
  "uri-template": ["/a/{id}", "/a/{id"],
  uuid: ["3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b", "3f2b8c1e"],
}

test("every format that the compiler's tag accepts is checked", () => {
  const listed = /const FORMATS: &str = "([^"]+)"/.exec(readFileSync("compiler/types/src/schema/tags.rs", "utf8"))
  const accepted = listed[1].match(/[\w-]+/g)
  expect(Object.keys(FORMATS)).toEqual(accepted)
  for (const [name, samples] of Object.entries(FORMATS)) {
    expect([name, ...samples.map(formatOf(name).test)]).toEqual([name, true, false])
  }
})

test("the automaton matches just what JavaScript's engine matches", () => {
  const quantifiers = fc.constantFrom("", "", "*", "+", "?", "*?", "{2}", "{1,2}", "{2,}")
  const atoms = fc.constantFrom(
    "a",
    "b",
    ".",
    "😀",
    "[^a]",
    "[\\]a]",
    "\\d",
    "\\p{L}",
    "\\u0061",
    "\\uD83D\\uDE00",
    "\\(",
    "\\|",
  )
  const { pattern } = fc.letrec((tie) => ({
    pattern: fc.array(tie("piece"), { maxLength: 4 }).map((pieces) => pieces.join("")),
    piece: fc.oneof(
      { maxDepth: 3 },
      fc.tuple(atoms, quantifiers).map((parts) => parts.join("")),
      fc.constantFrom("^", "$", "|", "\\b"),
      fc
        .tuple(fc.constantFrom("(", "(?:"), tie("pattern"), fc.constant(")"), quantifiers)
        .map((parts) => parts.join("")),
      fc.tuple(fc.constantFrom("(?=", "(?!", "(?<="), tie("pattern")).map((parts) => `${parts.join("")})`),
    ),
  }))
  const texts = fc.array(fc.string({ unit: fc.constantFrom(..."ab1(|]\n😀"), maxLength: 6 }), { minLength: 10 })
  const agrees = fc.property(pattern, texts, (source, samples) => {
    // The engine would also try to start between the halves of a character, which the standard does not.
    const native = new RegExp(`^[^]*?(?:${source})`, "u")
    expect(samples.map(matcherOf(source, -1))).toEqual(samples.map((text) => native.test(text)))
  })
  fc.assert(agrees, { seed: 16, numRuns: 2000 })
})

test.each([
  ["^[\\s\\S]*/[\\s\\S]*/[\\s\\S]*/[\\s\\S]*\\.ts$", "/"],
  ["^(a+)+$", "a"],
  ["\\s+$", " "],
])("%s, which would backtrack for hours, refuses a long text", (pattern, unit) => {
  expect(matcherOf(pattern)(`${unit.repeat(1_000_000)}!`)).toBe(false)
})
