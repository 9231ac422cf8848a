// The default permission store: `.b4/permissions.json`.
//
// A save reads, edits and replaces the file under a lock, so saves from several
// processes all survive, and so does anything in it that toolc does not know.

import { lstatSync, readFileSync, statSync } from "node:fs"
import { appendFile, mkdir, readFile } from "node:fs/promises"
import { dirname, join } from "node:path"
import type { PermissionRules, PermissionStore } from "../authoring/config.js"
import type { Flavour } from "../flavour.js"
import { replaceFile, withLock } from "../platform/locked-file.js"
import { ignoreMissing, isRecord, messageOf, own, warnOnce } from "../values.js"
import { checkShape, ruleFaults } from "./rules.js"

interface PermissionsFile {
  readonly version: 1
  readonly allow?: PermissionRules
  readonly deny?: PermissionRules
}

/** A file that changed this recently could change again and keep its time stamp. */
const CLOCK_TICK_MS = 2000

/** While there is no file, the store has the rules `deny`. The first save writes them too. */
export function fileStore(appRoot: string, flavour: Flavour, deny: PermissionRules = {}): PermissionStore {
  const name = `.${flavour}/permissions.json`
  const path = join(appRoot, name)

  let known: { readonly stamp: string; readonly file: PermissionsFile } | undefined

  // Every tool call loads the rules, and the synchronous API is ten times as quick as the asynchronous one.
  async function load(): Promise<PermissionsFile> {
    try {
      const entry = lstatSync(path, { throwIfNoEntry: false })
      if (!entry) return { version: 1, allow: {}, deny }
      // A link to nothing throws, since it may have led to deny rules.
      const found = entry.isSymbolicLink() ? statSync(path) : entry
      const stamp = `${found.ino} ${found.size} ${found.ctimeMs}`
      if (stamp === known?.stamp) return known.file
      const file = parse(readFileSync(path, "utf8"))
      for (const { message } of ruleFaults(file, ["version"])) warnOnce(`${name}: ${message}.`)
      known = Date.now() - found.ctimeMs > CLOCK_TICK_MS ? { stamp, file } : undefined
      return file
    } catch (error) {
      throw new Error(`${name} cannot be used: ${messageOf(error)}. Fix or delete the file.`)
    }
  }

  async function addAllow(key: string, pattern: string): Promise<void> {
    await mkdir(dirname(path), { recursive: true })
    await withLock(path, async () => {
      const file = await load()
      const patterns = own(file.allow, key) ?? []
      if (patterns.includes(pattern)) return
      const saved = { ...file, allow: { ...file.allow, [key]: [...patterns, pattern] } }
      await replaceFile(path, `${JSON.stringify(saved, null, 2)}\n`)
      await ignoreInGit(appRoot, `.${flavour}`)
    })
  }

  return { load, addAllow }
}

function parse(text: string): PermissionsFile {
  const file: unknown = JSON.parse(text.replace(/^\ufeff/, ""))
  if (!isRecord(file) || file.version !== 1) throw new Error('it must be an object with "version": 1')
  checkShape(file, "")
  return { ...file, version: 1 }
}

/** One person's Always must not reach everyone else through a commit. */
async function ignoreInGit(appRoot: string, folder: string): Promise<void> {
  const path = join(appRoot, ".gitignore")
  const text = (await readFile(path, "utf8").catch(ignoreMissing)) ?? ""
  if (text.split("\n").some((line) => line.trim().replace(/^\/|\/$/g, "") === folder)) return
  const newline = text.includes("\r\n") ? "\r\n" : "\n"
  await appendFile(path, `${text === "" || text.endsWith("\n") ? "" : newline}${folder}/${newline}`)
}
