// `ctx.fs`. Each operation resolves its path, links included, is judged by where that
// leads, and then works on the resolved path rather than the one it was given.

import { localFiles, resolvePath, separator, withoutLocalPath } from "#platform"
import type { Owner } from "../admission/owner.js"
import type { FilesystemBackend } from "../authoring/backends.js"
import type { B4Config } from "../authoring/config.js"
import type { WorkspaceFs } from "../authoring/tool.js"
import { type PathOperation, pathQuestion } from "../permissions/questions.js"
import { folderOf, isNotes, NOTES, OWNERS, type OwnCopy, ownCopy } from "./owned-files.js"
import type { Permit } from "./types.js"

export const MAX_READ_BYTES = 256 * 1024

/** Where an app's files are, and what serves them. */
export interface Workspace {
  readonly root: string
  readonly backend: FilesystemBackend
  readonly areNotesReadOnly?: boolean
}

/** Throws on a backend that could not stand in for the disk. */
export function workspaceOf(appRoot: string, config: B4Config = {}): Workspace {
  const backend = config.backends?.filesystem ?? localFiles
  for (const method of ["readFile", "writeFile", "listDir", "realPath"] as const) {
    if (typeof backend[method] !== "function") throw new Error(`backends.filesystem must have the method ${method}.`)
  }
  return { root: resolvePath(appRoot, "workspace"), backend, areNotesReadOnly: config.agentsMd?.writable === false }
}

/** For the files that toolc itself reads and writes, which nobody can be asked about. */
export const staysInside: Permit = async (_question, needed) => {
  if (needed) throw new Error("the path leads out of the workspace")
}

/** Only a path outside the workspace needs permission, but a deny rule can reach any. */
export function createWorkspaceFs(
  { root, backend, areNotesReadOnly }: Workspace,
  permit: Permit,
  signal: AbortSignal,
  owner?: Owner,
): WorkspaceFs {
  const ctx = { signal, workspaceRoot: root }

  /** `work` is given the path, and the owner's own copy of it if that is one of the files that owners don't share. */
  async function at<T>(
    operation: PathOperation,
    asked: string,
    work: (path: string, own: OwnCopy | undefined) => Promise<T>,
  ): Promise<T> {
    try {
      const absolute = resolvePath(root, asked)
      const [realRoot, real] = await Promise.all([backend.realPath(root, ctx), backend.realPath(absolute, ctx)])
      const isInWorkspace = (real + separator).startsWith(realRoot + separator)
      // A backend may compare what it is given with `workspaceRoot`.
      const path = isInWorkspace ? root + real.slice(realRoot.length) : real
      const isFolder = !isInWorkspace && (await backend.lstat?.(real, ctx).catch(() => {}))?.kind === "directory"
      if (operation === "writeFile" && areNotesReadOnly && (await isNotes(backend, ctx, real))) {
        throw new Error(`${NOTES} is not writable.`)
      }
      const own = isInWorkspace ? await ownCopy(backend, ctx, owner, realRoot, real) : undefined
      const forms = { asked, real, aliases: [absolute, path], isInWorkspace, isFolder }
      await permit(pathQuestion(operation, forms), !isInWorkspace)
      return await work(path, own)
    } catch (error) {
      throw withoutLocalPath(error, asked)
    }
  }

  function reading<T>(asked: string, read: (path: string, isOwn: boolean) => Promise<T>): Promise<T> {
    return at("readFile", asked, (path, own) => (own && !own.isUnwritten ? read(own.path, true) : read(path, false)))
  }

  const limit = (options?: { readonly maxBytes?: number }) => ({ maxBytes: options?.maxBytes ?? MAX_READ_BYTES })
  const lacking = (method: string): Error => new Error(`backends.filesystem has no method ${method}.`)

  return {
    readFile: (asked, options) => reading(asked, (path) => backend.readFile(path, ctx, limit(options))),
    async readBinaryFile(asked, options) {
      const read = backend.readBinaryFile?.bind(backend)
      if (!read) throw lacking("readBinaryFile")
      return reading(asked, (path) => read(path, ctx, limit(options)))
    },
    writeFile: (asked, content) =>
      at("writeFile", asked, (path, own) => backend.writeFile(own?.path ?? path, content, ctx)),
    listDir: (asked = ".") =>
      at("listDir", asked, async (path, own) => {
        const names = await backend.listDir(own?.path ?? path, ctx)
        if (path !== root) return names
        const owned = owner ? await backend.listDir(await folderOf(root, owner), ctx).catch(() => []) : []
        return [...new Set([...names, ...owned])].filter((name) => name !== OWNERS)
      }),
    async stat(asked) {
      const lstat = backend.lstat?.bind(backend)
      if (!lstat) throw lacking("lstat")
      return reading(asked, (path, isOwn) => lstat(isOwn ? path : resolvePath(root, asked), ctx))
    },
  }
}
