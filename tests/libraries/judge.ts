// Compiles a library's schemas with toolc, runs them with the library, and compares.

import { spawnSync } from "node:child_process"
import { readFileSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { Ajv2020 } from "ajv/dist/2020.js"
import addFormats from "ajv-formats"
import { invalidPrograms } from "../differential/app.js"
import { tempFolder, writeFiles } from "../support/files.js"
import type { Built, Library } from "./libraries.js"
import type { Program } from "./sample.js"
import { type JsonSchema, statements } from "./statements.js"

const VALUES_PER_SCHEMA = 40
/** A list of values on a wider type, and an object of TypeBox's that may be empty, which it types as `object`. */
const SAYS_MORE_THAN_ITS_TYPE = /v\.values|Type\.(Unsafe|Omit|Object\(\{ +\})/

export interface Verdicts {
  /** This version of the library can't build these, so they are left out. */
  invalid: number
  /** What toolc said of each schema that it gave a diagnostic. */
  declined: string[]
  /** Values that both toolc's schema and the library took, and that both refused. */
  taken: number
  refused: number
  differences: string[]
}

interface Result {
  diagnostics: { code: string; message: string; help: string; tools: { file: string }[] }[]
  verification: { compared: number; skipped: number }
}

export async function judge(binary: string, library: Library, programs: Program[]): Promise<Verdicts> {
  const verdicts: Verdicts = { invalid: 0, declined: [], taken: 0, refused: 0, differences: [] }
  const sources = programs.map((program) => source(library, program, "export const"))
  const app = writeApp(
    library,
    sources.map((text) => `${text}\n/** A tool. */\nexport default (input) => input\n`),
  )
  const { diagnostics } = toolc(binary, app, "typegen")
  for (const [index, program] of programs.entries()) {
    const built = await library
      .build([...program.declarations, `return ${program.code}`].join("\n"))
      .catch(() => undefined)
    const said = diagnostics.find(({ tools }) => tools.some(({ file }) => file.includes(`/p${index}/`)))
    if (!built) verdicts.invalid++
    else if (said) verdicts.declined.push(`${sources[index]}\n${said.message}`)
    else {
      const ours = JSON.parse(readFileSync(join(app, `.b4/routes/p${index}/tools.json`), "utf8")).subject.parameters
      const difference = await compare(program, built, ours, verdicts).catch(String)
      // A lazy schema calls a missing function only when it parses.
      if (difference?.endsWith("is not a function")) verdicts.invalid++
      else if (difference) verdicts.differences.push(`${sources[index]}\n${difference}\n${JSON.stringify(ours)}`)
    }
  }
  rmSync(app, { recursive: true })
  return verdicts
}

/** Holds the types that toolc infers from the schemas against those of TypeScript's checker. */
export function judgeTypes(
  binary: string,
  library: Library,
  programs: Program[],
): { compared: number; differences: string[] } {
  const mayCompare = ({ declarations, code }: Program) => !SAYS_MORE_THAN_ITS_TYPE.test([...declarations, code].join())
  const sources = programs.filter(mayCompare).map((program, index) => {
    const input = `${library.inferring[index % library.inferring.length]}<typeof schema>`
    return `${source(library, program, "const")}\n/** A tool. */\nexport default (input: ${input}) => {}\n`
  })
  const app = writeApp(library, sources)
  for (const index of invalidPrograms(app)) rmSync(join(app, `src/app/p${index}`), { recursive: true })
  const { diagnostics, verification } = toolc(binary, app, "check", "--verify")
  rmSync(app, { recursive: true })
  const differences = diagnostics
    .filter(({ code }) => code === "engines-disagree")
    .flatMap(({ help, tools }) => tools.map(({ file }) => `${sources[Number(/\/p(\d+)\//.exec(file)?.[1])]}${help}`))
  return { compared: verification.compared, differences }
}

function source({ header }: Library, { declarations, code }: Program, keyword: string): string {
  return [header, ...declarations, `${keyword} schema = ${code}`].join("\n")
}

function writeApp({ home }: Library, tools: string[]): string {
  const app = tempFolder("toolc-libraries-")
  const compilerOptions = { strict: true, module: "preserve", target: "es2022", types: [], skipLibCheck: true }
  writeFiles(app, {
    "package.json": `{ "type": "module" }`,
    "tsconfig.json": JSON.stringify({ compilerOptions, include: ["src"] }),
    "b4.config.ts": "export default {}",
  })
  symlinkSync(join(home, "node_modules"), join(app, "node_modules"), "junction")
  for (const [index, tool] of tools.entries()) {
    writeFiles(join(app, `src/app/p${index}`), {
      "index.ts": "export async function workflow() {}",
      "tools/subject.ts": tool,
    })
  }
  return app
}

function toolc(binary: string, app: string, ...args: string[]): Result {
  const run = spawnSync(binary, [...args, "--json", "--no-checker", "--cwd", app], {
    encoding: "utf8",
    maxBuffer: 1 << 30,
  })
  return JSON.parse(run.stdout)
}

async function compare(
  program: Program,
  built: Built,
  ours: JsonSchema,
  verdicts: Verdicts,
): Promise<string | undefined> {
  const ajv = new Ajv2020({ strict: false, logger: false, meta: false, validateSchema: false })
  const fits = addFormats.default(ajv).compile(ours)
  for (let count = 0; count < VALUES_PER_SCHEMA; count++) {
    const text = JSON.stringify(program.value())
    const isTaken = await built.takes(JSON.parse(text))
    if (fits(JSON.parse(text)) === isTaken) verdicts[isTaken ? "taken" : "refused"]++
    else if (!isTaken) return `The schema takes ${text}, which the library refuses.`
    else if (
      !program.takesMore &&
      !fits.errors?.some((error) => isByDesign(error, text) || (built.excusesAny && error.keyword === "required"))
    ) {
      return `The schema refuses ${text}, which the library takes.`
    }
  }
  const code = [...program.declarations, program.code].join()
  // For a loose record with listed keys, zod's JSON Schema is that of a closed one whose keys may be missing.
  if (!built.jsonSchema || code.includes("looseRecord(z.enum")) return undefined

  const [stated, expected] = [statements(ours), statements(built.jsonSchema())]
  // zod-to-json-schema refers to a recursive schema at its first use, and so repeats the description there.
  const lacking = [...expected].find((it) => !stated.has(it) && !it.includes("children/* description"))
  const mayAdd = (line: string) =>
    // zod hides every default that stands above a transform, even one that is a valid input.
    (line.includes(" default: ") && code.includes("transform")) ||
    // zod's JSON Schema has only the first stage of a pipe, and lets a discriminator be missing that zod needs.
    (line.includes("Length: ") && code.includes("pipe(")) ||
    line.endsWith("requires kind")
  const added = [...stated].find((it) => !expected.has(it) && !mayAdd(it))
  if (lacking) return `The schema lacks: ${lacking}`
  return added && `The schema adds: ${added}`
}

/** A library drops keys that it doesn't know, valibot takes an array for an object, and a standard format may be narrower. */
function isByDesign({ keyword, params }: { keyword: string; params: Record<string, unknown> }, value: string): boolean {
  const isArrayForObject = keyword === "type" && params.type === "object" && /\[("a")?\]/.test(value)
  return keyword === "additionalProperties" || keyword === "format" || isArrayForObject
}
