// The debug binary, and apps to run it on.

import { spawnSync } from "node:child_process"
import { rmSync } from "node:fs"
import { onTestFinished } from "vitest"
import { binary, copyOfTestdata, type Files, linkPackages, tempFolder, writeFiles } from "./files.js"

export function toolc(cwd: string, ...args: string[]) {
  return spawnSync(binary, args, { cwd, encoding: "utf8", input: "", maxBuffer: 1 << 28 })
}

/** A folder that lasts until the test ends. */
export function tempApp(files: Files = {}): string {
  const root = tempFolder("toolc app-")
  onTestFinished(() => rmSync(root, { recursive: true }))
  writeFiles(root, files)
  return root
}

/** A temporary ES package in which `toolc` and `zod` are installed. */
export function installedApp(files: Files = {}): string {
  const root = tempApp({ "package.json": '{ "type": "module" }', ...files })
  linkPackages(root, ["toolc", "zod"])
  return root
}

export function exampleApp(): string {
  return copyOfTestdata("example", installedApp())
}
