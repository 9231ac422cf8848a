import { statSync } from "node:fs"

/** Differs once the file, or the list of a folder's entries, has changed. */
export function stampOf(path: string): string {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path)
    return [ino, size, mtimeMs, ctimeMs].join()
  } catch {
    return "missing"
  }
}
