// npm runs this for `npm install` in the checkout, for `npm pack`, and for an install by git URL or by path.
// The first needs only the JavaScript. The others also get the release binary, or the one that TOOLC_BINARY names.

import { spawnSync } from "node:child_process"
import { copyFileSync, existsSync, mkdirSync, realpathSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"

const root = realpathSync(fileURLToPath(new URL("..", import.meta.url)))
const { npm_command, npm_config_global, npm_config_local_prefix, npm_execpath, TOOLC_BINARY } = process.env
const isPacking = process.env.npm_lifecycle_event === "prepack"
const isOwnInstall =
  !isPacking && !npm_config_global && npm_command !== "link" && realpathSync(npm_config_local_prefix ?? root) === root

// `prepack` has just done it all.
if (!isPacking && (npm_command === "pack" || npm_command === "publish")) process.exit()

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`toolc: ${message}`)
  process.exit(1)
}

/**
 * Nothing goes to stdout, which `npm pack` keeps for its result.
 * @param {string} command
 * @param {string[]} args
 * @param {"pipe" | NodeJS.WriteStream} stdout
 */
function run(command, args, stdout = process.stderr) {
  const result = spawnSync(command, args, { cwd: root, stdio: ["ignore", stdout, "inherit"], maxBuffer: 1 << 28 })
  if (command === "cargo" && result.error && "code" in result.error && result.error.code === "ENOENT") {
    fail("building from source needs Rust 1.95 or later (https://rustup.rs). Install it, or use a release's tarball.")
  }
  if (result.status !== 0) fail(`\`${[command, ...args].join(" ")}\` failed`)
  return result.stdout?.toString()
}

/** @returns {string} */
function releaseBinary() {
  const args = ["build", "--release", "--locked", "--package=toolc", "--message-format=json-render-diagnostics"]
  const lines = run("cargo", args, "pipe").trim().split("\n")
  return lines.map((line) => JSON.parse(line).executable).findLast(Boolean)
}

const tsc = join(root, "node_modules/typescript/bin/tsc")
// An install by path links the checkout, and leaves its dependencies to it.
if (!existsSync(tsc)) {
  const npm = npm_execpath ?? fail("run this script through npm.")
  run(process.execPath, [npm, "ci", "--ignore-scripts", "--global=false", "--prefix", root])
}
if (isPacking) rmSync(join(root, "dist"), { recursive: true, force: true })
run(process.execPath, isPacking ? [tsc] : [tsc, "--noCheck"])

if (!isOwnInstall) {
  /** @type {typeof import("../client/binary.js")} */
  const { packedBinary } = await import(new URL("../dist/client/binary.js", import.meta.url).href)
  const binary = TOOLC_BINARY || releaseBinary()
  mkdirSync(dirname(packedBinary), { recursive: true })
  // A running binary can be unlinked, but not overwritten.
  rmSync(packedBinary, { force: true })
  copyFileSync(binary, packedBinary)
}
