// What the two plugins share.

import { randomUUID } from "node:crypto"
import { rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import type { BuildResult, CompilerOptions, Diagnostic } from "./types.js"

export interface PluginOptions extends Pick<CompilerOptions, "write" | "checker" | "cache"> {
  /** The app is the one at or above this folder. It is relative to the bundler's root, which is the default. */
  readonly cwd?: string
}

/** esbuild reads this as a Go expression, so it has no flags and no lookaround. */
export const SPECIFIER = /^(b4|dawn):(routes$|route\/)/

export function compilerOptions(root: string, { cwd = ".", write, checker, cache }: PluginOptions): CompilerOptions {
  return { cwd: resolve(root, cwd), write, checker, cache }
}

export function errorsOf({ app, diagnostics }: BuildResult): Diagnostic[] {
  const errors = diagnostics.filter(({ severity }) => severity === "error")
  if (app) return errors
  // The compiler's own advice is about flags.
  const help = "set the plugin's `cwd` option to the app's folder, or run `toolc init` to start an app"
  return errors.map((error) => ({
    ...error,
    help,
    rendered: `error[${error.code}]: ${error.message}\n  = help: ${help}`,
  }))
}

export function warningsOf({ diagnostics }: BuildResult): Diagnostic[] {
  return diagnostics.filter(({ severity }) => severity === "warning")
}

/** Bundlers have no call that starts a rebuild, so they are given a file to watch. It exists from the first `pull`. */
export class Trigger {
  readonly path = join(tmpdir(), `toolc-${randomUUID()}`)

  pull(): void {
    writeFileSync(this.path, randomUUID())
  }

  remove(): void {
    rmSync(this.path, { force: true })
  }
}
