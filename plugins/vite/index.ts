// `toolc/vite`

import type { Plugin, ResolvedConfig, ViteDevServer } from "vite"
import { compilerOptions, type PluginOptions, SPECIFIER } from "../client/bundlers.js"
import { BuildHost } from "./build.js"
import { DevHost } from "./dev.js"
import { toThrowable } from "./errors.js"
import { ID, toId, toSpecifier } from "./ids.js"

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

  async function startDevHost(config: ResolvedConfig): Promise<DevHost> {
    const host = new DevHost(compilerOptions(config.root, options), config.logger)
    await host.compiler.build()
    return host
  }

  function devHost(environment: object): DevHost | undefined {
    const host = hosts.get(environment)
    return host instanceof DevHost ? host : undefined
  }

  async function close(environment: object): Promise<void> {
    const host = hosts.get(environment)
    hosts.delete(environment)
    await host?.close()
  }

  const plugin: Plugin & { configureVitest(context: VitestContext): void } = {
    name: "toolc",
    enforce: "pre",
    apply: (_, { isPreview }) => !isPreview,

    // Any later, the first build would share the machine with Vite's watcher as it walks the whole tree.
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
        host = new BuildHost(compilerOptions(config.root, options), logger, this.meta.watchMode)
        hosts.set(this.environment, host)
      }
      await host.start((path) => this.addWatchFile(path))
    },

    // Vite before 6.3 ignores filters.
    resolveId: { filter: { id: SPECIFIER }, handler: (id) => (SPECIFIER.test(id) ? toId(id) : null) },

    load: {
      filter: { id: ID },
      async handler(id) {
        const host = hosts.get(this.environment)
        if (!host || !ID.test(id)) return null
        const { code, diagnostics } = await host.compiler.load(toSpecifier(id))
        if (code === undefined) throw toThrowable(diagnostics)
        return { code, map: { mappings: "" } }
      },
    },

    async watchChange(file) {
      await devHost(this.environment)?.catchUp(file)
    },

    hotUpdate({ modules }) {
      return devHost(this.environment)?.reloaders.get(this.environment)?.join(modules)
    },

    async buildEnd() {
      if (this.environment.mode !== "build" || !this.meta.watchMode) await close(this.environment)
    },

    async closeWatcher() {
      await close(this.environment)
    },
  }
  return plugin
}
