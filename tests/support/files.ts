// The checkout, and folders made from it. Scripts use this too, so it doesn't import Vitest.

import { cpSync, mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { basename, dirname, join } from "node:path"
import { fileURLToPath } from "node:url"

export type Files = Readonly<Record<string, string>>

export const repository = fileURLToPath(new URL("../..", import.meta.url))
export const binary = join(repository, "target/debug", process.platform === "win32" ? "toolc.exe" : "toolc")

const OWN_NAMES = ["toolc", "@b4run/sdk", "@b4run/cli", "@dawn-ai/sdk"]

/** The caller removes it. */
export function tempFolder(prefix: string): string {
  return realpathSync(mkdtempSync(join(tmpdir(), prefix)))
}

export function writeFiles(root: string, files: Files): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), text)
  }
}

/** Installs this package under any of its names, and the checkout's own packages under theirs. */
export function linkPackages(root: string, names: readonly string[]): void {
  for (const name of names) {
    const link = join(root, "node_modules", name)
    mkdirSync(dirname(link), { recursive: true })
    symlinkSync(OWN_NAMES.includes(name) ? repository : join(repository, "node_modules", name), link, "junction")
  }
}

/** The caller removes it. */
export function copyOfTestdata(name: string, root = tempFolder(`toolc-${name}-`)): string {
  const filter = (path: string) => !["node_modules", ".b4"].includes(basename(path))
  cpSync(join(repository, "testdata", name), root, { recursive: true, filter })
  return root
}
