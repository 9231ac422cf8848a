// The hooks of Rollup's plugin API, which Rolldown and Vite share.

import type { Diagnostic } from "../../client/index.js"
import type { BuildHost } from "../shared/build-host.js"
import { ID, toId, toName } from "../shared/ids.js"
import type { RouteModules } from "../shared/route-modules.js"
import { SPECIFIER } from "../shared/route-modules.js"
import { toThrowable } from "./errors.js"

type LogError = (text: string) => void

/** Throws if an app has errors. */
export async function startBuild(
  host: BuildHost,
  context: { addWatchFile(path: string): void },
  logError: LogError,
): Promise<void> {
  if (host.watchFile) context.addWatchFile(host.watchFile)
  failOn(await host.start(), logError)
}

/** Throws if an app that an import has led to has errors. */
export function endBuild(host: BuildHost, logError: LogError): void {
  failOn(host.finish().errors, logError)
}

// Older bundlers ignore a hook's filter, so these two test again.

export async function resolveModule(
  modules: RouteModules | undefined,
  specifier: string,
  importer: string | undefined,
): Promise<string | null> {
  if (!modules || !SPECIFIER.test(specifier)) return null
  return toId(await modules.resolve(specifier, importer && ID.test(importer) ? toName(importer) : importer))
}

export async function loadModule(
  modules: RouteModules | undefined,
  id: string,
): Promise<{ code: string; map: { mappings: "" } } | null> {
  if (!modules || !ID.test(id)) return null
  const { code, diagnostics } = await modules.load(toName(id))
  if (code === undefined) throw toThrowable(diagnostics)
  // The empty map keeps the module's text, and so its absolute paths, out of the bundle's map.
  return { code, map: { mappings: "" } }
}

/** A bundler takes one error, so the others are logged. */
function failOn(errors: readonly Diagnostic[], logError: LogError): void {
  for (const { rendered } of errors.slice(1)) logError(`${rendered}\n`)
  if (errors.length > 0) throw toThrowable(errors)
}
