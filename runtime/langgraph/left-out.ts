import type { B4Config } from "../authoring/config.js"
import table from "../left-out.json" with { type: "json" }

/** `toolc build` reports these too, but it cannot see into settings that only exist at run time. */
export function requireNoGuardLeftOut(config: B4Config = {}): void {
  for (const { names, effect, value: only } of table.filter(({ kind, guard }) => kind === "config" && guard)) {
    for (const name of names.filter((name) => !config.leftOut?.includes(name))) {
      const value = name.split(".").reduce<unknown>((object, key) => Object(object)[key], config)
      if (only ? value !== only : !value || value === "off") continue
      throw new Error(
        `toolc does not act on the config's ${name}. ${effect}. To go on without it, add "${name}" to leftOut.`,
      )
    }
  }
}
