import { Ajv2020 } from "ajv/dist/2020.js"
import fc from "fast-check"
import { expect, test } from "vitest"
import { toolSchemas, valuesOf } from "../support/random-schemas.js"
import { installedApp, toolc } from "../support/toolc.js"

const PAIRS = 500

const each = (keyword, change) => (node) => (node[keyword] ? { ...node, [keyword]: change(node[keyword], node) } : node)
const drop = (keyword) => (node) => ({ ...node, [keyword]: undefined })
const ofType = (type, more) => (node) => (node.type === type ? { ...node, ...more } : node)

/** About half of these widen a schema, and the rest narrow or move it. */
const MUTATIONS = [
  (node) => ({ anyOf: [node, { type: "null" }] }),
  () => ({ type: "string" }),
  () => ({}),
  each("required", (names) => names.slice(1)),
  each("required", (_, node) => Object.keys(node.properties)),
  each("properties", (fields) => ({ z: { type: "number" }, ...fields })),
  each("properties", (fields) => Object.fromEntries(Object.entries(fields).slice(1))),
  each("enum", (values) => values.slice(-1)),
  each("anyOf", (branches) => branches.slice(-1)),
  each("anyOf", (branches) => branches.toReversed()),
  each("prefixItems", (elements) => [...elements, { type: "string" }]),
  ...["enum", "minimum", "maximum", "pattern", "minLength", "minItems", "prefixItems"].map(drop),
  ofType("integer", { type: "number" }),
  ofType("number", { type: "integer" }),
  ofType("number", { exclusiveMaximum: 1 }),
  ofType("number", { maximum: 2 }),
  ofType("string", { maxLength: 1 }),
  ofType("string", { pattern: "^[xy]" }),
  ofType("array", { maxItems: 1 }),
  ofType("object", { additionalProperties: { type: "string" } }),
  ofType("object", { additionalProperties: false }),
  ofType("object", { patternProperties: { "^[az]": { type: "string" } } }),
  ofType("object", { propertyNames: { pattern: "^[ab]" } }),
]

/** Each schema inside `holder[key]`, as its holder and key. */
function slotsOf(holder, key) {
  const node = holder[key]
  if (typeof node !== "object") return []
  const groups = [node.properties, node.$defs, node.anyOf, node.prefixItems].filter(Boolean)
  const inner = groups.flatMap((group) => Object.keys(group).flatMap((name) => slotsOf(group, name)))
  return [[holder, key], ...inner, ...slotsOf(node, "items"), ...slotsOf(node, "additionalProperties")]
}

function mutated(schema, picks) {
  const holder = JSON.parse(JSON.stringify({ schema }))
  for (const [place, kind] of picks) {
    const slots = slotsOf(holder, "schema")
    const [parent, key] = slots[place % slots.length]
    const results = MUTATIONS.map((mutate) => JSON.stringify(mutate(parent[key])))
    const changed = results.filter((result) => result !== JSON.stringify(parent[key]))
    parent[key] = JSON.parse(changed[kind % changed.length])
  }
  return { $defs: schema.$defs, ...holder.schema }
}

test("whenever diff says compatible, inputs of the old schema pass the new", () => {
  const picks = fc.array(fc.tuple(fc.nat(), fc.nat()), { minLength: 1, maxLength: 2 })
  const cases = fc.sample(fc.noBias(fc.tuple(toolSchemas, picks, fc.boolean())), { seed: 4, numRuns: PAIRS })
  const pairs = cases.map(([base, picks, isReversed]) => {
    const pair = [base, mutated(base, picks)]
    return isReversed ? pair.toReversed() : pair
  })
  const source = (schema) => `export const schema = ${JSON.stringify(schema)}\nexport default (input: {}) => input`
  const root = installedApp({
    ...Object.fromEntries(pairs.map(([, next], index) => [`src/tools/${index}.ts`, source(next)])),
    "old/index/tools.json": JSON.stringify({ ...pairs.map(([parameters]) => ({ parameters })) }),
  })
  const { changes, unseen } = JSON.parse(toolc(root, "diff", "old", "--json").stdout)
  expect(unseen).toEqual([])
  const broken = new Set(changes.filter((change) => change.breaking).map((change) => Number(change.tool)))

  const ajv = new Ajv2020({ strict: false, validateSchema: false, code: { optimize: false } })
  let checked = 0
  for (const [index, [old, next]] of pairs.entries()) {
    if (broken.has(index)) continue
    const [fitsOld, fitsNew] = [ajv.compile(old), ajv.compile(next)]
    const values = fc.sample(valuesOf(old), { seed: index, numRuns: 40 }).filter((value) => fitsOld(value))
    checked += values.length
    expect(
      values.filter((value) => !fitsNew(value)),
      JSON.stringify({ old, next }),
    ).toEqual([])
  }
  // Calling everything breaking would pass too.
  expect(PAIRS - broken.size).toBeGreaterThan(PAIRS / 4)
  expect(checked).toBeGreaterThan(PAIRS * 5)
})
