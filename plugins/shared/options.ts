import { resolve } from "node:path"
import type { CompilerOptions } from "../../client/types.js"

export interface PluginOptions extends Pick<CompilerOptions, "write" | "checker" | "cache"> {
  /** The app at or above this folder stands in for the one at the bundler's root, from which the path is taken. */
  readonly cwd?: string
}

export function compilerOptions(root: string, { cwd = ".", write, checker, cache }: PluginOptions): CompilerOptions {
  return { cwd: resolve(root, cwd), write, checker, cache }
}
