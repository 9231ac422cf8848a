// Judges many random programs, and prints the shortest of those that show a difference, minimised.
//   npx tsx tests/differential/run.ts [--bin PATH] [--from SEED] [--count N] [--show N] [--wrapped PERCENT] [--exact-optional]

import { parseArgs } from "node:util"
import { type Code, print } from "./code.js"
import { generate } from "./generate.js"
import { judge, shrink } from "./judge.js"

const { values } = parseArgs({
  options: {
    bin: { type: "string", default: "target/debug/toolc" },
    from: { type: "string", default: "0" },
    count: { type: "string", default: "2000" },
    show: { type: "string", default: "20" },
    wrapped: { type: "string", default: "15" },
    "exact-optional": { type: "boolean", default: false },
  },
})
const options = { exactOptionalPropertyTypes: values["exact-optional"] }
const PROGRAMS_PER_APP = 2000

const totals = { generated: 0, invalid: 0, declined: 0, compared: 0, taken: 0, refused: 0, different: 0 }
const failures: Code[] = []
while (totals.generated < Number(values.count)) {
  const length = Math.min(PROGRAMS_PER_APP, Number(values.count) - totals.generated)
  const programs = Array.from({ length }, (_, at) =>
    generate(Number(values.from) + totals.generated + at, Number(values.wrapped)),
  )
  const { invalid, declined, compared, taken, refused, differences } = judge(values.bin, programs.map(print), options)
  failures.push(...programs.filter((_, at) => differences.has(at)))
  totals.generated += length
  totals.invalid += invalid.size
  totals.declined += declined
  totals.compared += compared
  totals.taken += taken
  totals.refused += refused
  totals.different += differences.size
  console.log(JSON.stringify(totals))
}

const shortest = failures.sort((a, b) => print(a).length - print(b).length).slice(0, Number(values.show))
const minimal = [...new Set(shrink(values.bin, shortest, options).map(print))]
if (minimal.length > 0) {
  const { differences } = judge(values.bin, minimal, options)
  for (const [at, program] of minimal.entries()) console.log(`\n${program.trim()}\n${differences.get(at)}`)
}
process.exitCode = failures.length > 0 ? 1 : 0
