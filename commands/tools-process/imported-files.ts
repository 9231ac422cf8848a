// The app's files that a process has imported, and whether they are still what it read.

import { statSync } from "node:fs"
import { dirname, join } from "node:path"
import type { ImportedFile } from "./messages.js"

export class ImportedFiles {
  /** Whether any look has found a change. */
  areOutdated = false
  readonly #stamps = new Map<string, string>()
  readonly #folders = new Set<string>()

  add({ path, stamp }: ImportedFile): void {
    this.#folders.add(dirname(path))
    if (!this.#stamps.has(path)) this.#stamps.set(path, stamp)
  }

  /** Whether one has changed since the last look. */
  findChanges(): boolean {
    const changed = [...this.#stamps].filter(([path, stamp]) => stampOf(path) !== stamp)
    for (const [path] of changed) this.#stamps.set(path, stampOf(path))
    this.areOutdated ||= changed.length > 0
    return changed.length > 0
  }

  /** After a failed load, a new file may be the fix: one beside the imported ones, or an installed package. */
  followFolders(appRoot: string): void {
    for (const path of [...this.#folders, join(appRoot, "node_modules")]) this.#stamps.set(path, stampOf(path))
  }
}

/** Differs once the file, or the list of a folder's entries, has changed. */
export function stampOf(path: string): string {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path)
    return [ino, size, mtimeMs, ctimeMs].join()
  } catch {
    return "missing"
  }
}
