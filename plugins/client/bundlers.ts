// What all the plugins share.

import { randomUUID } from "node:crypto"
import { rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { isAbsolute, join, relative, resolve, sep } from "node:path"
import type { BuildResult, CompilerOptions, Diagnostic } from "./types.js"

export interface PluginOptions extends Pick<CompilerOptions, "write" | "checker" | "cache"> {
  /** The app at or above this folder stands in for the one at the bundler's root, from which the path is taken. */
  readonly cwd?: string
}

/** esbuild reads this as a Go expression, so it has no flags and no lookaround. */
export const SPECIFIER = /^(b4|dawn):(routes$|route\/)/

export function compilerOptions(root: string, { cwd = ".", write, checker, cache }: PluginOptions): CompilerOptions {
  return { cwd: resolve(root, cwd), write, checker, cache }
}

/** A monorepo's root need not be an app, so that it is none is left out. */
export function errorsOf(build: BuildResult | undefined): Diagnostic[] {
  return build?.diagnostics.filter(({ severity, code }) => severity === "error" && code !== "no-app") ?? []
}

export function warningsOf(build: BuildResult | undefined): Diagnostic[] {
  return build?.diagnostics.filter(({ severity }) => severity === "warning") ?? []
}

/** Those of `diagnostics` that `earlier` does not have. */
export function newAmong(diagnostics: readonly Diagnostic[], earlier: readonly Diagnostic[]): Diagnostic[] {
  const known = new Set(earlier.map(({ rendered }) => rendered))
  return diagnostics.filter(({ rendered }) => !known.has(rendered))
}

export function isSame(left: readonly Diagnostic[], right: readonly Diagnostic[]): boolean {
  return left.length === right.length && left.every(({ rendered }, index) => rendered === right[index]?.rendered)
}

/** The compiler's own advice, where it finds no app, is about flags. */
export function withPluginHelp(diagnostic: Diagnostic): Diagnostic {
  if (diagnostic.code !== "no-app") return diagnostic
  const help = "set the plugin's `cwd` option to the app's folder, or run `toolc init` to start an app"
  return { ...diagnostic, help, rendered: `error[no-app]: ${diagnostic.message}\n  = help: ${help}` }
}

/** How a module in `folder` imports `path`. */
export function relativeImport(folder: string, path: string): string {
  const found = relative(folder, path).replaceAll(sep, "/")
  return isAbsolute(found) || found.startsWith("../") ? found : `./${found}`
}

/** A route module that is the same in every checkout, for a bundler that keeps its text. Each import has a line. */
export function withRelativeImports(code: string, folder: string): string {
  return code.replace(/^(import [^"\n]*)(".*")$/gm, (line, clause: string, literal: string) => {
    const path: string = JSON.parse(literal)
    return isAbsolute(path) ? clause + JSON.stringify(relativeImport(folder, path)) : line
  })
}

/** Stands in for a module that has errors. It has the same exports, so that no importer adds an error of its own. */
export function failingModule(diagnostics: readonly Diagnostic[]): string {
  const message = diagnostics.map(({ rendered }) => rendered).join("\n\n")
  return `function fail() {\n  throw new Error(${JSON.stringify(message)})\n}\nexport const routes = fail()\nexport default routes\n`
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
