// The programs of testdata/types through both engines. The Rust tests hold them to the results written beside them.

import { readFileSync } from "node:fs"
import { describe, expect, onTestFinished, test } from "vitest"
import { App } from "../checker/app.js"
import { invalidPrograms, programOf } from "../differential/app.js"
import { splitArchive } from "./archive.js"

function judge(name: string, exactOptionalPropertyTypes: boolean) {
  const programs = readFileSync(`testdata/types/${name}.txt`, "utf8")
    .split(/\r?\n\r?\n/)
    .slice(1)
  const compilerOptions = { strict: true, lib: ["es2022"], module: "preserve", types: [], exactOptionalPropertyTypes }
  const files: Record<string, string> = { "tsconfig.json": JSON.stringify({ compilerOptions }) }
  for (const [index, program] of programs.entries()) {
    const { comment: tool, files: others } = splitArchive(program)
    const route = `src/app/p${index}`
    files[`${route}/index.ts`] = "export async function workflow() {}"
    files[`${route}/tools/subject.ts`] = tool.replace(/^=> (.*)/m, "export default (input: $1) => {}")
    for (const [path, text] of others) files[`${route}/${path}`] = text
  }
  const app = new App(files)
  onTestFinished(() => app.remove())
  expect([...invalidPrograms(app.root)].map((index) => programs[index])).toEqual([])
  const { diagnostics, verification } = app.run(["check", "--verify", "--no-checker"])
  const faults = diagnostics.map(({ code, rendered, tools }) => {
    return { code, rendered, program: programs[programOf(tools[0]?.file ?? "")] }
  })
  const declined = diagnostics
    .filter(({ code }) => code === "needs-checker")
    .flatMap(({ tools }) => tools.map(({ file }) => programs[programOf(file)]))
  return { programs, faults, declined, verification }
}

describe.each([false, true])("exactOptionalPropertyTypes: %s", (isExact) => {
  test("the native evaluator answers as the checker does", () => {
    const { programs, faults, verification } = judge("native", isExact)
    expect(faults).toEqual([])
    expect(verification).toEqual({ compared: programs.length, different: 0, skipped: 0 })
  })

  test("what no schema can say is valid TypeScript", () => {
    const { programs, faults } = judge("refused", isExact)
    expect(faults.map(({ code, program }) => [code, program]).sort()).toEqual(
      programs.map((program) => ["not-json", program]).sort(),
    )
  })

  test("it declines what it could get wrong", () => {
    const { programs, faults, declined } = judge("declined", isExact)
    expect(faults.filter(({ code }) => code !== "needs-checker")).toEqual([])
    expect(programs.filter((program) => !declined.includes(program))).toEqual([])
  })
})
