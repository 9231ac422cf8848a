// Holds many random schemas against their library, and prints the shortest of those that differ.
//   npx tsx tests/libraries/run.ts [--library NAME] [--version VERSION] [--types]
//     [--bin PATH] [--from SEED] [--count N] [--show N]
// A version is installed from npm. `--types` compares the inferred types with the checker's instead.

import { execFileSync } from "node:child_process"
import { rmSync } from "node:fs"
import { parseArgs } from "node:util"
import { tempFolder, writeFiles } from "../support/files.js"
import { judge, judgeTypes } from "./judge.js"
import { library, NAMES, packageOf } from "./libraries.js"

const { values } = parseArgs({
  options: {
    library: { type: "string", default: "zod" },
    version: { type: "string" },
    types: { type: "boolean", default: false },
    bin: { type: "string", default: "target/debug/toolc" },
    from: { type: "string", default: "0" },
    count: { type: "string", default: "5000" },
    show: { type: "string", default: "20" },
  },
})
const SCHEMAS_PER_APP = 1000

const name = NAMES.find((known) => known === values.library)
if (!name) throw new Error(`--library must be one of: ${NAMES.join(", ")}`)
const home = values.version && installed(`${packageOf(name)}@${values.version}`)
const subject = library(name, home)

const totals: Record<string, number> = {}
const failures: string[] = []
const declined: string[] = []
for (let done = 0; done < Number(values.count); done += SCHEMAS_PER_APP) {
  const length = Math.min(SCHEMAS_PER_APP, Number(values.count) - done)
  const programs = Array.from({ length }, (_, at) => subject.generate(Number(values.from) + done + at))
  const verdicts = await (values.types ? judgeTypes : judge)(values.bin, subject, programs)
  failures.push(...verdicts.differences)
  if ("declined" in verdicts) declined.push(...verdicts.declined)
  for (const [key, it] of Object.entries({ schemas: length, ...verdicts })) {
    totals[key] = (totals[key] ?? 0) + (typeof it === "number" ? it : it.length)
  }
}
if (home) rmSync(home, { recursive: true })

const shortest = (texts: string[]) => texts.sort((a, b) => a.length - b.length).slice(0, Number(values.show))
for (const text of [...shortest(declined), ...shortest(failures)]) console.log(`${text}\n`)
console.log(JSON.stringify({ library: name, version: values.version, ...totals }))
process.exitCode = failures.length > 0 ? 1 : 0

function installed(spec: string): string {
  const folder = tempFolder("toolc-library-")
  writeFiles(folder, { "package.json": "{}" })
  execFileSync("npm", ["install", "--silent", "--no-audit", "--ignore-scripts", "--legacy-peer-deps", spec], {
    cwd: folder,
  })
  return folder
}
