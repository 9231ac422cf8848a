// Judges many random programs, and prints the shortest of those that show a difference.
//   npx tsx tests/differential/constants/run.ts [--bin PATH] [--from SEED] [--count N] [--show N]

import { parseArgs } from "node:util"
import { generate } from "./generate.js"
import { judge, print } from "./judge.js"

const { values } = parseArgs({
  options: {
    bin: { type: "string", default: "target/debug/toolc" },
    from: { type: "string", default: "0" },
    count: { type: "string", default: "2000" },
    show: { type: "string", default: "5" },
  },
})
const programs = Array.from({ length: Number(values.count) }, (_, at) => generate(Number(values.from) + at))
const { differences, ...totals } = judge(values.bin, programs)
const reports = differences.map(({ program, text }) => `${print(program)}\n// ${text}\n`)
for (const report of reports.sort((a, b) => a.length - b.length).slice(0, Number(values.show))) console.log(report)
console.log(JSON.stringify({ generated: programs.length, ...totals, different: differences.length }))
process.exitCode = differences.length > 0 ? 1 : 0
