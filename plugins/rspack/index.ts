// `toolc/rspack`

import type { RspackPluginInstance } from "@rspack/core"
import type { PluginOptions } from "../shared/options.js"
import forWebpack from "../webpack/index.js"

export type { PluginOptions }

/** Serves `b4:routes` and `b4:route/<pathname>`, and writes the app's artifacts with each build. */
export default function toolc(options: PluginOptions = {}): RspackPluginInstance {
  // Rspack runs webpack's plugins, though the two packages' types don't say so.
  return forWebpack(options) as unknown as RspackPluginInstance
}
