import { execFileSync } from "node:child_process"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { copyOfTestdata, repository } from "../support/files.js"
import { build, install } from "./app.js"

const bin = (name: string) => join(repository, "node_modules/.bin", name)

test("the example's demo type-checks, and runs without an API key", () => {
  const root = copyOfTestdata("example")
  onTestFinished(() => rmSync(root, { recursive: true }))
  install(root)
  build(root)
  execFileSync(bin("tsc"), ["--typeRoots", join(repository, "node_modules/@types")], { cwd: root, encoding: "utf8" })
  const output = execFileSync(bin("tsx"), ["demo.ts"], { cwd: root, env: { PATH: process.env.PATH }, encoding: "utf8" })
  expect(output.split("\n")).toEqual([
    "customer: My atlas, order A-1001, arrived torn.",
    "step:     Looked up A-1001",
    "step:     Searched policies for “damaged”",
    "step:     Asked researcher",
    "refused:  Invalid arguments for refund:",
    "- input.cents: expected number, got string",
    "approval: Refund $64.00 for A-1001? Once.",
    "step:     Refunded A-1001",
    "agent:    Sorry about the atlas. I have refunded $64.00.",
    "",
  ])
})
