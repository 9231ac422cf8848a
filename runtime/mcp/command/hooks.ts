// Module hooks of the tools' process. They run before those of tsx, which strips the types.

import type { InitializeHook, LoadHook, ResolveHook } from "node:module"
import { fileURLToPath, pathToFileURL } from "node:url"
import type { MessagePort } from "node:worker_threads"
import type { ImportedFile } from "./messages.js"
import { stampOf } from "./stamp.js"

export interface HookData {
  readonly moduleUrl: string
  readonly code: string
  /** Is told of each of the app's own files. */
  readonly port: MessagePort
}

let data: HookData

export const initialize: InitializeHook<HookData> = (given) => {
  data = given
}

export const resolve: ResolveHook = async (specifier, context, next) => {
  if (specifier === data.moduleUrl) return { url: specifier, format: "module", shortCircuit: true }
  // The route module imports by path, and a path may hold `#`, `%` or a drive letter.
  const resolved = await next(context.parentURL === data.moduleUrl ? pathToFileURL(specifier).href : specifier, context)
  if (!resolved.url.startsWith("file:") || resolved.url.includes("/node_modules/")) return resolved
  // tsx marks the path of a file that it takes for CommonJS.
  const path = fileURLToPath(resolved.url).replace(/\?tsx-[^/]*$/, "")
  data.port.postMessage({ path, stamp: stampOf(path) } satisfies ImportedFile)
  // Tools are ES modules, even where package.json does not say so yet.
  const isMistaken = resolved.format === "commonjs" && /\.tsx?$/.test(path)
  return isMistaken ? { url: pathToFileURL(path).href, format: "module" } : resolved
}

export const load: LoadHook = (url, context, next) =>
  url === data.moduleUrl ? { format: "module", source: data.code, shortCircuit: true } : next(url, context)
