// The validator against Ajv, on the schemas that the compiler writes, with a bound on the steps that it takes.

import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Ajv2020 } from "ajv/dist/2020.js"
import addFormats from "ajv-formats"
import fc from "fast-check"
import { expect, test } from "vitest"
import { jsonValidator } from "../../runtime/validation/index.js"
import { splitArchive } from "../conformance/archive.js"
import { linkPackages } from "../support/files.js"
import { object, toolSchemas, valuesOf } from "../support/random-schemas.js"
import { installedApp, toolc } from "../support/toolc.js"

/** Ajv ignores a property called __proto__. */
const parse = (json: string) => JSON.parse(json.replaceAll('"__proto__"', '"proto"'))

/** Each case that the native evaluator compiles, with its sample inputs. */
function compiledCases() {
  const cases = ["basic", "typelevel"].flatMap((tier) =>
    readdirSync(`testdata/conformance/${tier}`).map((file) => ({
      name: `${tier}-${file.replace(".txtar", "")}`,
      files: splitArchive(readFileSync(`testdata/conformance/${tier}/${file}`, "utf8")).files,
    })),
  )
  const common = {
    "package.json": '{ "type": "module" }',
    "b4.config.ts": "export default {}",
    "src/app/probe/index.ts": "export function workflow() {}",
  }
  const files = cases.flatMap(({ name, files }) =>
    [...Object.entries(common), ...files].map(([path, text]) => [`apps/${name}/${path}`, text]),
  )
  const root = installedApp(Object.fromEntries(files))
  linkPackages(root, ["type-fest"])
  toolc(root, "typegen", "--workspace", "--no-checker")
  return cases.flatMap(({ name, files }) => {
    const manifest = join(root, "apps", name, ".b4/routes/probe/tools.json")
    const { accept = [], reject = [] } = parse(files.get("expect.json"))
    if (!existsSync(manifest) || accept.length === 0) return []
    return [{ name, schema: parse(readFileSync(manifest, "utf8")).subject.parameters, samples: [...accept, ...reject] }]
  })
}

const partsOf = (value) => [value, ...(value && typeof value === "object" ? Object.values(value).flatMap(partsOf) : [])]

/** Samples with one part dropped, or replaced by a part of any sample, which also deepens a recursive value. */
function mutantsOf(samples) {
  const grafts = fc.constantFrom(...samples.flatMap(partsOf), undefined, null, "", -1, 0.5, [], {})
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(fc.tuple(fc.nat(), grafts), { maxLength: 3 }))
    .map(([sample, edits]) =>
      edits.reduce((value, [place, graft]) => {
        let countdown = place % partsOf(value).length
        return JSON.parse(
          JSON.stringify(value, (_key, part) => (countdown-- === 0 ? structuredClone(graft) : part)) ?? "{}",
        )
      }, sample),
    )
}

/** A step is one reading of a field or an element. */
async function judged(validate, value) {
  let steps = 0
  const counted = (part) => {
    if (!part || typeof part !== "object") return part
    const members = Object.entries(part).map(([key, member]) => [key, counted(member)])
    const copy = Array.isArray(part) ? members.map(([, member]) => member) : Object.fromEntries(members)
    const get = (target, key) => {
      if (key !== "length" && Object.hasOwn(target, key)) steps++
      return target[key]
    }
    return new Proxy(copy, { get })
  }
  const { issues } = await validate(counted(value))
  return { issues, stepsPerPart: steps / partsOf(value).length }
}

const MAX_STEPS_PER_PART = 12

async function expectAgreement(judge, validate, value) {
  const { issues, stepsPerPart } = await judged(validate, value)
  expect(issues === undefined).toBe(judge(value))
  expect(issues).not.toEqual([])
  expect(stepsPerPart).toBeLessThanOrEqual(MAX_STEPS_PER_PART)
}

const ajv = addFormats(
  new Ajv2020({ strict: false, ownProperties: true, validateSchema: false, multipleOfPrecision: 9 }),
)

test("on the conformance cases", async () => {
  const cases = compiledCases()
  expect(cases.length).toBeGreaterThan(60)
  for (const { schema, samples } of cases) {
    const [judge, validate] = [ajv.compile(schema), jsonValidator(schema)]
    const agrees = fc.asyncProperty(mutantsOf(samples), (value) => expectAgreement(judge, validate, value))
    await fc.assert(agrees, { seed: 16, numRuns: 100, examples: samples.map((sample) => [sample]) })
  }
})

test("on random schemas full of overlapping unions", async () => {
  const cases = toolSchemas.chain((schema) =>
    fc.tuple(
      fc.constant(schema),
      fc
        .array(valuesOf(schema), { minLength: 3, maxLength: 3 })
        .chain((samples) => fc.array(mutantsOf(samples), { minLength: 8 })),
    ),
  )
  const agrees = fc.asyncProperty(cases, async ([schema, values]) => {
    const [judge, validate] = [ajv.compile(schema), jsonValidator(schema)]
    for (const value of values) await expectAgreement(judge, validate, value)
  })
  await fc.assert(agrees, { seed: 16, numRuns: 60 })
})

const view = { $ref: "#/$defs/View" }
const children = { type: "array", items: view }
const tagged = (kind) => object({ children, type: { type: "string", enum: [kind] } })
const untagged = (field) => object({ children, type: { type: "string", maxLength: 3 }, [field]: {} }, ["children"])

test.each([
  [
    "a union of 500 tagged branches",
    { anyOf: [...Array.from({ length: 499 }, (_, n) => tagged(`k${n}`)), tagged("row")] },
  ],
  ["an untagged union", { anyOf: ["a", "b", "c", "d"].map(untagged) }],
  ["an intersection", { allOf: ["a", "b", "c", "d"].map(untagged) }],
])("a mistake 60 levels down %s is found in as few steps", async (_, View) => {
  let value = { children: [], type: "text" }
  for (let level = 0; level < 60; level++) value = { children: [value], type: "row" }
  const { issues, stepsPerPart } = await judged(jsonValidator({ ...view, $defs: { View } }), value)
  expect(issues).toMatchObject([{ path: [...Array(60).fill(["children", 0]).flat(), "type"] }])
  expect(stepsPerPart).toBeLessThanOrEqual(MAX_STEPS_PER_PART)
})
