// `toolc/rollup`

import type { Plugin, PluginContext } from "rollup"
import { BuildHost } from "../shared/build-host.js"
import { ID } from "../shared/ids.js"
import type { PluginOptions } from "../shared/options.js"
import { SPECIFIER } from "../shared/route-modules.js"
import { toRollupLog } from "./errors.js"
import { endBuild, loadModule, resolveModule, startBuild } from "./hooks.js"

export type { PluginOptions }

/** Serves `b4:routes` and `b4:route/<pathname>`, and writes the app's artifacts with each build. */
export default function toolc(options: PluginOptions = {}): Plugin {
  // One plugin object may be in several configs, whose builds overlap. They share its compiler.
  let host: BuildHost | undefined
  let builds = 0
  let latest: PluginContext

  async function close(): Promise<void> {
    const closing = host
    host = undefined
    await closing?.close()
  }

  return {
    name: "toolc",

    async buildStart(input) {
      latest = this
      builds++
      host ??= new BuildHost(options, {
        // Unlike Rollup, Rolldown has an option for the working directory.
        root: "cwd" in input ? String(input.cwd) : process.cwd(),
        watch: this.meta.watchMode,
        onCrash: (message) => latest.warn(message),
        onWarning: (warning) => latest.warn(toRollupLog([warning])),
      })
      await startBuild(host, this, console.error)
    },

    resolveId: {
      order: "pre",
      filter: { id: SPECIFIER },
      handler: (specifier, importer) => resolveModule(host?.modules, specifier, importer),
    },

    load: { filter: { id: ID }, handler: (id) => loadModule(host?.modules, id) },

    async buildEnd(error) {
      try {
        if (host && !error) endBuild(host, console.error)
      } finally {
        if (--builds === 0 && !this.meta.watchMode) await close()
      }
    },

    closeWatcher: close,
  }
}
