// The checker's view of the disk. It records all that the checker saw, so that the parent can tell when an answer is stale.

import { createHash } from "node:crypto"
import { readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs"
import type { FileSystemCallbacks } from "typescript/fs"
import { isBuiltIn, serverFS } from "./typescript.js"
import { isSeemingFolder, throughYarn, usesPlugAndPlay } from "./yarn.js"

export function sha256(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex")
}

export class Disk {
  readonly hashes = new Map<string, string>()
  readonly missing = new Set<string>()
  /** Files that exist only for the checker. */
  readonly virtual = new Map<string, string>()
  private readonly found = new Set<string>()
  private readonly realPaths = new Map<string, string>()

  read(path: string): string | undefined {
    const virtual = this.virtual.get(path)
    if (virtual !== undefined) return virtual
    const bytes = attempt(() => readFileSync(path))
    if (bytes) this.hashes.set(path, sha256(bytes))
    else this.missing.add(path)
    return bytes && decode(bytes)
  }

  isFile(path: string): boolean {
    if (this.virtual.has(path)) return true
    const isFile = this.stat(path)?.isFile() ?? false
    if (isFile) this.found.add(path)
    return isFile
  }

  stat(path: string): Stats | undefined {
    const stats = attempt(() => statSync(path, { throwIfNoEntry: false }))
    if (!stats) this.missing.add(path)
    return stats
  }

  noteListing(path: string): void {
    const names = attempt(() => readdirSync(path, "buffer"))?.sort(Buffer.compare)
    if (names) this.hashes.set(path, sha256(names.map((name) => `${name}\n`).join("")))
    else this.missing.add(path)
  }

  realPath(path: string): string {
    // Yarn patches only the portable form.
    const real = attempt(() => (usesPlugAndPlay ? realpathSync(throughYarn(path)) : realpathSync.native(path))) ?? path
    this.realPaths.set(path, slashed(real))
    return slashed(real)
  }

  /**
   * Records the files that were found but read under another name, since a symbolic link can be pointed elsewhere.
   * Each gets the hash of what the checker read, because the link may have moved since then.
   */
  noteLinks(): void {
    for (const path of this.found) {
      if (this.hashes.has(path) || isBuiltIn(path)) continue
      const hash = this.hashes.get(this.realPaths.get(path) ?? path)
      if (hash) this.hashes.set(path, hash)
      else this.read(path)
    }
    this.found.clear()
  }
}

/** A path as TypeScript spells it. */
export function slashed(path: string): string {
  return process.platform === "win32" ? path.replaceAll("\\", "/") : path
}

export function callbacks(disk: () => Disk): FileSystemCallbacks {
  return {
    readFile: (path) => (isBuiltIn(path) ? serverFS.useOS : disk().read(throughYarn(path))),
    fileExists: (path) => disk().isFile(throughYarn(path)),
    directoryExists: (path) => isSeemingFolder(path) || (disk().stat(throughYarn(path))?.isDirectory() ?? false),
    getAccessibleEntries: (path) => {
      disk().noteListing(path)
      return serverFS.useOS
    },
    realpath: (path) => disk().realPath(path),
    stat: serverFS.useOS,
    writeFile: serverFS.error,
    removeFile: serverFS.error,
  }
}

/** As the native side does: UTF-8, or UTF-16 with a byte order mark. */
function decode(bytes: Buffer): string {
  const mark = bytes.length >= 2 ? bytes.readUInt16BE() : 0
  return new TextDecoder(mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8").decode(bytes)
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}
