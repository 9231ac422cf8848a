// `ctx.fs`. Each operation resolves its path, links included, is judged by where that
// leads, and then works on the resolved path rather than the one it was given.

import { lstat, mkdir, readdir, readFile, readlink, realpath, stat, writeFile } from "node:fs/promises"
import { basename, dirname, join, resolve, sep } from "node:path"
import { getSystemErrorMap } from "node:util"
import type { WorkspaceFs } from "../authoring/tool.js"
import { type PathOperation, pathQuestion } from "../permissions/questions.js"
import { ignoreMissing, isRecord } from "../values.js"
import type { Permit } from "./types.js"

export const MAX_READ_BYTES = 256 * 1024
const MAX_LINK_HOPS = 40

export function workspaceOf(appRoot: string): string {
  return resolve(appRoot, "workspace")
}

/** Only a path outside the workspace needs permission, but a deny rule can reach any. */
export function createWorkspaceFs(appRoot: string, permit: Permit): WorkspaceFs {
  const workspace = workspaceOf(appRoot)

  async function at<T>(operation: PathOperation, asked: string, work: (real: string) => Promise<T>): Promise<T> {
    try {
      const absolute = resolve(workspace, asked)
      const [root, real] = await Promise.all([resolveLinks(workspace), resolveLinks(absolute)])
      const isInWorkspace = (real + sep).startsWith(root + sep)
      const aliases = isInWorkspace ? [absolute, workspace + real.slice(root.length)] : [absolute]
      await permit(pathQuestion(operation, { asked, real, aliases, isInWorkspace }), !isInWorkspace)
      return await work(real)
    } catch (error) {
      throw withoutLocalPath(error, asked)
    }
  }

  const readBytes = (path: string, maxBytes = MAX_READ_BYTES): Promise<Buffer> =>
    at("readFile", path, async (real) => {
      const found = await stat(real)
      if (!found.isFile()) throw new Error(`${JSON.stringify(path)} is not a file.`)
      if (found.size > maxBytes) {
        throw new Error(`${JSON.stringify(path)} has ${found.size} bytes, over the limit of ${maxBytes}.`)
      }
      return readFile(real)
    })

  return {
    readFile: async (path, options) => (await readBytes(path, options?.maxBytes)).toString("utf8"),
    readBinaryFile: async (path, options) => new Uint8Array(await readBytes(path, options?.maxBytes)),
    writeFile: (path, content) =>
      at("writeFile", path, async (real) => {
        await mkdir(dirname(real), { recursive: true })
        await writeFile(real, content)
        return { bytesWritten: Buffer.byteLength(content) }
      }),
    listDir: (path = ".") => at("listDir", path, async (real) => (await readdir(real)).sort()),
    stat: (path) =>
      at("readFile", path, async () => {
        const entry = resolve(workspace, path)
        const found = await lstat(entry)
        const common = { size: found.size, executable: found.isFile() && (found.mode & 0o111) !== 0 }
        if (found.isSymbolicLink()) return { kind: "symlink", ...common, target: await readlink(entry) }
        return { kind: found.isFile() ? "file" : found.isDirectory() ? "directory" : "other", ...common }
      }),
  }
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
function withoutLocalPath(error: unknown, asked: string): unknown {
  const known = isRecord(error) && typeof error.errno === "number" && getSystemErrorMap().get(error.errno)
  if (!known) return error
  const [code, description] = known
  return Object.assign(new Error(`${JSON.stringify(asked)}: ${description}.`, { cause: error }), { code })
}
