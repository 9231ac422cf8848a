// Long results move to the workspace, where they stay for a while.

import { randomUUID } from "node:crypto"
import { existsSync } from "node:fs"
import { basename, join } from "node:path"
import type { Owner } from "../admission/owner.js"
import type { B4Config } from "../authoring/config.js"
import { MOVED_RESULTS, OWNERS } from "../pipeline/owned-files.js"
import { createWorkspaceFs, staysInside, type Workspace } from "../pipeline/workspace.js"
import { head, ignoreMissing, messageOf, warnOnce } from "../values.js"

type Settings = NonNullable<B4Config["toolOutput"]>

const PREVIEW_LENGTH = 1000
/** The names that `offload` gives. No other file in the folder is ever deleted. */
const MOVED_NAME = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\.txt$/

/** By the workspace's root. */
const lastSweeps = new Map<string, number>()

/** Moves a long result into the workspace, and gives the stub that replaces it. A result that cannot be moved stays whole. */
export async function offload(
  text: string,
  workspace: Workspace,
  owner: Owner | undefined,
  settings: Settings = {},
  signal: AbortSignal = new AbortController().signal,
): Promise<string> {
  const { offloadThresholdChars: threshold = 40_000, gcThrottleMs = 10_000 } = settings
  const isLong = text.length > threshold
  const isSweepDue = Date.now() - (lastSweeps.get(workspace.root) ?? 0) >= gcThrottleMs
  // Creating the folder would turn on the file and shell tools at the next build.
  if (!(isLong || isSweepDue) || !existsSync(workspace.root)) return text
  if (isSweepDue) {
    lastSweeps.set(workspace.root, Date.now())
    const swept = sweep(workspace, settings, isLong ? Buffer.byteLength(text) : 0).catch((error) =>
      warnOnce(`old moved results were not deleted: ${messageOf(error)}`),
    )
    if (isLong) await swept
  }
  if (!isLong) return text

  const path = `${MOVED_RESULTS}/${randomUUID()}.txt`
  try {
    await createWorkspaceFs(workspace, staysInside, signal, owner).writeFile(path, text)
  } catch (error) {
    console.warn(`toolc: a long result was not saved: ${messageOf(error)}`)
    return text
  }
  const start = head(text, Math.min(PREVIEW_LENGTH, threshold))
  return `The result has ${text.length} characters and was saved in the workspace as ${path}. It begins:\n${start}`
}

/** Deletes every owner's results that have expired, and then the oldest until `room` more bytes fit. */
async function sweep({ root, backend }: Workspace, settings: Settings, room: number): Promise<void> {
  const { ttlMs = 3 * 60 * 60 * 1000, maxBytes = 256 * 1024 * 1024 } = settings
  const ctx = { signal: new AbortController().signal, workspaceRoot: root }
  // A backend has its own way to say that a folder is missing.
  const list = async (folder: string): Promise<string[]> =>
    (await backend.listDir(folder, ctx).catch(() => [])).map((name) => join(folder, name))

  const files: { readonly path: string; readonly size: number; readonly mtimeMs: number }[] = []
  for (const home of [root, ...(await list(join(root, OWNERS)))]) {
    for (const path of (await list(join(home, MOVED_RESULTS))).filter((path) => MOVED_NAME.test(basename(path)))) {
      if (!backend.statFile || !backend.removeFile) throw new Error("backends.filesystem lacks statFile or removeFile")
      const { size, mtimeMs } = Object(await backend.statFile(path, ctx).catch(ignoreMissing))
      if (size !== undefined) files.push({ path, size, mtimeMs })
    }
  }
  let total = room
  for (const { path, size, mtimeMs } of files.sort((left, right) => right.mtimeMs - left.mtimeMs)) {
    total += size
    if (total > maxBytes || Date.now() - mtimeMs > ttlMs) await backend.removeFile?.(path, ctx)
  }
}
