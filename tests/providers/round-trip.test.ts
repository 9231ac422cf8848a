import { Ajv2020 } from "ajv/dist/2020.js"
import fc from "fast-check"
import { toStrictJsonSchema } from "openai/lib/transform"
import { expect, test } from "vitest"
import { convertTools, restoreArguments } from "../../runtime/providers/index.js"
import { toolSchemas, valuesOf } from "../support/random-schemas.js"

const ajv = new Ajv2020({ strict: false, validateSchema: false, code: { optimize: false } })

function convert(format, parameters) {
  const { tools, findings } = convertTools(format, [{ name: "subject", description: "", parameters }])
  const isRefused = findings.some((finding) => finding.severity === "error")
  return { converted: tools[0].function?.parameters ?? tools[0].input_schema, isRefused }
}

test.each([
  ["openai-strict", 150],
  ["anthropic-strict", 100],
  ["openai", 100],
])("arguments that fit the %s form map back to values of the tool's schema", (format, numRuns) => {
  let changed = 0
  const property = fc.property(toolSchemas, fc.nat(), (schema, seed) => {
    const { converted, isRefused } = convert(format, schema)
    fc.pre(!isRefused)
    const [fitsConverted, fitsOriginal] = [ajv.compile(converted), ajv.compile(schema)]
    for (const args of fc.sample(valuesOf(converted), { seed, numRuns: 20 }).filter((args) => fitsConverted(args))) {
      const restored = restoreArguments(format, schema, args)
      expect(fitsOriginal(restored), JSON.stringify({ args, restored })).toBe(true)
      if (JSON.stringify(restored) !== JSON.stringify(args)) changed += 1
    }
  })
  fc.assert(property, { seed: 1, numRuns })
  expect(changed).toBeGreaterThan(numRuns / 2)
})

test("a value of the tool's own schema loses no null", () => {
  let withNull = 0
  const property = fc.property(toolSchemas, fc.nat(), (schema, seed) => {
    const fits = ajv.compile(schema)
    for (const value of fc.sample(valuesOf(schema), { seed, numRuns: 20 }).filter((value) => fits(value))) {
      expect(restoreArguments("openai-strict", schema, schema.anyOf ? { input: value } : value)).toEqual(value)
      if (JSON.stringify(value).includes(":null")) withNull += 1
    }
  })
  fc.assert(property, { seed: 2, numRuns: 200 })
  expect(withNull).toBeGreaterThan(100)
})

test("OpenAI's strict transform leaves a converted schema unchanged exactly when there is no error", () => {
  const counts = { refused: 0, taken: 0 }
  const property = fc.property(toolSchemas, (schema) => {
    const { converted, isRefused } = convert("openai-strict", schema)
    counts[isRefused ? "refused" : "taken"] += 1
    if (isRefused) expect(() => toStrictJsonSchema(converted)).toThrow()
    else expect(toStrictJsonSchema(converted)).toEqual(converted)
  })
  fc.assert(property, { seed: 3, numRuns: 400 })
  expect(Math.min(counts.refused, counts.taken)).toBeGreaterThan(20)
})
