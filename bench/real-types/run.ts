// Turns the request types of published npm packages into tools, compiles them, and compares each
// schema with the TypeScript checker's view of the type on sample values.
//   npx tsx bench/real-types/run.ts [--bin PATH_TO_TOOLC] [--native-only] [--keep] [SUITES.json]

import assert from "node:assert/strict"
import { execFileSync, spawnSync } from "node:child_process"
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { createRequire } from "node:module"
import { tmpdir } from "node:os"
import { dirname, join, resolve } from "node:path"
import { parseArgs } from "node:util"
import { Ajv2020 as Ajv } from "ajv/dist/2020.js"
import { OutOfScope, type Reference, referenceSchema, samples } from "./reference-schema.js"
import type { TypeScript6 } from "./typescript6.js"

/** Each name of `keysOf` or `exportsOf` that fits `match` takes the place of NAME in `type`. */
interface Suite {
  readonly package: string
  readonly import: string
  readonly keysOf?: string
  readonly exportsOf?: string
  readonly match?: string
  readonly type: string
}

const { values: flags, positionals } = parseArgs({
  options: {
    bin: { type: "string", default: "target/release/toolc" },
    keep: { type: "boolean" },
    "native-only": { type: "boolean" },
  },
  allowPositionals: true,
})
const suites: Suite[] = JSON.parse(readFileSync(positionals[0] ?? new URL("suites.json", import.meta.url), "utf8"))
const TOOLS_PER_SUITE = 100
const OPTIONS = { strict: true, skipLibCheck: true, target: "es2022", module: "esnext", moduleResolution: "bundler" }

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, text)
}

function install(specifier: string): string {
  const dir = join(tmpdir(), "toolc-real-types", specifier.replaceAll("/", "-"))
  if (!existsSync(join(dir, "package-lock.json"))) {
    write(join(dir, "package.json"), "{}")
    execFileSync("npm", ["install", "--ignore-scripts", "--no-audit", "--silent", specifier], { cwd: dir })
  }
  return join(dir, "node_modules")
}

const ts: TypeScript6 = createRequire(join(install("typescript@6.0.3"), "index.js"))("typescript")
const meta = new Ajv({ strict: false })
const validator = (schema: object) =>
  new Ajv({ strict: false, validateSchema: false, validateFormats: false, code: { optimize: false } }).compile(schema)

/** The checker, and the exported types of a scratch module of the app. */
function check(app: string, source: string) {
  const file = join(app, "scratch.ts")
  write(file, source)
  const program = ts.createProgram([file], ts.convertCompilerOptionsFromJson(OPTIONS, app).options)
  const checker = program.getTypeChecker()
  rmSync(file)
  return { checker, exported: checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file))) }
}

/** The type expressions that a suite names, each with its reference schema. */
function subjects(app: string, suite: Suite) {
  const listing = check(
    app,
    `${suite.import}\n${suite.keysOf ? `export type L = ${suite.keysOf}` : `export type { ${suite.exportsOf} as L }`}`,
  )
  const [list] = listing.exported
  assert(list)
  const names = suite.keysOf
    ? listing.checker.getDeclaredTypeOfSymbol(list).getProperties()
    : listing.checker.getExportsOfModule(listing.checker.getAliasedSymbol(list))
  const types = names
    .map((symbol) => symbol.name)
    .filter((name) => new RegExp(suite.match ?? "").test(name))
    .sort()
    .map((name) => suite.type.replace("NAME", name))
  const { checker, exported } = check(
    app,
    [suite.import, ...types.map((type, i) => `export type T${i} = ${type}`)].join("\n"),
  )
  const usable = exported.flatMap((symbol) => {
    try {
      const reference = referenceSchema(ts, checker, checker.getDeclaredTypeOfSymbol(symbol))
      return [{ type: types[Number(symbol.name.slice(1))], reference }]
    } catch (error) {
      if (error instanceof OutOfScope) return []
      throw error
    }
  })
  const step = Math.ceil(usable.length / TOOLS_PER_SUITE)
  return usable.filter((_, index) => index % step === 0)
}

function verdict(manifest: string, reference: Reference): string | undefined {
  if (!existsSync(manifest)) return "refused"
  const { parameters } = JSON.parse(readFileSync(manifest, "utf8")).subject
  if (!meta.validateSchema(parameters)) return `WRONG: not a JSON Schema: ${meta.errorsText()}`
  const ours = validator(parameters)
  const theirs = validator(reference)
  const sample = samples(reference, 60).find((value) => ours(value) !== theirs(value))
  return sample === undefined
    ? undefined
    : `WRONG: ${ours(sample) ? "accepts" : "rejects"} ${JSON.stringify(sample).slice(0, 200)}`
}

let passed = 0
let failed = 0
for (const suite of suites) {
  const app = mkdtempSync(join(tmpdir(), "toolc-app-"))
  symlinkSync(install(suite.package), join(app, "node_modules"))
  write(join(app, "package.json"), '{ "type": "module" }')
  write(join(app, "b4.config.ts"), "export default {}")
  write(join(app, "tsconfig.json"), JSON.stringify({ compilerOptions: OPTIONS }))
  const cases = subjects(app, suite)
  if (cases.length === 0) throw new Error(`${suite.package}: the suite names no type`)
  cases.forEach(({ type }, i) => {
    write(join(app, `src/app/r${i}/index.ts`), "export async function workflow() {}")
    write(
      join(app, `src/app/r${i}/tools/subject.ts`),
      `${suite.import}\nexport default async (input: ${type}) => ({ input })`,
    )
  })
  const started = performance.now()
  const args = ["typegen", "--cwd", app, ...(flags["native-only"] ? ["--no-checker"] : [])]
  spawnSync(resolve(flags.bin), args, { stdio: "ignore", timeout: 90_000 })
  const elapsed = Math.round(performance.now() - started)
  const faults = cases
    .map(({ type, reference }, i) => [type, verdict(join(app, `.b4/routes/r${i}/tools.json`), reference)])
    .filter(([, fault]) => fault)
  for (const [type, fault] of faults.slice(0, 5)) console.log(`  ${type}: ${fault}`)
  console.log(`${suite.package}: ${cases.length - faults.length} of ${cases.length} exact, compiled in ${elapsed} ms`)
  if (flags.keep) console.log(`  kept in ${app}`)
  else rmSync(app, { recursive: true })
  passed += cases.length - faults.length
  failed += faults.length
}
console.log(`${passed} passed, ${failed} failed`)
process.exitCode = failed ? 1 : 0
