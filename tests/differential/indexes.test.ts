// Every pair of index signatures that can meet, against TypeScript's verdict on literals.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are TypeScript's template types

import { spawnSync } from "node:child_process"
import { existsSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { Ajv2020 } from "ajv/dist/2020.js"
import { expect, onTestFinished, test } from "vitest"
import { binary } from "../support/files.js"
import { programOf, typeErrors, writeApp } from "./app.js"

const KEY_PAIRS = [
  ["number", "string"],
  ["`a${string}`", "string"],
  ["`a${string}`", "`${string}b`"],
  ["number", "`1${string}`"],
  ['"ab"', "`a${string}`"],
  ["1", "number"],
]
const TYPES = ["any", "number", '1 | "xa"', "`x${string}`", "`${string}a`", "number[]", "[1, 1?]", "null | boolean"]
const VALUES = [1, 2, "xa", "x", "a", [], [1], [2, 2], null]
const SAMPLES = ["1", "1x", "a", "ab", "c"].flatMap((key) => VALUES.map((value) => ({ [key]: value })))

test("a key under two signatures takes what TypeScript lets it take, or the type is an error", () => {
  const types = KEY_PAIRS.flatMap(([first, second]) =>
    TYPES.flatMap((left) => TYPES.map((right) => `Record<${first}, ${left}> & Record<${second}, ${right}>`)),
  )
  const programs = types.map((type) => {
    // The cast keeps a field's own type from widening the literal.
    const lines = SAMPLES.map((sample) => JSON.stringify(sample).replace(/(.*):(.*)\}/, "it = $1: $2 as $2 }"))
    return `${lines.join("\n")}\ndeclare let it: ${type}\nexport default (input: { it: ${type} }) => {}`
  })
  const app = writeApp(programs, {})
  onTestFinished(() => rmSync(app, { recursive: true }))
  const lineOf = (index: number, offset: number) => programs[index].slice(0, offset).split("\n").length - 1
  const refused = new Set(
    typeErrors(app, "subject.ts").map(({ fileName, pos }) => {
      const index = programOf(fileName ?? "")
      return `${index} ${lineOf(index, pos)}`
    }),
  )
  expect(new Set(typegen(app).map(({ code }) => code))).toEqual(new Set(["not-json"]))

  const ajv = new Ajv2020({ strict: false })
  const manifests = types.map((_, index) => join(app, `.b4/routes/p${index}/tools.json`))
  const differences = manifests.flatMap((manifest, index) => {
    if (!existsSync(manifest)) return []
    const fits = ajv.compile(JSON.parse(readFileSync(manifest, "utf8")).subject.parameters.properties.it)
    const wrong = SAMPLES.filter((sample, line) => fits(sample) === refused.has(`${index} ${line}`))
    return wrong.map((sample) => `${types[index]}: ${JSON.stringify(sample)} ${fits(sample) ? "fits" : "is refused"}`)
  })
  expect(differences).toEqual([])
  expect(manifests.filter(existsSync).length).toBeGreaterThan(types.length * 0.7)
})

test("signatures that only a brand tells apart must agree", () => {
  const types = ["1", "number"].map((value) => `{ [key: string & { __brand: 1 }]: ${value}; [key: string]: number }`)
  const app = writeApp(
    types.map((type) => `export default (input: { it: ${type} }) => {}`),
    {},
  )
  onTestFinished(() => rmSync(app, { recursive: true }))
  expect(typegen(app)).toMatchObject([
    { code: "not-json", message: expect.stringContaining("a branded `string`"), file: "src/app/p0/tools/subject.ts" },
  ])
})

function typegen(app) {
  return JSON.parse(spawnSync(binary, ["typegen", "--json", "--cwd", app]).stdout.toString()).diagnostics
}
