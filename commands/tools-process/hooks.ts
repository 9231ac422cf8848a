// Module hooks of the tools' process. They run before those of tsx, which strips the types.

import { lstatSync, readFileSync } from "node:fs"
import type { InitializeHook, LoadHook, ResolveHook } from "node:module"
import { fileURLToPath, pathToFileURL } from "node:url"
import { type MessagePort, receiveMessageOnPort } from "node:worker_threads"
import type { Bundling } from "../bundling.js"
import { stampOf } from "./imported-files.js"
import { holdLifeline } from "./lifeline.js"
import type { ImportedFile } from "./messages.js"

/** A route module, which is on no disk, or the config's loaders. Each comes before the import that needs it. */
export type ToHooks = { readonly url: string; readonly code: string } | { readonly loaders: Bundling["loaders"] }

export interface HookData {
  /** Brings `ToHooks`, and is told of each of the app's own files. */
  readonly port: MessagePort
}

let data: HookData
let loaders: Bundling["loaders"] = {}
const modules = new Map<string, string>()
/** The URLs of the folders in packages whose `.js` files are known to be ES modules. */
const plainFolders = new Set<string>()

export const initialize: InitializeHook<HookData> = (given) => {
  data = given
  holdLifeline()
}

export const resolve: ResolveHook = async (specifier, context, next) => {
  for (let got = receiveMessageOnPort(data.port); got; got = receiveMessageOnPort(data.port)) {
    const brought: ToHooks = got.message
    if ("loaders" in brought) loaders = brought.loaders
    else modules.set(brought.url, brought.code)
  }
  if (modules.has(specifier)) return { url: specifier, format: "module", shortCircuit: true }
  const sibling = plainSibling(specifier, context.parentURL)
  if (sibling) return { url: sibling, format: "module", shortCircuit: true }
  // The route module imports by path, and a path may hold `#`, `%` or a drive letter.
  const resolved = await next(modules.has(context.parentURL ?? "") ? pathToFileURL(specifier).href : specifier, context)
  if (!resolved.url.startsWith("file:") || resolved.url.includes("/node_modules/")) return resolved
  // tsx marks the path of a file that it takes for CommonJS.
  const path = fileURLToPath(resolved.url).replace(/\?tsx-[^/]*$/, "")
  data.port.postMessage({ path, stamp: stampOf(path) } satisfies ImportedFile)
  return resolved
}

export const load: LoadHook = async (url, context, next) => {
  const source = modules.get(url) ?? (await withLoader(url)) ?? plainModule(url, context.format)
  return source === undefined ? next(url, context) : { format: "module", source, shortCircuit: true }
}

/** A package's JavaScript needs nothing of tsx, which would scan each of its files. */
function plainModule(url: string, format: string | null | undefined): string | undefined {
  const isPlain = format === "module" && /^file:.*\/node_modules\/.*\.m?js$/.test(url)
  // Only Yarn's own hooks can read its archives.
  if (!isPlain || process.versions.pnp) return undefined
  if (url.endsWith(".js")) plainFolders.add(new URL(".", url).href)
  return readFileSync(fileURLToPath(url), "utf8")
}

/** Most imports lead from one such module to another, and need none of the other hooks' searching. */
function plainSibling(specifier: string, parentUrl = ""): string | undefined {
  if (!/^\.\.?\/[\w./-]+\.js$/.test(specifier) || !/^file:.*\.js$/.test(parentUrl)) return undefined
  const url = new URL(specifier, parentUrl)
  const arePlain = [parentUrl, url].every((each) => plainFolders.has(new URL(".", each).href))
  return arePlain && lstatSync(url, { throwIfNoEntry: false })?.isFile() ? url.href : undefined
}

/** The module that a bundle would have for a file whose ending the config names. The longest ending counts. */
async function withLoader(url: string): Promise<string | undefined> {
  const named = Object.entries(loaders).filter(([ending]) => new URL(url).pathname.endsWith(ending))
  const [, loader] = named.toSorted(([one], [other]) => other.length - one.length)[0] ?? []
  if (!loader || !url.startsWith("file:")) return undefined
  if (loader === "empty") return "export default {}"
  const sourcefile = fileURLToPath(url)
  const { transform } = await import("esbuild")
  const target = `node${process.versions.node}`
  return (await transform(readFileSync(sourcefile), { loader, sourcefile, format: "esm", platform: "node", target }))
    .code
}
