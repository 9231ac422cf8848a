import { spawnSync } from "node:child_process"
import { expect, test } from "vitest"

test("the embedded scripts are the bundles of today's sources", () => {
  const { status, stderr } = spawnSync(process.execPath, ["scripts/embed.mjs", "--check"], { encoding: "utf8" })
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" })
})
