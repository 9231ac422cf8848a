// Holds the engines against each other, through `toolc check --verify`, and their schemas against TypeScript.

import { spawnSync } from "node:child_process"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { invalidPrograms, type Options, programOf, writeApp } from "./app.js"
import { type Code, print, reductions } from "./code.js"
import { judgeValues, type ValueVerdicts } from "./values.js"

export interface Verdicts extends ValueVerdicts {
  /** TypeScript finds an error in these, so they are left out. */
  invalid: Set<number>
  /** Both engines answered. */
  compared: number
  /** The native evaluator declined. */
  declined: number
}

interface Result {
  diagnostics: { code: string; message: string; help: string; tools: { file: string }[] }[]
  verification: { compared: number; skipped: number }
}

export function judge(binary: string, programs: string[], options: Options = {}): Verdicts {
  const app = writeApp(programs, options)
  const invalid = invalidPrograms(app)
  for (const index of invalid) rmSync(join(app, `src/app/p${index}`), { recursive: true })
  const { diagnostics, verification } = toolc(binary, app, ["check", "--verify", "--no-checker"])
  if (verification.compared + verification.skipped + invalid.size !== programs.length) {
    throw new Error(`toolc left out programs of ${app}`)
  }
  // With the checker, so that the programs that were declined have schemas too.
  toolc(binary, app, ["typegen"])
  const { taken, refused, differences } = judgeValues(app, programs, options)
  rmSync(app, { recursive: true })

  for (const { message, help, tools } of diagnostics.filter(({ code }) => code === "engines-disagree")) {
    for (const { file } of tools) differences.set(programOf(file), [message, ...help.split("\n", 2)].join("\n"))
  }
  return { invalid, compared: verification.compared, declined: verification.skipped, taken, refused, differences }
}

function toolc(binary: string, app: string, args: string[]): Result {
  const run = spawnSync(binary, [...args, "--json", "--cwd", app], { encoding: "utf8", maxBuffer: 1 << 30 })
  if (run.status !== 0 && run.status !== 1) throw new Error(`toolc failed on ${app}: ${run.stderr.slice(-2000)}`)
  return JSON.parse(run.stdout)
}

/** How many of a program's reductions are tried in one round. */
const CANDIDATES = 40

/** Makes each program as small as it can be while it still shows a difference. All advance together. */
export function shrink(binary: string, programs: Code[], options: Options): Code[] {
  const start = (code: Code) => {
    const { length } = print(code)
    const sized = new Map(reductions(code).map((less) => [print(less), less]))
    const untried = [...sized].filter(([text]) => text.length < length).sort(([a], [b]) => a.length - b.length)
    return { code, untried }
  }
  const states = programs.map(start)
  for (;;) {
    const round = states.flatMap(({ untried }, owner) =>
      untried.splice(0, CANDIDATES).map(([text, code]) => ({ owner, text, code })),
    )
    if (round.length === 0) return states.map(({ code }) => code)
    const texts = round.map(({ text }) => text)
    const { differences } = judge(binary, texts, options)
    const shrunk = round.filter((_, index) => differences.has(index))
    // The smallest of each owner comes first, and must win.
    for (const [owner, code] of new Map(shrunk.reverse().map((it) => [it.owner, it.code]))) states[owner] = start(code)
  }
}
