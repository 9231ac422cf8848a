// Holds many random zod schemas against zod itself, and prints the shortest of those that differ.
//   npx tsx tests/zod/run.ts [--bin PATH] [--from SEED] [--count N] [--show N]

import { parseArgs } from "node:util"
import { generate } from "./generate.js"
import { judge } from "./judge.js"
import type { Dialect } from "./sample.js"

const { values } = parseArgs({
  options: {
    bin: { type: "string", default: "target/debug/toolc" },
    from: { type: "string", default: "0" },
    count: { type: "string", default: "10000" },
    show: { type: "string", default: "20" },
  },
})
const DIALECTS: Dialect[] = ["three", "four", "three", "four", "mini"]
const SCHEMAS_PER_APP = 1000

const totals = { schemas: 0, taken: 0, refused: 0, different: 0 }
const failures: string[] = []
while (totals.schemas < Number(values.count)) {
  const length = Math.min(SCHEMAS_PER_APP, Number(values.count) - totals.schemas)
  const seeds = Array.from({ length }, (_, at) => Number(values.from) + totals.schemas + at)
  const programs = seeds.map((seed) => generate(seed, DIALECTS[seed % DIALECTS.length] as Dialect))
  const { taken, refused, differences } = judge(values.bin, programs)
  failures.push(...differences)
  totals.schemas += length
  totals.taken += taken
  totals.refused += refused
  totals.different += differences.length
  console.log(JSON.stringify(totals))
}

for (const failure of failures.sort((a, b) => a.length - b.length).slice(0, Number(values.show))) {
  console.log(`\n${failure}`)
}
process.exitCode = failures.length > 0 ? 1 : 0
