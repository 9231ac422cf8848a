// TypeScript's view of the disk. Each callback is a round trip between two processes, so it looks at files by itself,
// unless only Node can.

import { readFileSync, realpathSync, type Stats, statSync } from "node:fs"
import type { FileSystemCallbacks } from "typescript/fs"
import { isBuiltIn, serverFS } from "./typescript.js"
import { isSeemingFolder, throughYarn, usesPlugAndPlay } from "./yarn.js"

/** These are as in `Lookups`. */
export class Notes {
  readonly sought = new Set<string>()
  readonly listed = new Set<string>()
  readonly folders = new Set<string>()
  readonly missingFolders = new Set<string>()
}

/** A path as TypeScript spells it. */
export function slashed(path: string): string {
  return process.platform === "win32" ? path.replaceAll("\\", "/") : path
}

export function callbacks(notes: () => Notes): FileSystemCallbacks {
  const readFile = (path: string): string | undefined => attempt(() => decode(readFileSync(throughYarn(path))))
  const realpath = (path: string): string => slashed(attempt(() => realpathSync(throughYarn(path))) ?? path)
  const isFolder = (path: string): boolean => {
    const stats = stat(path)
    notes()[!stats ? "missingFolders" : stats.isDirectory() ? "folders" : "sought"].add(path)
    return stats?.isDirectory() ?? false
  }
  const isFile = (path: string): boolean => {
    notes().sought.add(path)
    return stat(path)?.isFile() ?? false
  }
  return {
    readFile: usesPlugAndPlay ? (path) => (isBuiltIn(path) ? serverFS.useOS : readFile(path)) : serverFS.useOS,
    realpath: usesPlugAndPlay ? realpath : serverFS.useOS,
    fileExists: usesPlugAndPlay ? (path) => isFile(throughYarn(path)) : serverFS.useOS,
    directoryExists: (path) => isSeemingFolder(path) || isFolder(throughYarn(path)),
    getAccessibleEntries: (path) => {
      if (isFolder(path)) notes().listed.add(path)
      return serverFS.useOS
    },
    stat: serverFS.useOS,
    writeFile: serverFS.error,
    removeFile: serverFS.error,
  }
}

function stat(path: string): Stats | undefined {
  return attempt(() => statSync(path, { throwIfNoEntry: false }))
}

/** As TypeScript does: UTF-8, or UTF-16 with a byte order mark. */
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
