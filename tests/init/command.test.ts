import { spawnSync } from "node:child_process"
import { readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { repository } from "../support/files.js"
import { tempApp, toolc } from "../support/toolc.js"

test("an empty folder becomes an app that compiles, and whose declarations TypeScript sees", () => {
  const root = tempApp()
  const created = ["package.json", "src/tools/greet.ts", "tsconfig.json", ".gitignore"]
  expect(JSON.parse(toolc(root, "init", "--json").stdout)).toEqual({ created, updated: [], notes: [] })
  expect(toolc(root, "init")).toMatchObject({ status: 0, stdout: "nothing to add\n" })
  expect(toolc(root, "typegen")).toMatchObject({ status: 0, stderr: "" })

  const use = 'export const input: Parameters<import("b4:routes").RouteTools<"/">["greet"]>[0] = { name: "Ada" }'
  writeFileSync(join(root, "src/use.ts"), use)
  const tsc = [join(repository, "node_modules/typescript/bin/tsc")]
  expect(spawnSync(process.execPath, tsc, { cwd: root, encoding: "utf8" })).toMatchObject({ stdout: "", status: 0 })
})

test("a file that cannot be read leaves the folder as it was", () => {
  const root = tempApp({ "tsconfig.json": "{ oops" })
  expect(toolc(root, "init")).toMatchObject({ status: 1, stderr: expect.stringContaining("tsconfig.json") })
  expect(readdirSync(root)).toEqual(["tsconfig.json"])
})
