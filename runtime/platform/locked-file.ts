// Replacing a file that several processes write. The packages that do this are CommonJS, which an ES bundle can't load,
// or take over the process's signals.

import { randomUUID } from "node:crypto"
import { mkdir, realpath, rename, rm, stat, writeFile } from "node:fs/promises"
import { setTimeout } from "node:timers/promises"
import { ignoreMissing, isRecord } from "../values.js"

/** A lock is held for one small write, so one that is this old has lost its owner. */
const STALE_MS = 10_000
const WAIT_MS = 30_000

/** The lock is a folder beside the file, since making one is atomic on every file system. */
export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  const lock = `${path}.lock`
  const deadline = Date.now() + WAIT_MS
  while (!(await tryToTake(lock))) {
    if (Date.now() > deadline) throw new Error("Another process keeps the permissions file locked.")
    await setTimeout(5 + Math.random() * 20)
  }
  try {
    return await work()
  } finally {
    await rm(lock, { recursive: true, force: true })
  }
}

async function tryToTake(lock: string): Promise<boolean> {
  try {
    await mkdir(lock)
    return true
  } catch (error) {
    if (!isRecord(error) || error.code !== "EEXIST") throw error
  }
  const held = await stat(lock).catch(ignoreMissing)
  if (held && Date.now() - held.mtimeMs > STALE_MS) await rm(lock, { recursive: true, force: true })
  return false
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
