// The dev server, and so SSR and Vitest too.
//
// The compiler watches for itself, because Vite's watcher misses files outside the root, packages, and quick saves.
// Vite's events are passed on as well, so that it never reloads before the schemas are current.

import { resolve, sep } from "node:path"
import type { DevEnvironment, Logger, ViteDevServer, WebSocketServer } from "vite"
import { type OpenCompiler, openCompiler } from "../../client/compiler.js"
import type { BuildResult } from "../../client/index.js"
import { toRollupLog } from "../rollup/errors.js"
import { errorsOf, isSame, newAmong, warningsOf } from "../shared/diagnostics.js"
import { toId } from "../shared/ids.js"
import { compilerOptions, type PluginOptions } from "../shared/options.js"
import { RouteModules } from "../shared/route-modules.js"
import { Reloader } from "./reloader.js"
import { ScanCopies } from "./scan.js"

export class DevHost {
  readonly compiler: OpenCompiler
  readonly modules: RouteModules
  readonly scanCopies: ScanCopies
  readonly reloaders = new Map<object, Reloader>()
  readonly #firstBuild: Promise<BuildResult>
  /** Vite makes it only after the first build has begun. */
  #logger: Logger | undefined
  #sockets: WebSocketServer | undefined
  #last: BuildResult | undefined
  #rerunTests: ((id: string) => void) | undefined
  #unapplied = new Set<string>()
  #applied: Promise<void> = Promise.resolve()
  #isClosed = false

  /** Begins the first build. */
  constructor(options: PluginOptions, root: string) {
    this.compiler = openCompiler({
      ...compilerOptions(root, options),
      onBuild: (build) => this.#onBuild(build),
      onCrash: (message) => this.#logger?.warn(message, { timestamp: true }),
    })
    this.modules = new RouteModules(this.compiler, root)
    this.scanCopies = new ScanCopies(this.modules)
    this.#firstBuild = this.compiler.build()
    // `ready` passes a failure on.
    this.#firstBuild.catch(() => {})
  }

  /** Waits for the first build, and reports it. */
  async ready(logger: Logger): Promise<void> {
    const build = await this.#firstBuild
    this.#logger = logger
    this.#onBuild(build)
  }

  /** Keeps no hold on the server itself, whose parts a restart replaces. */
  attach({ config, environments, ws }: ViteDevServer): void {
    const { watch } = config.server
    if (watch !== null) this.compiler.watch(watch?.usePolling ? "poll" : true)
    for (const each of Object.values<DevEnvironment>(environments)) this.reloaders.set(each, new Reloader(each))
    this.#sockets = ws
    ws.on("connection", (socket: { send(data: string): void }) => {
      const errors = errorsOf(this.#last)
      if (errors.length > 0) socket.send(JSON.stringify({ type: "error", err: toRollupLog(errors) }))
    })
  }

  /** A Vitest project's server has no watcher, even when Vitest is watching. */
  watchForTests(rerun: (id: string) => void): void {
    this.#rerunTests = rerun
    this.compiler.watch(true)
  }

  /** Resolves once a build has seen `file`. The files of a storm share builds. */
  catchUp(file: string): Promise<void> {
    const outputDir = this.#last?.app?.outputDir
    if (outputDir && resolve(file).startsWith(outputDir + sep)) return Promise.resolve()
    if (this.#unapplied.size === 0) this.#applied = this.#applied.then(() => this.#apply())
    this.#unapplied.add(file)
    return this.#applied
  }

  async close(): Promise<void> {
    this.#isClosed = true
    for (const reloader of this.reloaders.values()) reloader.close()
    await this.compiler.dispose()
    this.scanCopies.remove()
  }

  async #apply(): Promise<void> {
    const files = [...this.#unapplied]
    this.#unapplied.clear()
    try {
      await this.compiler.apply(files)
    } catch (error) {
      // Vite doesn't catch what `watchChange` throws.
      if (!this.#isClosed) this.#logger?.error((error as Error).message, { timestamp: true })
    }
  }

  #onBuild(build: BuildResult): void {
    if (!this.#logger) return
    const previous = this.#last
    this.#last = build
    if (!previous && !build.app) {
      this.#logger.info(`toolc: no app at ${this.compiler.cwd}, so each import must be in one`)
    }
    for (const { rendered } of newAmong(warningsOf(build), warningsOf(previous))) this.#logger.warn(`${rendered}\n`)
    this.#showErrors(build, previous)
    const ids = build.invalidated.map(toId)
    const files = build.changed.map((file) => file.replaceAll(sep, "/"))
    for (const reloader of this.reloaders.values()) reloader.invalidate(ids, files)
    for (const id of ids) this.#rerunTests?.(id)
  }

  #showErrors(build: BuildResult, previous: BuildResult | undefined): void {
    const errors = errorsOf(build)
    if (isSame(errors, errorsOf(previous))) return
    for (const { rendered } of errors) this.#logger?.error(`${rendered}\n`)
    if (errors.length === 0) this.#logger?.info("toolc: no errors", { timestamp: true })
    // With no page open, Vite would keep the error for the next one, even after the fix.
    if (!this.#sockets?.clients.size) return
    // Any update clears the overlay.
    this.#sockets.send(
      errors.length > 0 ? { type: "error", err: toRollupLog(errors) } : { type: "update", updates: [] },
    )
  }
}
