// A module hook that runs beneath those of tsx. The app's TypeScript is ES modules, even where package.json does not say
// so yet. Knowing the format also keeps tsx from reading package.json, in which it takes a BOM for an error.

import type { ResolveHook } from "node:module"
// They are registered after tsx, through whose hooks they would load far slower.
import "./hooks.js"

export const resolve: ResolveHook = async (specifier, context, next) => {
  const resolved = await next(specifier, context)
  const isOwnTypeScript = /^file:[^?#]*\.tsx?($|[?#])/.test(resolved.url) && !resolved.url.includes("/node_modules/")
  return isOwnTypeScript ? { ...resolved, format: "module" } : resolved
}
