// Holds the constant evaluator against running each program: a value is equal or unknown, and never different.

import { spawnSync } from "node:child_process"
import { existsSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { runInThisContext } from "node:vm"
import { linkPackages, tempFolder, writeFiles } from "../../support/files.js"
import type { Program } from "./generate.js"

export interface Verdicts {
  /** Programs that throw or never end, which are left out. */
  invalid: number
  equal: number
  unknown: number
  differences: { program: Program; text: string }[]
}

export function judge(binary: string, programs: Program[]): Verdicts {
  const app = tempFolder("toolc-constants-")
  writeFiles(app, {
    "tsconfig.json": JSON.stringify({ compilerOptions: { module: "nodenext", types: [] }, include: ["src"] }),
    "package.json": `{ "type": "module" }`,
    "b4.config.ts": "export default {}",
  })
  linkPackages(app, ["zod"])
  const outcomes = programs.map((program) => [true, false].flatMap((coin) => outcomeOf(program, coin)))
  for (const [index, program] of programs.entries()) {
    if (outcomes[index]?.length) writeFiles(join(app, `src/app/p${index}`), filesOf(program))
  }
  const run = spawnSync(binary, ["typegen", "--no-checker", "--cwd", app], { encoding: "utf8", maxBuffer: 1 << 30 })
  if (run.status !== 0 && run.status !== 1) throw new Error(`toolc failed on ${app}: ${run.stderr.slice(-2000)}`)

  const verdicts: Verdicts = { invalid: 0, equal: 0, unknown: 0, differences: [] }
  for (const [index, program] of programs.entries()) {
    const [manifest, runs] = [join(app, `.b4/routes/p${index}/tools.json`), outcomes[index] ?? []]
    const fields = existsSync(manifest) ? JSON.parse(readFileSync(manifest, "utf8")).subject.parameters.properties : {}
    if (runs.length === 0) verdicts.invalid++
    for (const [at, probe] of runs.length > 0 ? program.probes.entries() : []) {
      const found: string | undefined = fields[`p${at}`]?.description
      const other = runs.map((values) => values[at]).find((value) => value !== found)
      if (found === undefined) verdicts.unknown++
      else if (other === undefined) verdicts.equal++
      else verdicts.differences.push({ program, text: `${probe} is ${other}, and not ${found}` })
    }
  }
  rmSync(app, { recursive: true })
  return verdicts
}

export function print({ modules, probes }: Program): string {
  return [...modules.map(({ code }) => code), probes.join("\n")].join("\n// ----\n")
}

function filesOf({ modules, probes }: Program): Record<string, string> {
  const imports = (count: number, folder: string): string[] =>
    modules.slice(0, count).map(({ exports }, at) => `import { ${exports.join(", ")} } from "${folder}/m${at}.js"`)
  const fields = probes.map((probe, at) => `p${at}: z.string().describe(JSON.stringify([${probe}])),`)
  const tool = [
    `import { z } from "zod"`,
    ...imports(modules.length, ".."),
    "export const schema = z.object({",
    ...fields,
  ]
  return {
    "index.ts": "export async function workflow() {}",
    "tools/subject.ts": [...tool, "})", "export default (input: unknown) => {}"].join("\n"),
    ...Object.fromEntries(
      modules.map(({ code }, at) => [`m${at}.ts`, [...imports(at, "."), code, "export {}"].join("\n")]),
    ),
  }
}

/** The values of the probes, unless the program fails. `coin` decides what the evaluator can't know. */
function outcomeOf({ modules, probes }: Program, coin: boolean): string[][] {
  const code = modules.map(({ code }) => code.replaceAll(/^export /gm, "")).join("\n")
  const values = probes.map((probe) => `JSON.stringify([${probe}])`).join(", ")
  // An async function would otherwise fail the process, long after its program.
  const source = `"use strict"; ${code}\nreturn [${values}]`.replaceAll("(async () =>", "(() =>")
  try {
    return [runInThisContext(`((outside) => { ${source} })((${outside})(${coin}))`, { timeout: 100 })]
  } catch (error) {
    if (error instanceof SyntaxError) throw new Error(`${error.message}\n${source}`)
    return []
  }
}

/** Whatever it is given, it may keep, change and call at any later time. */
const outside = `(coin) => {
  const kept = []
  let isBusy = false
  const change = (value) => {
    if (typeof value === "function") value()
    else if (!Array.isArray(value)) (value.n++, change(value.list))
    else if (typeof value[0] === "object") value.forEach(change)
    else value.length > 0 && (value[0] += 1)
  }
  const acting = (result) => (...given) => {
    kept.push(...given)
    if (!isBusy) {
      isBusy = true
      try { kept.slice(0, 20).forEach(change) } finally { isBusy = false }
    }
    return result(...given)
  }
  return {
    flag: acting(() => (coin = !coin)),
    number: acting(() => (coin ? 1 : 0)),
    list: acting(() => (coin ? [4, 2] : [])),
    record: acting(() => (coin ? { n: 8, extra: 1 } : {})),
    either: acting((first, second) => (coin ? first : second)),
    call: acting((action) => action()),
    change: acting(() => {}),
    later: acting(() => {}),
  }
}`
