// `toolc/rolldown`

import type { Plugin } from "rolldown"
import forRollup from "../rollup/index.js"
import type { PluginOptions } from "../shared/options.js"

export type { PluginOptions }

/** Serves `b4:routes` and `b4:route/<pathname>`, and writes the app's artifacts with each build. */
export default function toolc(options: PluginOptions = {}): Plugin {
  // Rolldown runs Rollup's plugins, though the two packages' types don't say so.
  return forRollup(options) as unknown as Plugin
}
