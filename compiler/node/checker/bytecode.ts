// Keeps V8's bytecode for TypeScript's client between runs.
//
// Bytecode is run unchecked. So it lies in the user's own cache folder and never in a project, which may come from anyone,
// and it is read only if nobody else can write to the file or its folder.

import {
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs"
import { isAbsolute, join } from "node:path"

/** By the module's path in its package. */
export type Bytecode = Map<string, Buffer>

const { XDG_CACHE_HOME, LOCALAPPDATA, HOME } = process.env
const home = XDG_CACHE_HOME || LOCALAPPDATA || (HOME && join(HOME, ".cache"))

export class BytecodeFile {
  private constructor(
    private readonly folder: string,
    private readonly path: string,
  ) {}

  /** Gives nothing if there is no private folder to keep it in. */
  static of(version: string): BytecodeFile | undefined {
    if (!home || !isAbsolute(home)) return undefined
    const folder = join(home, "toolc")
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 })
      const name = `typescript-${encodeURIComponent(version)}-node-${process.version}-${process.arch}`
      return isPrivate(statSync(folder)) ? new BytecodeFile(folder, join(folder, name)) : undefined
    } catch {
      return undefined
    }
  }

  read(): Bytecode | undefined {
    let descriptor: number | undefined
    try {
      descriptor = openSync(this.path, "r")
      return isPrivate(fstatSync(descriptor)) ? decode(readFileSync(descriptor)) : undefined
    } catch {
      return undefined
    } finally {
      if (descriptor !== undefined) closeSync(descriptor)
    }
  }

  write(bytecode: Bytecode): void {
    const temp = join(this.folder, `${process.pid}.tmp`)
    try {
      writeFileSync(temp, encode(bytecode), { mode: 0o600, flush: true })
      renameSync(temp, this.path)
    } catch {
      // A full or read-only disk only costs the next run its head start.
    }
  }
}

/** Windows has no such bits, and keeps others out of a user's profile. */
function isPrivate({ uid, mode }: Stats): boolean {
  return !process.geteuid || (uid === process.geteuid() && (mode & 0o022) === 0)
}

/** A line of JSON with the name and length of each part, and then the parts. */
function encode(bytecode: Bytecode): Buffer {
  const index = JSON.stringify([...bytecode].map(([name, { length }]) => [name, length]))
  return Buffer.concat([Buffer.from(`${index}\n`), ...bytecode.values()])
}

function decode(bytes: Buffer): Bytecode | undefined {
  let end = bytes.indexOf("\n") + 1
  const bytecode: Bytecode = new Map()
  for (const [name, length] of JSON.parse(bytes.toString("utf8", 0, end))) {
    bytecode.set(name, bytes.subarray(end, end + length))
    end += length
  }
  return end === bytes.length ? bytecode : undefined
}
