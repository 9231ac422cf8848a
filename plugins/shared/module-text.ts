// All that the plugins know of the text that `compiler/core/src/render/emit.rs` writes.

import { isAbsolute, relative, sep } from "node:path"
import type { Diagnostic } from "../../client/types.js"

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

/** The pathnames in the text of `b4:routes`. Each loader has a line. */
export function pathnamesIn(code: string): string[] {
  return Array.from(code.matchAll(/^ {2}(".*?"): async /gm), ([, literal = ""]) => JSON.parse(literal))
}

/** Stands in for a module that has errors. It has the same exports, so that no importer adds an error of its own. */
export function failingModule(diagnostics: readonly Diagnostic[]): string {
  const message = diagnostics.map(({ rendered }) => rendered).join("\n\n")
  return `function fail() {\n  throw new Error(${JSON.stringify(message)})\n}\nexport const routes = fail()\nexport default routes\n`
}
