// Times an app whose 200 tools all need the checker.
//   npx tsx bench/checker.ts [PATH_TO_TOOLC]

import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { median, Subject } from "./measure.js"

const TOOLS = 200
const RUNS = 5

const tool = (index: number, doc = "Whom to look up.") => `import { z } from "zod"

const Input = z.object({
  /** ${doc} */
  id${index}: z.string().min(1),
  limit: z.number().int().optional(),
  kind: z.enum(["person", "team${index}"]),
  tags: z.array(z.string()),
  address: z.object({ street: z.string(), zip: z.string().nullable() }),
})

/** Tool ${index}. */
export default async (input: z.infer<typeof Input>) => ({ found: input.kind })
`

const root = mkdtempSync(join(tmpdir(), "toolc-bench-checker-"))
const write = (path: string, text: string): void => writeFileSync(join(root, path), text)
try {
  for (const folder of ["src/tools", "node_modules"]) mkdirSync(join(root, folder), { recursive: true })
  symlinkSync(resolve("node_modules/zod"), join(root, "node_modules/zod"), "junction")
  write("package.json", `{ "type": "module" }`)
  write("tsconfig.json", `{ "compilerOptions": { "strict": true, "lib": ["es2022"], "module": "nodenext" } }`)
  for (let index = 0; index < TOOLS; index++) write(`src/tools/t${index}.ts`, tool(index))
  // Stat data is trusted only of files that have been still for a moment.
  await sleep(2500)

  const subject = new Subject(resolve(process.argv[2] ?? "target/release/toolc"), root)
  const after = (prepare: (run: number) => unknown): number =>
    median(
      Array.from({ length: RUNS }, (_, run) => {
        prepare(run)
        return subject.run()
      }),
    )
  const edit = { file: "src/tools/t1.ts", anchor: "Whom to look up.", manifest: ".b4/routes/index/tools.json" }
  const times = {
    Cold: after(() => subject.clean()),
    Unchanged: after(() => {}),
    "A plain tool edited": after((run) =>
      write("src/tools/plain.ts", `/** Plain. */\nexport default (_: { a: ${run} }) => {}`),
    ),
    "A zod tool edited": after((run) => write("src/tools/t0.ts", tool(0, `Edit ${run}.`))),
    "A zod tool edited, in watch": await subject.watching((watcher) => watcher.editMs(edit)),
  }
  for (const [name, ms] of Object.entries(times)) console.log(`| ${name} | ${ms.toFixed(0)} ms |`)
} finally {
  rmSync(root, { recursive: true })
}
