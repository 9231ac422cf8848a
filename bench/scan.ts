// Times a scan of a monorepo of 20,000 files with 20 tools, beside a search of the same files for a word they lack.
//   npx tsx bench/scan.ts [BINARY]

import { spawnSync } from "node:child_process"
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"

const binary = process.argv[2] ?? "target/release/toolc"
const root = mkdtempSync(join(tmpdir(), "toolc-scan-bench-"))

function source(number: number): string {
  const functions = Array.from(
    { length: 20 },
    (_, at) =>
      `export function step${at}(input: { id: string; size: number }) {\n  const total = input.size * ${number}\n  return { id: input.id, total, isLarge: total > limit }\n}\n`,
  )
  return `import { limit } from "./file${(number + 1) % 20}.js"\n${functions.join("\n")}`
}

for (let folder = 0; folder < 1000; folder++) {
  const home = join(root, `packages/p${folder % 100}`)
  const path = join(home, `src/part${folder}`)
  mkdirSync(path, { recursive: true })
  writeFileSync(join(home, "package.json"), `{ "name": "p${folder % 100}", "dependencies": { "zod": "^4.1.0" } }`)
  for (let file = 0; file < 20; file++) writeFileSync(join(path, `file${file}.ts`), source(file))
  if (folder % 50 > 0) continue
  const tool = `import { z } from "zod"\nexport const shape = { id: z.string() }\nexport const add = (server) => server.tool("t${folder}", "Finds it.", shape, () => {})\n`
  writeFileSync(join(path, "file0.ts"), tool)
}

function medianMs(command: string, args: string[]): number {
  const times = Array.from({ length: 9 }, () => {
    const start = performance.now()
    spawnSync(command, args)
    return performance.now() - start
  })
  return Math.round(times.sort((left, right) => left - right)[4] ?? 0)
}

const scan = ["scan", "--json", "--cwd", root]
const { tools } = JSON.parse(spawnSync(binary, scan, { encoding: "utf8" }).stdout)
const figures = {
  tools: tools.length,
  scanMs: medianMs(binary, scan),
  readMs: medianMs("grep", ["-rlF", "absent", root]),
}
console.log(JSON.stringify(figures))
rmSync(root, { recursive: true })
