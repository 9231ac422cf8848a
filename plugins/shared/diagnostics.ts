// Which of a build's diagnostics a plugin shows.

import type { BuildResult, Diagnostic } from "../../client/types.js"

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
