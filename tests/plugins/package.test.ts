import { execFileSync, execSync, spawnSync } from "node:child_process"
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
    "client",
    "commands",
    "plugins",
    "runtime",
    "scripts",
  ]) {
    cpSync(join(repository, path), join(copy, path), { recursive: true })
  }
  symlinkSync(join(repository, "node_modules"), join(copy, "node_modules"), "junction")
  const output = execSync("npm pack --silent", { cwd: copy, encoding: "utf8" })
  tarball = join(copy, output.trim())
})

afterAll(() => rmSync(copy, { recursive: true }))

test("publint finds nothing", async () => {
  const { messages } = await publint({ pack: { tarball: new Uint8Array(readFileSync(tarball)).buffer } })
  expect(messages).toEqual([])
})

// The alias is the harder case: nothing can find the package by its own name.
test("installed as @b4run/sdk, the tarball runs the CLI and every example", { timeout: 600_000 }, () => {
  // On Windows, only a shell can start npm.
  const command = `npm run check-install -- "${tarball}" @b4run/sdk --quick`
  const result = spawnSync(command, { cwd: repository, encoding: "utf8", shell: true })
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

test.runIf(process.platform === "linux")("a Node that runs on musl looks for the musl binary", () => {
  const root = tempApp({
    "on-musl.cjs": `const fs = require("node:fs")
      const read = fs.readFileSync
      const maps = "7f0000000000-7f0000014000 r--p 00000000 00:2f 12 /lib/ld-musl-x86_64.so.1"
      fs.readFileSync = (path, ...rest) => (path === "/proc/self/maps" ? maps : read(path, ...rest))`,
  })
  execFileSync("tar", ["-xzf", tarball, "--strip-components=1"], { cwd: root })
  const options = { cwd: root, env: { ...process.env, TOOLC_BINARY: "" }, encoding: "utf8" } as const
  const launch = () => spawnSync(process.execPath, ["--require", "./on-musl.cjs", "bin/toolc.js", "--version"], options)
  const platform = `linux-${process.arch}`
  expect(launch().stderr).toContain(`no binary for ${platform}-musl, only for ${platform}`)
  renameSync(join(root, "native", platform), join(root, "native", `${platform}-musl`))
  expect(launch()).toMatchObject({ status: 0, stdout: expect.stringMatching(/^toolc \d/) })
})
