// The files of the workspace that toolc fills on a caller's behalf: the notes and the moved results. Each owner has its
// own, at the usual paths. They are kept in a folder that no path can reach.

import { resolvePath, separator } from "#platform"
import type { Owner } from "../admission/owner.js"
import type { BackendContext, FilesystemBackend } from "../authoring/backends.js"
import { digest } from "../permissions/identity.js"

export const OWNERS = ".owners"
export const NOTES = "AGENTS.md"
export const MOVED_RESULTS = "tool-outputs"

export interface OwnCopy {
  readonly path: string
  readonly isNotes: boolean
}

export async function folderOf(root: string, owner: Owner): Promise<string> {
  return resolvePath(root, `${OWNERS}/${await digest(owner)}`)
}

/** Where `owner` keeps the workspace's file `real`. Gives nothing for one that all share. */
export async function ownCopy(
  backend: FilesystemBackend,
  ctx: BackendContext,
  owner: Owner | undefined,
  realRoot: string,
  real: string,
): Promise<OwnCopy | undefined> {
  const [first = "", ...rest] = real.slice(realRoot.length + 1).split(separator)
  // Some disks ignore case.
  const top = first.toLowerCase()
  if (top === OWNERS) throw new Error(`The folder ${OWNERS} can't be reached.`)
  if (!owner) return undefined
  const areNotes = await isNotes(backend, ctx, real)
  if (!areNotes && top !== MOVED_RESULTS) return undefined
  const name = areNotes ? NOTES : [MOVED_RESULTS, ...rest].join("/")
  return { path: resolvePath(await folderOf(ctx.workspaceRoot, owner), name), isNotes: areNotes }
}

/** The notes may be a link to another file. */
export async function isNotes(backend: FilesystemBackend, ctx: BackendContext, real: string): Promise<boolean> {
  const notes = await backend.realPath(resolvePath(ctx.workspaceRoot, NOTES), ctx)
  return real.toLowerCase() === notes.toLowerCase()
}
