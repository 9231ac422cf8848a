// The one adapter between the compiler and a bundler's builds. In watch mode the compiler does the watching: a bundler's
// watcher can't follow a missing file, nor a folder without all that lies below it.

import { type OpenCompiler, openCompiler } from "../../client/compiler.js"
import type { BuildResult, CompilerOptions, Diagnostic } from "../../client/types.js"
import { errorsOf, isSame, newAmong, warningsOf } from "./diagnostics.js"
import { compilerOptions, type PluginOptions } from "./options.js"
import { RouteModules } from "./route-modules.js"
import { Trigger } from "./trigger.js"

/** A bundler misses file changes for a while after its first build, so the trigger is pulled until it rebuilds. */
const REPEAT_MS = 250

export interface Bundler extends Pick<CompilerOptions, "watch" | "onCrash"> {
  readonly root: string
  /** Hears of each warning when it appears, which in watch mode may be between builds. */
  readonly onWarning?: (warning: Diagnostic) => void
}

export class BuildHost {
  readonly modules: RouteModules
  readonly #compiler: OpenCompiler
  readonly #trigger: Trigger | undefined
  #last: BuildResult | undefined
  #isStarting = false
  #repeat: NodeJS.Timeout | undefined

  constructor(
    options: PluginOptions,
    private readonly bundler: Bundler,
  ) {
    const { root, watch, onCrash } = bundler
    this.#trigger = watch ? new Trigger() : undefined
    this.#trigger?.pull()
    const onBuild = (build: BuildResult): void => this.#onBuild(build)
    this.#compiler = openCompiler({ ...compilerOptions(root, options), watch, onCrash, onBuild })
    this.modules = new RouteModules(this.#compiler, root)
  }

  /** The one file that the bundler has to watch. */
  get watchFile(): string | undefined {
    return this.#trigger?.path
  }

  /** Brings the artifacts up to date, and gives the errors of the apps that are known so far. */
  async start(): Promise<Diagnostic[]> {
    clearInterval(this.#repeat)
    this.#isStarting = true
    try {
      return errorsOf(await this.#compiler.build())
    } finally {
      this.#isStarting = false
    }
  }

  /** What stands once the bundler has met every import, and so every app. */
  finish(): { readonly errors: Diagnostic[]; readonly warnings: Diagnostic[] } {
    const errors = [...this.modules.missingApp(this.#last?.diagnostics), ...errorsOf(this.#last)]
    return { errors, warnings: warningsOf(this.#last) }
  }

  async close(): Promise<void> {
    clearInterval(this.#repeat)
    this.#trigger?.remove()
    await this.#compiler.dispose()
  }

  #onBuild(build: BuildResult): void {
    const previous = this.#last
    this.#last = build
    for (const warning of newAmong(warningsOf(build), warningsOf(previous))) this.bundler.onWarning?.(warning)
    const trigger = this.#trigger
    if (!trigger || this.#isStarting) return
    if (build.invalidated.length === 0 && isSame(errorsOf(build), errorsOf(previous))) return
    trigger.pull()
    clearInterval(this.#repeat)
    this.#repeat = setInterval(() => trigger.pull(), REPEAT_MS)
  }
}
