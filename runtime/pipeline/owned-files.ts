// Each owner has its own `AGENTS.md` and `tool-outputs/`. `ctx.fs` maps those paths into `.owners/<digest>/`, and
// refuses any path that names `.owners` itself.

import { resolvePath, separator } from "#platform"
import type { Owner } from "../admission/owner.js"
import type { BackendContext, FilesystemBackend } from "../authoring/backends.js"
import { digest } from "../permissions/identity.js"

export const OWNERS = ".owners"
export const NOTES = "AGENTS.md"
export const MOVED_RESULTS = "tool-outputs"

export interface OwnCopy {
  readonly path: string
  /** The owner has no notes yet, and so reads the app's. */
  readonly isUnwritten?: boolean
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
  // Some disks ignore case.
  const isIn = (folder: string): boolean =>
    (real + separator).toLowerCase().startsWith(folder.toLowerCase() + separator)
  if (isIn(realRoot + separator + OWNERS)) throw new Error(`The folder ${OWNERS} can't be reached.`)
  if (!owner) return undefined
  const home = await folderOf(ctx.workspaceRoot, owner)
  if (await isNotes(backend, ctx, real)) {
    const isWritten = (await backend.listDir(home, ctx).catch((): string[] => [])).includes(NOTES)
    return { path: resolvePath(home, NOTES), isUnwritten: !isWritten }
  }
  const moved = await backend.realPath(resolvePath(ctx.workspaceRoot, MOVED_RESULTS), ctx)
  return isIn(moved) ? { path: resolvePath(home, MOVED_RESULTS) + real.slice(moved.length) } : undefined
}

/** The notes may be a link to another file. */
export async function isNotes(backend: FilesystemBackend, ctx: BackendContext, real: string): Promise<boolean> {
  const notes = await backend.realPath(resolvePath(ctx.workspaceRoot, NOTES), ctx)
  return real.toLowerCase() === notes.toLowerCase()
}
