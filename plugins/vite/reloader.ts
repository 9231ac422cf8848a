// Turns changed route modules into one update for each save, although both Vite and the compiler hear of the save.

import type { DevEnvironment, EnvironmentModuleNode } from "vite"

/** How long to wait for Vite's own event, which its watcher drops for the second of two quick saves. */
const VITE_EVENT_WAIT_MS = 200

export class Reloader {
  readonly #environment: DevEnvironment
  readonly #pending = new Set<EnvironmentModuleNode>()
  #timer: NodeJS.Timeout | undefined

  constructor(environment: DevEnvironment) {
    this.#environment = environment
  }

  /** The next import of `ids` is fresh at once, and so is the code in `files`. Running programs are told soon. */
  invalidate(ids: readonly string[], files: readonly string[]): void {
    const { moduleGraph, config } = this.#environment
    const routes = ids.flatMap((id) => moduleGraph.getModuleById(id) ?? [])
    if (routes.length === 0) return
    const sources = files.flatMap((file) => [...(moduleGraph.getModulesByFile(file) ?? [])])
    const seen = new Set<EnvironmentModuleNode>()
    for (const module of [...routes, ...sources]) moduleGraph.invalidateModule(module, seen)
    if (config.server.hmr === false) return
    for (const module of [...routes, ...sources]) this.#pending.add(module)
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => this.#flush(), sources.length > 0 ? VITE_EVENT_WAIT_MS : 0)
  }

  /** Adds what is pending to an update that Vite is about to send for `modules`. */
  join(modules: EnvironmentModuleNode[]): EnvironmentModuleNode[] | undefined {
    if (modules.length === 0 || this.#pending.size === 0) return undefined
    const all = new Set([...modules, ...this.#take()])
    // Vite stops at a module that failed to load, and would send nothing.
    if (![...all].some(hasNeverLoaded)) return [...all]
    this.#reloadAll()
    return []
  }

  close(): void {
    this.#take()
  }

  #take(): EnvironmentModuleNode[] {
    const modules = [...this.#pending]
    this.#pending.clear()
    clearTimeout(this.#timer)
    return modules
  }

  #flush(): void {
    const modules = this.#take()
    // A server's runner ignores the full reload that `reloadModule` would send for a module with no file.
    if (modules.some((module) => reachesEntry(module, new Set()))) this.#reloadAll()
    else for (const module of modules) this.#environment.reloadModule(module)
  }

  #reloadAll(): void {
    this.#environment.logger.info("reload: route modules changed", { timestamp: true })
    this.#environment.hot.send({ type: "full-reload", path: "*" })
  }
}

function hasNeverLoaded(module: EnvironmentModuleNode): boolean {
  return module.isSelfAccepting === undefined
}

/** Whether an update would pass every `import.meta.hot.accept` on some way up. */
function reachesEntry(module: EnvironmentModuleNode, seen: Set<EnvironmentModuleNode>): boolean {
  if (module.isSelfAccepting || seen.has(module)) return false
  seen.add(module)
  if (hasNeverLoaded(module) || module.importers.size === 0) return true
  return [...module.importers].some((importer) => !importer.acceptedHmrDeps.has(module) && reachesEntry(importer, seen))
}
