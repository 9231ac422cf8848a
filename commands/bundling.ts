// The config's `bundle`, which the commands that run the app's code follow as the bundle does.

import type { HostedRoute } from "../client/hosted.js"
import type { B4Config } from "../runtime/authoring/config.js"
import { isRecord } from "../runtime/values.js"

export type Bundling = Required<NonNullable<B4Config["bundle"]>>

/** Those of esbuild's that put a file's content into the bundle itself. */
const LOADERS: readonly unknown[] = ["text", "json", "base64", "dataurl", "binary", "empty"]

/** Throws on a setting that would have no effect. */
export function bundlingOf({ bundle }: Pick<HostedRoute, "bundle">): Bundling {
  const fault = (text: string): Error => new Error(`the config's \`bundle\` ${text}`)
  const settings = bundle ?? {}
  if (!isRecord(settings)) throw fault("must be an object, with `loaders` or `external`")
  const { loaders = {}, external = [], ...strays } = settings
  for (const stray of Object.keys(strays))
    throw fault(`takes \`loaders\` and \`external\`, and not ${JSON.stringify(stray)}`)
  if (!Array.isArray(external) || !external.every((name) => typeof name === "string" && /^[@\w]/.test(name))) {
    throw fault('takes `external` as a list of packages, such as ["sharp"]')
  }
  if (!isRecord(loaders)) throw fault('takes `loaders` as an object, such as { ".sql": "text" }')
  for (const [ending, loader] of Object.entries(loaders)) {
    if (!/^(\.[^./\\]+)+$/.test(ending))
      throw fault(`has a loader for ${JSON.stringify(ending)}. Name an ending, such as ".sql"`)
    if (!LOADERS.includes(loader))
      throw fault(`has the loader ${JSON.stringify(loader)}. Use one of: ${LOADERS.join(", ")}`)
  }
  // esbuild has this one by itself, and Node does not.
  return { loaders: { ".txt": "text", ...loaders } as Bundling["loaders"], external }
}
