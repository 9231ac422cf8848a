// `toolc/vite`

import { resolve } from "node:path"
import type { Environment, Plugin, ResolvedConfig, ViteDevServer } from "vite"
import { realPath } from "../../client/compiler.js"
import { endBuild, loadModule, resolveModule, startBuild } from "../rollup/hooks.js"
import { BuildHost } from "../shared/build-host.js"
import { ID } from "../shared/ids.js"
import type { PluginOptions } from "../shared/options.js"
import { SPECIFIER } from "../shared/route-modules.js"
import { DevHost } from "./dev.js"
import { KEEP_ROUTE_IMPORTS, packagesImportingRoutes } from "./packages.js"
import { workerPlugin } from "./worker.js"

export type { PluginOptions }

/** How long a compiler waits for its server. A framework may resolve the config and never start one. */
const UNCLAIMED_MS = 30_000

/** The part of `configureVitest`'s argument that is used, so that Vitest need not be installed. */
interface VitestContext {
  readonly project: { readonly vite: ViteDevServer }
  readonly vitest: {
    readonly config: { readonly watch: boolean }
    readonly watcher: { onFileChange(id: string): void }
  }
}

/** Serves `b4:routes` and `b4:route/<pathname>`, and keeps the app's artifacts current. */
export default function toolc(options: PluginOptions = {}): Plugin {
  // By environment, since one plugin can serve several builds at once, or both servers of a restart.
  const hosts = new WeakMap<object, BuildHost | DevHost>()
  const unclaimed = new WeakMap<ResolvedConfig, DevHost>()
  /** By root, until their config is resolved. */
  const begun = new Map<string, DevHost>()
  const devHosts = new WeakMap<ResolvedConfig, DevHost>()
  /** Those of the builds that are under way, any of which can serve a worker. */
  const buildHosts = new Map<BuildHost, ResolvedConfig>()

  function begin(root: string): void {
    const host = new DevHost(options, root)
    begun.set(root, host)
    setTimeout(() => begun.get(root) === host && begun.delete(root) && host.close(), UNCLAIMED_MS).unref()
  }

  async function startDevHost(config: ResolvedConfig): Promise<DevHost> {
    const root = realPath(resolve(config.root))
    const host = begun.get(root) ?? new DevHost(options, root)
    begun.delete(root)
    await host.ready(config.logger)
    devHosts.set(config, host)
    return host
  }

  /** `runnerImport` and the dependency scan each have an environment that belongs to no server. */
  function hostOf(environment: Environment): BuildHost | DevHost | undefined {
    const config = environment.getTopLevelConfig()
    const waiting = unclaimed.get(config)
    if (waiting && environment.mode === "dev" && !hosts.has(environment)) {
      unclaimed.delete(config)
      hosts.set(environment, waiting)
    }
    return hosts.get(environment) ?? devHosts.get(config)
  }

  function devHost(environment: object): DevHost | undefined {
    const host = hosts.get(environment)
    return host instanceof DevHost ? host : undefined
  }

  async function close(environment: object): Promise<void> {
    const host = hosts.get(environment)
    hosts.delete(environment)
    if (host instanceof BuildHost) buildHosts.delete(host)
    await host?.close()
  }

  const plugin: Plugin & { configureVitest(context: VitestContext): void } = {
    name: "toolc",
    enforce: "pre",
    // Without this, `runnerImport` never calls `buildEnd`, and its compiler would stay.
    perEnvironmentStartEndDuringDev: true,
    apply: (_, { isPreview }) => !isPreview,

    config: {
      // Another plugin may set the root.
      order: "post",
      handler(config, { command }) {
        const root = realPath(resolve(config.root ?? "."))
        if (command === "serve" && !begun.has(root)) begin(root)
        const hostOfBuild = (main: ResolvedConfig): BuildHost | undefined =>
          [...buildHosts].find(([, its]) => its === main)?.[0]
        return {
          resolve: { noExternal: packagesImportingRoutes(root) },
          worker: { plugins: () => [workerPlugin(hostOfBuild)] },
        }
      },
    },

    configEnvironment() {
      // Vite 6 gives the hook no context.
      return this?.meta?.rolldownVersion
        ? null
        : { optimizeDeps: { esbuildOptions: { plugins: [KEEP_ROUTE_IMPORTS] } } }
    },

    // The server waits here for the first build, which would otherwise share the machine with Vite's watcher as it
    // walks the whole tree.
    async configResolved(config) {
      if (config.command !== "serve") return
      const host = await startDevHost(config)
      unclaimed.set(config, host)
      setTimeout(() => unclaimed.delete(config) && host.close(), UNCLAIMED_MS).unref()
    },

    async configureServer(server) {
      const host = unclaimed.get(server.config) ?? (await startDevHost(server.config))
      unclaimed.delete(server.config)
      host.attach(server)
      for (const environment of host.reloaders.keys()) hosts.set(environment, host)
    },

    configureVitest({ project, vitest }) {
      if (!vitest.config.watch) return
      devHost(project.vite.environments.client)?.watchForTests((id) => vitest.watcher.onFileChange(id))
    },

    async buildStart() {
      const { mode, config, logger } = this.environment
      if (mode !== "build") return
      let host = hosts.get(this.environment)
      if (!(host instanceof BuildHost)) {
        host = new BuildHost(options, {
          root: config.root,
          watch: this.meta.watchMode,
          onCrash: (message) => logger.warn(message),
          onWarning: ({ rendered }) => logger.warn(`${rendered}\n`),
        })
        hosts.set(this.environment, host)
        buildHosts.set(host, this.environment.getTopLevelConfig())
      }
      await startBuild(host, this, (text) => logger.error(text))
    },

    resolveId: {
      filter: { id: SPECIFIER },
      handler(specifier, importer, how) {
        const host = hostOf(this.environment)
        const isScan = host instanceof DevHost && "scan" in how && how.scan && SPECIFIER.test(specifier)
        return isScan ? host.scanCopies.resolve(specifier, importer) : resolveModule(host?.modules, specifier, importer)
      },
    },

    load: {
      filter: { id: ID },
      handler(id) {
        return loadModule(hostOf(this.environment)?.modules, id)
      },
    },

    async watchChange(file) {
      await devHost(this.environment)?.catchUp(file)
    },

    hotUpdate({ modules }) {
      return devHost(this.environment)?.reloaders.get(this.environment)?.join(modules)
    },

    async buildEnd(error) {
      const host = hostOf(this.environment)
      try {
        if (host instanceof BuildHost && !error) endBuild(host, (text) => this.environment.logger.error(text))
      } finally {
        if (this.environment.mode !== "build" || !this.meta.watchMode) await close(this.environment)
      }
    },

    async closeWatcher() {
      await close(this.environment)
    },
  }
  return plugin
}
