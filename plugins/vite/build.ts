// `vite build`. With `--watch` the compiler does the watching: a bundler's watcher can't follow a missing file, nor a
// folder without all that lies below it.

import type { Logger } from "vite"
import { errorsOf, Trigger } from "../client/bundlers.js"
import { type BuildResult, type Compiler, type CompilerOptions, createCompiler } from "../client/index.js"
import { isSame, logNewWarnings, toThrowable } from "./errors.js"

/** The bundler is deaf for a while after its first build, so the trigger is pulled until it answers. */
const REPEAT_MS = 250

export class BuildHost {
  readonly compiler: Compiler
  readonly #logger: Logger
  readonly #trigger: Trigger | undefined
  #last: BuildResult | undefined
  #isStarting = false
  #repeat: NodeJS.Timeout | undefined

  constructor(options: CompilerOptions, logger: Logger, watch: boolean) {
    this.#logger = logger
    this.#trigger = watch ? new Trigger() : undefined
    this.#trigger?.pull()
    const onCrash = (message: string) => logger.warn(message)
    this.compiler = createCompiler({ ...options, watch, onCrash, onBuild: (build) => this.#onBuild(build) })
  }

  /** Throws if the app has errors. */
  async start(addWatchFile: (path: string) => void): Promise<void> {
    if (this.#trigger) addWatchFile(this.#trigger.path)
    clearInterval(this.#repeat)
    this.#isStarting = true
    const build = await this.compiler.build().finally(() => {
      this.#isStarting = false
    })
    const errors = errorsOf(build)
    for (const { rendered } of errors.slice(1)) this.#logger.error(`${rendered}\n`)
    if (errors.length > 0) throw toThrowable(errors)
  }

  async close(): Promise<void> {
    clearInterval(this.#repeat)
    this.#trigger?.remove()
    await this.compiler.dispose()
  }

  #onBuild(build: BuildResult): void {
    const previous = this.#last
    this.#last = build
    logNewWarnings(this.#logger, build, previous)
    const trigger = this.#trigger
    if (!trigger || this.#isStarting) return
    if (build.invalidated.length === 0 && isSame(errorsOf(build), previous ? errorsOf(previous) : [])) return
    trigger.pull()
    clearInterval(this.#repeat)
    this.#repeat = setInterval(() => trigger.pull(), REPEAT_MS)
  }
}
