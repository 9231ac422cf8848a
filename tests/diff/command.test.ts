import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { exampleApp, installedApp, tempApp, toolc } from "../support/toolc.js"

function released() {
  const root = exampleApp()
  expect(toolc(root, "typegen").status).toBe(0)
  const edit = (path, from, to) =>
    writeFileSync(join(root, path), readFileSync(join(root, path), "utf8").replace(from, to))
  return { root, edit }
}

test("compatible changes exit 0, and a breaking one exits 1", () => {
  const { root, edit } = released()
  expect(toolc(root, "diff", ".b4")).toMatchObject({ status: 0, stdout: "no changes\n" })

  edit("src/lib/types.ts", '"late"', '"late" | "lost"')
  writeFileSync(join(root, "src/app/support/tools/ping.ts"), "export default () => 1")
  expect(toolc(root, "diff", ".b4").status).toBe(0)

  edit("src/app/support/tools/sendEmail.ts", "cc?", "cc")
  rmSync(join(root, "src/app/support/subagents/researcher/tools"), { recursive: true })
  const { status, stdout } = toolc(root, "diff", ".b4")
  expect(status).toBe(1)
  expect(stdout).toBe(`ping (support)
  compatible  the tool was added
refund (order-status, support, support-subagents-researcher)
  compatible  input.reason: it now takes "lost"
searchPolicies (support-subagents-researcher)
  breaking    the tool was removed
sendEmail (support)
  breaking    input.cc: it is now required
4 changes, 2 breaking
`)
})

test("the old artifacts may be named by their app, their folder or its routes, and saved by any editor", () => {
  const { root } = released()
  const old = tempApp()
  cpSync(join(root, ".b4"), join(old, ".b4"), { recursive: true })
  rmSync(join(root, ".b4"), { recursive: true })
  const manifest = join(old, ".b4/routes/support/tools.json")
  const respelled = JSON.stringify(JSON.parse(readFileSync(manifest, "utf8")), null, "\t").replaceAll("\n", "\r\n")
  writeFileSync(manifest, `\ufeff${respelled}`)
  for (const folder of ["", ".b4", ".b4/routes"]) {
    expect(toolc(root, "diff", join(old, folder))).toMatchObject({ status: 0, stdout: "no changes\n" })
  }
  expect(existsSync(join(root, ".b4"))).toBe(false)
})

test("what cannot be compared never passes", () => {
  const { root, edit } = released()
  expect(toolc(root, "diff", "src")).toMatchObject({ status: 2, stderr: expect.stringContaining("no artifacts") })
  const broken = tempApp({ "routes/support/tools.json": "{" })
  expect(toolc(root, "diff", broken)).toMatchObject({ status: 2, stderr: expect.stringContaining("line 1") })
  const deep = `${'{"items":'.repeat(100_000)}{}${"}".repeat(100_000)}`
  const nested = tempApp({ "routes/support/tools.json": `{ "refund": { "parameters": ${deep} } }` })
  expect(toolc(root, "diff", nested)).toMatchObject({ status: 1, stdout: expect.stringContaining("too deeply") })

  edit("src/lib/types.ts", "readonly reason", "readonly at: Date\n  readonly reason")
  const { status, stdout } = toolc(root, "diff", ".b4", "--json")
  expect(status).toBe(1)
  expect(JSON.parse(stdout)).toEqual({ diagnostics: [expect.objectContaining({ code: "not-json" })] })
})

test("a schema that exists only at run time is named as not compared", () => {
  const source =
    "declare const build: () => any\nexport const schema = build()\nexport default (input: { a: string }) => input"
  const root = installedApp({ "src/tools/echo.ts": source })
  toolc(root, "typegen")
  const { stdout, stderr } = toolc(root, "diff", ".b4", "--json")
  expect(JSON.parse(stdout).unseen).toEqual(["src/tools/echo.ts"])
  expect(stderr).toContain("is not compared")
})
