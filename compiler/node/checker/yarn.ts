// TypeScript knows nothing of Yarn's Plug'n'Play. So it is shown a `node_modules` in each folder, whose packages are links
// to where Yarn keeps them. Under `yarn run`, Node's own file functions can read Yarn's archives.

import { existsSync } from "node:fs"
import Module from "node:module"

interface PnpApi {
  resolveToUnqualified(request: string, issuer: string, options: { considerBuiltins: boolean }): string | null
}

const findPnpApi: ((path: string) => PnpApi | null) | undefined = Reflect.get(Module, "findPnpApi")

export const usesPlugAndPlay = findPnpApi !== undefined

/** Whether `path` is one of the folders that only seem to exist. */
export function isSeemingFolder(path: string): boolean {
  return usesPlugAndPlay && /\/node_modules(\/@[^/]+)?$/.test(path)
}

/** Where `path` leads. */
export function throughYarn(path: string): string {
  if (!usesPlugAndPlay) return path
  const [, issuer, name, rest] = /^(.*\/)node_modules\/((?:@[^/]+\/)?[^/@][^/]*)(.*)$/.exec(path) ?? []
  if (!issuer || !name || existsSync(`${issuer}node_modules/${name}`)) return path
  try {
    const folder = findPnpApi?.(issuer)?.resolveToUnqualified(name, issuer, { considerBuiltins: false })
    return folder ? folder.replaceAll("\\", "/").replace(/\/$/, "") + rest : path
  } catch {
    // The package is no dependency of the issuer.
    return path
  }
}
