// The loader that gives a route module its text. Its query is the module's id.

import type { LoaderContext } from "webpack"
import type { BuildHost } from "../shared/build-host.js"
import { newAmong } from "../shared/diagnostics.js"
import { toName } from "../shared/ids.js"
import { failingModule, withRelativeImports } from "../shared/module-text.js"

/**
 * The key of the `BuildHost` on webpack's compiler. It is global, since a config's loader may load a second copy of
 * this file.
 */
export const HOST = Symbol.for("toolc.host")

export default async function load(this: LoaderContext<never>): Promise<string> {
  // Only toolc's compiler knows what the text depends on, and it answers from memory.
  this.cacheable(false)
  const host: BuildHost | undefined = this._compiler && Reflect.get(this._compiler.root, HOST)
  if (!host) throw new Error("This loader works only through the toolc plugin.")
  const { code, diagnostics } = await host.modules.load(toName(`\0${String(this.query).slice(1)}`))
  if (code !== undefined) return withRelativeImports(code, this.context)

  // The plugin reports the app's errors. Only an unknown route is reported here, at its import.
  for (const { rendered } of newAmong(diagnostics, host.finish().errors)) {
    this.emitError(Object.assign(new Error(rendered), { stack: "", hideStack: true }))
  }
  return failingModule(diagnostics)
}
