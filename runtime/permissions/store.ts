// The default permission store: `.b4/permissions.json`.
//
// A save reads, edits and replaces the file under a lock, so saves from several
// processes all survive, and so does anything in it that toolc does not know.

import { appendFile, mkdir, readFile } from "node:fs/promises"
import { dirname, join } from "node:path"
import type { PermissionRules, PermissionStore } from "../authoring/config.js"
import type { Flavour } from "../flavour.js"
import { ignoreMissing, isRecord, isStringArray, messageOf, own } from "../values.js"

interface PermissionsFile {
  readonly version: 1
  readonly allow?: PermissionRules
  readonly deny?: PermissionRules
}

const LOCK_RETRIES = { retries: 300, minTimeout: 5, maxTimeout: 100, randomize: true }

export function fileStore(appRoot: string, flavour: Flavour): PermissionStore {
  const name = `.${flavour}/permissions.json`
  const path = join(appRoot, name)

  async function load(): Promise<PermissionsFile> {
    try {
      const text = await readFile(path, "utf8").catch(ignoreMissing)
      return text === undefined ? { version: 1, allow: {}, deny: {} } : parse(text)
    } catch (error) {
      throw new Error(`${name} cannot be used: ${messageOf(error)}. Fix or delete the file.`)
    }
  }

  async function addAllow(key: string, pattern: string): Promise<void> {
    // Loaded late: both hook the process's exit, and most runs never save.
    const { default: lockfile } = await import("proper-lockfile")
    const { default: writeFileAtomic } = await import("write-file-atomic")
    await mkdir(dirname(path), { recursive: true })
    const release = await lockfile.lock(path, { realpath: false, retries: LOCK_RETRIES })
    try {
      const file = await load()
      const patterns = own(file.allow, key) ?? []
      if (patterns.includes(pattern)) return
      const saved = { ...file, allow: { ...file.allow, [key]: [...patterns, pattern] } }
      await writeFileAtomic(path, `${JSON.stringify(saved, null, 2)}\n`)
      await ignoreInGit(appRoot, `.${flavour}`)
    } finally {
      await release()
    }
  }

  return { load, addAllow }
}

function parse(text: string): PermissionsFile {
  const file: unknown = JSON.parse(text.replace(/^\ufeff/, ""))
  if (!isRecord(file) || file.version !== 1) throw new Error('it must be an object with "version": 1')
  checkRules(file, "")
  return { ...file, version: 1 }
}

/** Throws on rules of the wrong shape: skipping a mistyped `deny` would let its calls through. */
export function checkRules(source: { readonly allow?: unknown; readonly deny?: unknown }, prefix: string): void {
  for (const side of ["allow", "deny"] as const) {
    const rules = source[side]
    if (rules === undefined) continue
    if (!isRecord(rules)) throw new Error(`${prefix}${side} must be an object such as { "tool": ["refund"] }`)
    for (const [key, patterns] of Object.entries(rules)) {
      if (!isStringArray(patterns)) throw new Error(`${prefix}${side}.${key} must be an array of strings`)
    }
  }
}

/** One person's Always must not reach everyone else through a commit. */
async function ignoreInGit(appRoot: string, folder: string): Promise<void> {
  const path = join(appRoot, ".gitignore")
  const text = (await readFile(path, "utf8").catch(ignoreMissing)) ?? ""
  if (text.split("\n").some((line) => line.trim().replace(/^\/|\/$/g, "") === folder)) return
  const newline = text.includes("\r\n") ? "\r\n" : "\n"
  await appendFile(path, `${text === "" || text.endsWith("\n") ? "" : newline}${folder}/${newline}`)
}
