import type { B4Config } from "../runtime/authoring/config.js"

/** Rules in any export but the default one would be passed over. */
export function configIn({ default: config, ...named }: Record<string, unknown> = {}): B4Config | undefined {
  const stray = Object.keys(named).find((name) => name === "permissions" || Object(named[name]).permissions)
  if (!config && stray) throw new Error(`the config exports \`${stray}\`, but only its default export is read`)
  return config as B4Config | undefined
}
