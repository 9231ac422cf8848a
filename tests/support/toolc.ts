// The debug binary, and apps to run it on.

import { spawnSync } from "node:child_process"
import { cpSync, mkdirSync, symlinkSync } from "node:fs"
import { basename, join } from "node:path"
import { fileURLToPath } from "node:url"
import { tempApp } from "../runtime/routes.js"

export const repository = fileURLToPath(new URL("../..", import.meta.url))
export const binary = join(repository, "target/debug", process.platform === "win32" ? "toolc.exe" : "toolc")

export function toolc(cwd, ...args) {
  return spawnSync(binary, args, { cwd, encoding: "utf8", input: "", maxBuffer: 1 << 28 })
}

/** A temporary ES package in which `toolc` and `zod` are installed. */
export function installedApp(files = {}) {
  const root = tempApp({ "package.json": '{ "type": "module" }', ...files })
  mkdirSync(join(root, "node_modules"))
  symlinkSync(repository, join(root, "node_modules/toolc"), "junction")
  symlinkSync(join(repository, "node_modules/zod"), join(root, "node_modules/zod"), "junction")
  return root
}

export function exampleApp() {
  const root = installedApp()
  const filter = (path) => ![".b4", "node_modules"].includes(basename(path))
  cpSync(join(repository, "testdata/example"), root, { recursive: true, filter })
  return root
}
