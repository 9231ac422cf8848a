// Finds and loads TypeScript, which is not part of the bundle.

import { readFileSync } from "node:fs"
import { createRequire } from "node:module"
import type * as Ast from "typescript/ast"
import type * as Fs from "typescript/fs"
import type * as Sync from "typescript/sync"
import { loadModules } from "./modules.js"

export let ts: typeof Sync
export let ast: typeof Ast
export let serverFS: typeof Fs.serverFS
export let createFileSystemLayer: typeof Fs.createFileSystemLayer
/** The package.json of the TypeScript in use, which stands for its version and its libraries. */
export let manifest = ""

/** A computation that asks the checker questions, and that runs in step with others so that they share round trips. */
export type Task<T> = Sync.APIRequestGenerator<T>

/** Loads the first TypeScript 7.1 or later that one of `importers` finds. Returns why, if there is none. */
export async function loadTypeScript(importers: string[]): Promise<string | undefined> {
  if (manifest) return undefined
  let reason = "TypeScript is not installed"
  for (const importer of importers) {
    const { resolve } = createRequire(importer)
    let found: string
    try {
      found = resolve("typescript/package.json")
    } catch {
      continue
    }
    const { version } = JSON.parse(readFileSync(found, "utf8")) as { version: string }
    const [major = 0, minor = 0] = version.split(".").map(Number)
    if (major < 7 || (major === 7 && minor < 1)) {
      reason = `the installed TypeScript is ${version}`
      continue
    }
    const entries = ["sync", "ast", "fs"].map((name) => resolve(`typescript/${name}`))
    const namespaces = await loadModules(found, version, entries)
    ;[ts, ast, { serverFS, createFileSystemLayer }] = namespaces as [typeof Sync, typeof Ast, typeof Fs]
    manifest = found
    return undefined
  }
  return reason
}

const BATCH_SIZE = 2000

/** Runs `task` on each item, a batch at a time. */
export function batch<Item, T>(api: Sync.API, items: readonly Item[], task: (item: Item) => Task<T>): T[] {
  const results: T[] = []
  for (let start = 0; start < items.length; start += BATCH_SIZE) {
    results.push(...(api.batch(...items.slice(start, start + BATCH_SIZE).map(task)) as T[]))
  }
  return results
}

/** Whether TypeScript gave up on `type`. It then acts as `any`. `Type.isErrorType` misses undeclared names. */
export function isError(type: Sync.Type): boolean {
  return (type.flags & ts.TypeFlags.Any) !== 0 && type.isIntrinsicType() && type.intrinsicName !== "any"
}

/** Whether `path` is one of TypeScript's own lib.*.d.ts. */
export function isBuiltIn(path: string): boolean {
  return /typescript[^/]*\/lib\/lib(\.[\w.]+)?\.d\.ts$/.test(path)
}

export function isInPackage(path: string): boolean {
  return path.includes("/node_modules/") || isBuiltIn(path)
}
