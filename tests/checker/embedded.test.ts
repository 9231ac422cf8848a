import { spawnSync } from "node:child_process"
import { expect, test } from "vitest"

test("the embedded scripts are the bundles of today's sources", () => {
  const args = ["--import=tsx", "scripts/embed.ts", "--check"]
  const { status, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" })
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" })
})
