// Keeps a folder that has a file for each route module of an app.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import type { Compiler } from "../../client/index.js"
import { replaceFile } from "../../runtime/platform/locked-file.js"
import { failingModule, pathnamesIn, withRelativeImports } from "../shared/module-text.js"

const LIST = "b4:routes"
const ENDING = "-module.mjs"

export class ModuleFiles {
  #specifiers = new Set<string>()
  #updating: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly compiler: Compiler,
    private readonly folder: string,
  ) {}

  /**
   * A file's name contains the pathname unchanged, so one alias with a wildcard also covers routes that are added
   * later.
   */
  pathOf(specifier: string): string {
    return join(this.folder, specifier.slice(specifier.indexOf(":") + 1) + ENDING)
  }

  /** Writes the modules that have changed or are new, and removes those of routes that are gone. */
  update(invalidated: readonly string[] = [LIST]): Promise<void> {
    const update = this.#updating.then(() => this.#update(invalidated))
    this.#updating = update.catch(() => {})
    return update
  }

  async #update(invalidated: readonly string[]): Promise<void> {
    const known = this.#specifiers
    if (invalidated.includes(LIST)) this.#specifiers = new Set([...(await this.#routes(known)), LIST])
    const due = [...this.#specifiers].filter((specifier) => invalidated.includes(specifier) || !known.has(specifier))
    for (const specifier of due) await this.#write(specifier)
    if (invalidated.includes(LIST)) this.#removeOthers()
  }

  /** If the routes can't be listed, keep the known ones, whose modules then throw the error. */
  async #routes(known: ReadonlySet<string>): Promise<string[]> {
    const { code } = await this.compiler.load(LIST)
    if (code === undefined) return [...known]
    return pathnamesIn(code).map((pathname) => `b4:route${pathname}`)
  }

  async #write(specifier: string): Promise<void> {
    const path = this.pathOf(specifier)
    const { code, diagnostics } = await this.compiler.load(specifier)
    const text = code === undefined ? failingModule(diagnostics) : withRelativeImports(code, dirname(path))
    // A build's workers each load the config, while others are reading these files.
    if (existsSync(path) && readFileSync(path, "utf8") === text) return
    mkdirSync(dirname(path), { recursive: true })
    await replaceFile(path, text)
  }

  #removeOthers(): void {
    const live = new Set([...this.#specifiers].map((specifier) => this.pathOf(specifier)))
    for (const name of readdirSync(this.folder, { recursive: true, encoding: "utf8" })) {
      const path = join(this.folder, name)
      if (name.endsWith(ENDING) && !live.has(path)) rmSync(path, { force: true })
    }
  }
}
