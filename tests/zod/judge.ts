// Compiles zod schemas with toolc, runs them with zod, and compares.

import { spawnSync } from "node:child_process"
import { readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { Ajv2020 } from "ajv/dist/2020.js"
import addFormats from "ajv-formats"
import * as four from "zod"
import * as mini from "zod/mini"
import * as three from "zod/v3"
import { zodToJsonSchema } from "zod-to-json-schema"
import { linkPackages, tempFolder, writeFiles } from "../support/files.js"
import type { Program } from "./generate.js"
import { MODULES } from "./sample.js"
import { type JsonSchema, statements } from "./statements.js"

const VALUES_PER_SCHEMA = 40

export interface Verdicts {
  /** Values that both toolc's schema and zod took, and that both refused. */
  taken: number
  refused: number
  differences: string[]
}

export function source({ dialect, declarations, code }: Program): string {
  return [`import * as z from "${MODULES[dialect]}"`, ...declarations, `export const schema = ${code}`].join("\n")
}

export function judge(binary: string, programs: Program[]): Verdicts {
  const verdicts: Verdicts = { taken: 0, refused: 0, differences: [] }
  const compiled = compile(binary, programs)
  for (const [index, program] of programs.entries()) {
    const ours = compiled[index]
    const difference = typeof ours === "object" ? compare(program, ours, verdicts) : ours
    if (difference) verdicts.differences.push(`${source(program)}\n${difference}\n${JSON.stringify(ours)}`)
  }
  return verdicts
}

/** For each program its schema, or what toolc says against it. */
function compile(binary: string, programs: Program[]): (JsonSchema | string)[] {
  const app = tempFolder("toolc-zod-")
  writeFiles(app, { "package.json": `{ "type": "module" }`, "b4.config.ts": "export default {}" })
  linkPackages(app, ["zod"])
  for (const [index, program] of programs.entries()) {
    writeFiles(join(app, `src/app/p${index}`), {
      "index.ts": "export async function workflow() {}",
      "tools/subject.ts": `${source(program)}\n/** A tool. */\nexport default (input) => input\n`,
    })
  }
  const run = spawnSync(binary, ["typegen", "--json", "--no-checker", "--cwd", app], {
    encoding: "utf8",
    maxBuffer: 1 << 30,
  })
  const diagnostics: { message: string; tools: { file: string }[] }[] = JSON.parse(run.stdout).diagnostics
  const results = programs.map((_, index) => {
    const said = diagnostics.find(({ tools }) => tools.some(({ file }) => file.includes(`/p${index}/`)))
    const manifest = join(app, `.b4/routes/p${index}/tools.json`)
    return said?.message ?? JSON.parse(readFileSync(manifest, "utf8")).subject.parameters
  })
  rmSync(app, { recursive: true })
  return results
}

function compare(program: Program, ours: JsonSchema, verdicts: Verdicts): string | undefined {
  const body = [...program.declarations, `return ${program.code}`].join("\n")
  const schema = new Function("z", body)({ three, four, mini }[program.dialect])
  const ajv = new Ajv2020({ strict: false, logger: false, meta: false, validateSchema: false })
  const fits = addFormats.default(ajv).compile(ours)
  for (let count = 0; count < VALUES_PER_SCHEMA; count++) {
    const text = JSON.stringify(program.value())
    const isParsed = schema.safeParse(JSON.parse(text)).success
    if (fits(JSON.parse(text)) === isParsed) verdicts[isParsed ? "taken" : "refused"]++
    else if (!isParsed) return `The schema takes ${text}, which zod refuses.`
    // zod drops keys that it doesn't know.
    else if (!program.takesMore && !fits.errors?.some(({ keyword }) => keyword === "additionalProperties")) {
      return `The schema refuses ${text}, which zod takes.`
    }
  }

  const theirs =
    program.dialect === "three"
      ? zodToJsonSchema(schema, { pipeStrategy: "input" })
      : four.toJSONSchema(schema, { io: "input", unrepresentable: "any" })
  const [stated, expected] = [statements(ours), statements(theirs as JsonSchema)]
  const lacking = [...expected].find((it) => !stated.has(it))
  // zod hides every default that stands above a transform, even one that is a valid input.
  const mayAdd = (line: string) => line.includes(" default: ") && body.includes("transform")
  const added = [...stated].find((it) => !expected.has(it) && !mayAdd(it))
  if (lacking) return `The schema lacks: ${lacking}`
  return added && `The schema adds: ${added}`
}
