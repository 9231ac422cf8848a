// `ctx.fs`. Each operation resolves its path, links included, is judged by where that
// leads, and then works on the resolved path rather than the one it was given.

import { localFiles, resolvePath, separator, withoutLocalPath } from "#platform"
import type { FilesystemBackend } from "../authoring/backends.js"
import type { B4Config } from "../authoring/config.js"
import type { WorkspaceFs } from "../authoring/tool.js"
import { type PathOperation, pathQuestion } from "../permissions/questions.js"
import type { Permit } from "./types.js"

export const MAX_READ_BYTES = 256 * 1024

/** Where an app's files are, and what serves them. */
export interface Workspace {
  readonly root: string
  readonly backend: FilesystemBackend
}

/** Throws on a backend that could not stand in for the disk. */
export function workspaceOf(appRoot: string, config: B4Config = {}): Workspace {
  const backend = config.backends?.filesystem ?? localFiles
  for (const method of ["readFile", "writeFile", "listDir", "realPath"] as const) {
    if (typeof backend[method] !== "function") throw new Error(`backends.filesystem must have the method ${method}.`)
  }
  return { root: resolvePath(appRoot, "workspace"), backend }
}

/** For the files that toolc itself reads and writes, which nobody can be asked about. */
export const staysInside: Permit = async (_question, needed) => {
  if (needed) throw new Error("the path leads out of the workspace")
}

/** Only a path outside the workspace needs permission, but a deny rule can reach any. */
export function createWorkspaceFs({ root, backend }: Workspace, permit: Permit, signal: AbortSignal): WorkspaceFs {
  const ctx = { signal, workspaceRoot: root }

  async function at<T>(operation: PathOperation, asked: string, work: (path: string) => Promise<T>): Promise<T> {
    try {
      const absolute = resolvePath(root, asked)
      const [realRoot, real] = await Promise.all([backend.realPath(root, ctx), backend.realPath(absolute, ctx)])
      const isInWorkspace = (real + separator).startsWith(realRoot + separator)
      // A backend may compare what it is given with `workspaceRoot`.
      const path = isInWorkspace ? root + real.slice(realRoot.length) : real
      await permit(pathQuestion(operation, { asked, real, aliases: [absolute, path], isInWorkspace }), !isInWorkspace)
      return await work(path)
    } catch (error) {
      throw withoutLocalPath(error, asked)
    }
  }

  const limit = (options?: { readonly maxBytes?: number }) => ({ maxBytes: options?.maxBytes ?? MAX_READ_BYTES })
  const lacking = (method: string): Error => new Error(`backends.filesystem has no method ${method}.`)

  return {
    readFile: (asked, options) => at("readFile", asked, (path) => backend.readFile(path, ctx, limit(options))),
    async readBinaryFile(asked, options) {
      const read = backend.readBinaryFile?.bind(backend)
      if (!read) throw lacking("readBinaryFile")
      return at("readFile", asked, (path) => read(path, ctx, limit(options)))
    },
    writeFile: (asked, content) => at("writeFile", asked, (path) => backend.writeFile(path, content, ctx)),
    listDir: (asked = ".") => at("listDir", asked, (path) => backend.listDir(path, ctx)),
    async stat(asked) {
      const lstat = backend.lstat?.bind(backend)
      if (!lstat) throw lacking("lstat")
      return at("readFile", asked, () => lstat(resolvePath(root, asked), ctx))
    },
  }
}
