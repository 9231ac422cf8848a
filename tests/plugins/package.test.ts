import { execFileSync, spawnSync } from "node:child_process"
import { cpSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { publint } from "publint"
import { afterAll, beforeAll, expect, test } from "vitest"
import { repository, tempFolder } from "../support/files.js"
import { tempApp } from "../support/toolc.js"

// Packing rebuilds `dist`, which other tests are using, so it gets a copy. TOOLC_BINARY spares it a release build.
const copy = tempFolder("toolc-pack-")
let tarball: string

beforeAll(() => {
  for (const path of [
    "package.json",
    "tsconfig.json",
    ".gitignore",
    "LICENSE",
    "bin",
    "plugins",
    "runtime",
    "scripts",
  ]) {
    cpSync(join(repository, path), join(copy, path), { recursive: true })
  }
  symlinkSync(join(repository, "node_modules"), join(copy, "node_modules"), "junction")
  const output = execFileSync("npm", ["pack", "--silent"], { cwd: copy, encoding: "utf8" })
  tarball = join(copy, output.trim())
})

afterAll(() => rmSync(copy, { recursive: true }))

test("publint finds nothing", async () => {
  const { messages } = await publint({ pack: { tarball: new Uint8Array(readFileSync(tarball)).buffer } })
  expect(messages).toEqual([])
})

// The alias is the harder case: nothing can find the package by its own name.
test("installed as @b4run/sdk, the tarball runs typegen and both examples", { timeout: 300_000 }, () => {
  const args = ["run", "check-install", "--", tarball, "@b4run/sdk"]
  const result = spawnSync("npm", args, { cwd: repository, encoding: "utf8" })
  expect(result.status, result.stdout + result.stderr).toBe(0)
})

test("a tarball from another platform says so", () => {
  const root = tempApp()
  execFileSync("tar", ["-xzf", tarball, "--strip-components=1"], { cwd: root })
  const platform = `${process.platform}-${process.arch}`
  renameSync(join(root, "native", platform), join(root, "native/sunos-s390"))
  const env = { ...process.env, TOOLC_BINARY: "" }
  expect(spawnSync(process.execPath, ["bin/toolc.js", "typegen"], { cwd: root, env, encoding: "utf8" })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`no binary for ${platform}, only for sunos-s390`),
  })
})
