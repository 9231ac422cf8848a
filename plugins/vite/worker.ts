// `vite build` bundles each web worker apart, with none of the app's plugins.

import type { Plugin, ResolvedConfig } from "vite"
import { loadModule, resolveModule } from "../rollup/hooks.js"
import type { BuildHost } from "../shared/build-host.js"
import { ID } from "../shared/ids.js"
import { SPECIFIER } from "../shared/route-modules.js"

/** Serves a worker's route modules from the compiler of the build that has met the worker, which `hostOf` finds. */
export function workerPlugin(hostOf: (config: ResolvedConfig) => BuildHost | undefined): Plugin {
  let host: () => BuildHost | undefined = () => undefined
  return {
    name: "toolc:worker",
    enforce: "pre",

    configResolved(config) {
      host = () => hostOf(Reflect.get(config, "mainConfig"))
    },

    resolveId: {
      filter: { id: SPECIFIER },
      handler: (specifier, importer) => resolveModule(host()?.modules, specifier, importer),
    },

    load: {
      filter: { id: ID },
      handler(id) {
        // Vite keeps a worker's bundle until one of the files that it watches has changed.
        const watchFile = ID.test(id) && host()?.watchFile
        if (watchFile) this.addWatchFile(watchFile)
        return loadModule(host()?.modules, id)
      },
    },
  }
}
