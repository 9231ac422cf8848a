// Replacing a file that several processes write. The packages that do this are CommonJS, which an ES bundle can't load,
// or take over the process's signals.

import { randomUUID } from "node:crypto"
import { mkdir, readdir, realpath, rename, rm, rmdir, stat, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { ignoreMissing, isRecord } from "../values.js"

/** A lock is held for one small write, so one that is this old has lost its owner. */
const STALE_MS = 10_000
const WAIT_MS = 30_000

/**
 * The lock is a folder beside the file, which holds one file that is named after its holder. It is put in place whole,
 * and broken by that name, so two waiters that both saw it stale can't remove the lock that one of them has since taken.
 */
export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  const [lock, holder] = [`${path}.lock`, randomUUID()]
  const deadline = Date.now() + WAIT_MS
  while (!((await isFree(lock)) && (await tryToTake(lock, holder)))) {
    if (Date.now() > deadline) throw new Error("Another process keeps the permissions file locked.")
    await setTimeout(5 + Math.random() * 20)
  }
  try {
    return await work()
  } finally {
    await release(lock, holder)
  }
}

async function isFree(lock: string): Promise<boolean> {
  const holders = await readdir(lock).catch(ignoreMissing)
  if (!holders) return true
  const [holder = ""] = holders
  const held = await stat(join(lock, holder)).catch(ignoreMissing)
  if (held && Date.now() - held.mtimeMs > STALE_MS) await release(lock, holder)
  return false
}

async function tryToTake(lock: string, holder: string): Promise<boolean> {
  const draft = `${lock}.${holder}`
  await mkdir(draft)
  try {
    await writeFile(join(draft, holder), "")
    return await rename(draft, lock).then(() => true, ignoreTaken)
  } finally {
    await rm(draft, { recursive: true, force: true })
  }
}

async function release(lock: string, holder: string): Promise<void> {
  if (holder) await rm(join(lock, holder), { force: true })
  await rmdir(lock).catch(ignoreMissing).catch(ignoreTaken)
}

/** A folder that has a file in it can be neither replaced nor removed. Windows says so with `EPERM`. */
function ignoreTaken(error: unknown): false {
  if (isRecord(error) && ["ENOTEMPTY", "EEXIST", "EPERM"].includes(String(error.code))) return false
  throw error
}

/** A reader sees the old text or the new. A link stays a link, and the file keeps its mode. */
export async function replaceFile(path: string, text: string): Promise<void> {
  const target = (await realpath(path).catch(ignoreMissing)) ?? path
  const mode = (await stat(target).catch(ignoreMissing))?.mode
  const draft = `${target}.${randomUUID()}`
  try {
    await writeFile(draft, text, { mode, flush: true })
    await rename(draft, target)
  } finally {
    await rm(draft, { force: true })
  }
}
