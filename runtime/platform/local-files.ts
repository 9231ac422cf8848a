// The disk, as the backend that serves `ctx.fs` unless the config names another.

import { lstat, mkdir, readdir, readFile, readlink, realpath, rm, stat, writeFile } from "node:fs/promises"
import { basename, dirname, join, resolve } from "node:path"
import { getSystemErrorMap } from "node:util"
import type { FilesystemBackend } from "../authoring/backends.js"
import { ignoreMissing, isRecord } from "../values.js"

const MAX_LINK_HOPS = 40

/** Its message goes after the path, as that was asked for. */
class Unreadable extends Error {}

export const localFiles: FilesystemBackend = {
  readFile: async (path, _ctx, options) => (await readBytes(path, options?.maxBytes)).toString("utf8"),
  readBinaryFile: async (path, _ctx, options) => new Uint8Array(await readBytes(path, options?.maxBytes)),
  async writeFile(path, content) {
    await mkdir(dirname(path), { recursive: true })
    await writeFile(path, content)
    return { bytesWritten: Buffer.byteLength(content) }
  },
  listDir: async (path) => (await readdir(path)).sort(),
  realPath: (path) => resolveLinks(path),
  statFile: (path) => lstat(path),
  removeFile: (path) => rm(path, { force: true }),
  async lstat(path) {
    const found = await lstat(path)
    const common = { size: found.size, executable: found.isFile() && (found.mode & 0o111) !== 0 }
    if (found.isSymbolicLink()) return { kind: "symlink", ...common, target: await readlink(path) }
    return { kind: found.isFile() ? "file" : found.isDirectory() ? "directory" : "other", ...common }
  },
}

async function readBytes(path: string, maxBytes = Number.POSITIVE_INFINITY): Promise<Buffer> {
  const found = await stat(path)
  if (!found.isFile()) throw new Unreadable("is not a file.")
  if (found.size > maxBytes) throw new Unreadable(`has ${found.size} bytes, over the limit of ${maxBytes}.`)
  return readFile(path)
}

/** `realpath` for a path that may not exist yet. A dangling link is followed, since a write would follow it. */
async function resolveLinks(path: string, hops = 0): Promise<string> {
  const real = await realpath(path).catch(ignoreMissing)
  if (real !== undefined || dirname(path) === path) return real ?? path
  const parent = await resolveLinks(dirname(path), hops)
  const entry = join(parent, basename(path))
  if (!(await lstat(entry).catch(ignoreMissing))?.isSymbolicLink()) return entry
  if (hops === MAX_LINK_HOPS) throw new Error("The path goes through too many symbolic links.")
  return resolveLinks(resolve(parent, await readlink(entry)), hops + 1)
}

/** Node's messages hold the absolute path, and this one may go to a model. */
export function withoutLocalPath(error: unknown, asked: string): unknown {
  if (error instanceof Unreadable) return new Error(`${JSON.stringify(asked)} ${error.message}`)
  const known = isRecord(error) && typeof error.errno === "number" && getSystemErrorMap().get(error.errno)
  if (!known) return error
  const [code, description] = known
  return Object.assign(new Error(`${JSON.stringify(asked)}: ${description}.`, { cause: error }), { code })
}
