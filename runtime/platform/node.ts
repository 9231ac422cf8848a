// `#platform` where Node's modules exist. All else that `toolc/runtime` loads runs anywhere.

import { resolve, sep } from "node:path"

export { fileStore } from "../permissions/store.js"
export { localFiles, withoutLocalPath } from "./local-files.js"

export const separator: string = sep

export function resolvePath(folder: string, path: string): string {
  return resolve(folder, path)
}

export function absoluteRoot(appRoot: string): string {
  return resolve(appRoot)
}

/** For a text that may go to a model. */
export function withoutRoot(text: string, appRoot: string): string {
  return text.replaceAll(appRoot + sep, "")
}
