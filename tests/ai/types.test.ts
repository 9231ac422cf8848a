import { spawnSync } from "node:child_process"
import { expect, test } from "vitest"

test("a tool set keeps its tools' types", () => {
  const flags = "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --target es2023 --types node"
  const args = ["node_modules/typescript/bin/tsc", ...flags.split(" "), "tests/ai/typed-use.ts"]
  expect(spawnSync(process.execPath, args, { encoding: "utf8" })).toMatchObject({ stdout: "", status: 0 })
})
