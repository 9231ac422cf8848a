// The compiler as a long-lived child process, so that no fault in it can end the host.

import { realpathSync } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import { Connection, Crash } from "./connection.js"
import type { Hosted, HostRequest } from "./hosted.js"
import type { App, BuildResult, Compiler, CompilerOptions, Inputs, LoadResult } from "./types.js"

/**
 * The longest pause before a watcher that keeps dying is restarted. One that has run this long is restarted at once.
 */
const LONGEST_PAUSE_MS = 30_000

/** Its paths are relative to the working directory. */
type WireBuild = Omit<BuildResult, "app"> & { readonly apps: readonly App[] }

export interface OpenCompiler extends Compiler {
  /** As a real path. */
  readonly cwd: string
  /** The root of the app around each folder. */
  findApps(folders: readonly string[]): Promise<(string | null)[]>
  /** The `watch` option, for a host that learns only after the first build whether it wants it. */
  watch(mode: true | "poll"): void
  host(request: HostRequest): Promise<Hosted>
}

export interface OpenOptions extends CompilerOptions {
  /** `false` lets Node exit while the compiler watches, for a host that never says when it ends. */
  readonly keepsAlive?: boolean
}

export function openCompiler(options: OpenOptions = {}): OpenCompiler {
  let { watch } = options
  const { onBuild, onCrash = (message) => console.warn(message) } = options
  const cwd = realPath(resolve(options.cwd ?? "."))
  const disposed = new Error("This toolc compiler was disposed")
  let connection: Connection | undefined
  let isDisposed = false
  const loaded = new Set<string>()
  /**
   * Modules that a dead process served. The next build reports them as invalidated, since its process has not seen
   * them.
   */
  const orphaned = new Set<string>()
  let standing: Pick<BuildResult, "app" | "diagnostics"> = { diagnostics: [] }
  let startedAt = 0
  let pause = 0
  let restart: NodeJS.Timeout | undefined

  function connect(): Connection {
    if (isDisposed) throw disposed
    if (connection) return connection
    startedAt = Date.now()
    connection = new Connection([`--cwd=${cwd}`, ...flags(options)], {
      onEvent: (build) => readBuild(build as WireBuild),
      onEnd,
      keepsAlive: options.keepsAlive ?? true,
    })
    if (watch) connection.watch(watch === "poll")
    return connection
  }

  function onEnd(reason: Error): void {
    connection = undefined
    for (const specifier of loaded) orphaned.add(specifier)
    if (!(reason instanceof Crash)) return
    onCrash(`${reason.message}. Restarting it.`)
    if (!watch) return
    pause = Date.now() - startedAt > LONGEST_PAUSE_MS ? 0 : Math.min(pause * 2 + 50, LONGEST_PAUSE_MS)
    clearTimeout(restart)
    restart = setTimeout(() => resumeWatching().catch(reportFailure), pause)
  }

  async function resumeWatching(): Promise<void> {
    await connect().request({ method: "build" }, readBuild)
  }

  function reportFailure(error: Error): void {
    if (error !== disposed && !(error instanceof Crash)) onCrash(error.message)
  }

  async function request<Wire, T>(message: object, read: (result: Wire) => T): Promise<T> {
    try {
      return await connect().request(message, read)
    } catch (error) {
      if (!(error instanceof Crash)) throw error
      return connect().request(message, read)
    }
  }

  function readBuild({ apps, diagnostics, changed, written, removed, invalidated }: WireBuild): BuildResult {
    // The app around `cwd` comes first, and then those that imports have led to.
    const app = diagnostics.some(({ code }) => code === "no-app") ? undefined : apps[0]
    const absolute = (paths: readonly string[]) => paths.map((path) => resolve(cwd, path))
    standing = { ...(app && { app: { root: app.root, flavour: app.flavour, outputDir: app.outputDir } }), diagnostics }
    const result = {
      ...standing,
      changed: absolute(changed),
      written: absolute(written),
      removed: absolute(removed),
      invalidated: [...new Set([...invalidated, ...orphaned])],
    }
    orphaned.clear()
    onBuild?.(result)
    return result
  }

  return {
    cwd,
    findApps: (folders) =>
      request({ method: "findApps", folders: folders.map(realPath) }, (roots: (string | null)[]) => roots),
    build: () => request({ method: "build" }, readBuild),
    apply(paths) {
      // The compiler knows a file by the name that it was imported under, or by its real one.
      const names = paths.map((path) => resolve(cwd, path)).flatMap((path) => [path, realPath(path)])
      return request({ method: "apply", paths: [...new Set(names)] }, (build: WireBuild | null) =>
        build ? readBuild(build) : { ...standing, changed: [], written: [], removed: [], invalidated: [] },
      )
    },
    load: (specifier) =>
      request({ method: "load", specifier }, (result: LoadResult) => {
        loaded.add(specifier)
        return result
      }),
    inputs: () => request({ method: "inputs" }, (inputs: Inputs) => inputs),
    host: (wanted) => request({ method: "host", ...wanted }, (hosted: Hosted) => hosted),
    watch(mode) {
      watch = mode
      if (connection) connection.watch(mode === "poll")
      else resumeWatching().catch(reportFailure)
    },
    async dispose() {
      isDisposed = true
      clearTimeout(restart)
      await connection?.close(disposed)
    },
  }
}

function flags({ write, checker, cache }: CompilerOptions): string[] {
  const all = { "--no-write": write, "--no-checker": checker, "--no-cache": cache }
  return Object.entries(all).flatMap(([flag, option]) => (option === false ? [flag] : []))
}

/** Resolves the links in as much of `path` as exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path)
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path))
  }
}
