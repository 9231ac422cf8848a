// Vite's scan for dependencies follows only real files. So during the scan, a route module resolves to a copy on disk.

import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, sep } from "node:path"
import { withRelativeImports } from "../shared/module-text.js"
import type { RouteModules } from "../shared/route-modules.js"

export class ScanCopies {
  /** The modules' names, by the paths of their copies. */
  readonly #names = new Map<string, string>()
  #folder: string | undefined

  constructor(private readonly modules: RouteModules) {}

  async resolve(specifier: string, importer: string | undefined): Promise<string> {
    const name = await this.modules.resolve(specifier, this.#names.get(importer ?? "") ?? importer)
    // A route with errors is reported when a page asks for it.
    const { code = "" } = await this.modules.load(name)
    const [known] = [...this.#names].find(([, copied]) => copied === name) ?? []
    if (known) return known

    // The scan takes a specifier to mean the same throughout a folder, and follows no import by absolute path.
    this.#folder ??= realpathSync(mkdtempSync(join(tmpdir(), "toolc-scan-")))
    const folder = mkdtempSync(this.#folder + sep)
    const path = join(folder, "module.js").replaceAll(sep, "/")
    writeFileSync(path, withRelativeImports(code, folder))
    this.#names.set(path, name)
    return path
  }

  remove(): void {
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true })
  }
}
