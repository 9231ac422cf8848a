// Guards that are written where nothing would apply them. The compiler reports these too, but it can't see into a spread
// of a value that only exists at run time. Both are held to `testdata/agreement/misplaced-guards.json`.

import { isRecord } from "../values.js"

const GUARDS = ["only", "deny", "approve", "constrain"]

/** What is wrong with the settings that `agent()` was given. */
export function misplacedInDescriptor(descriptor: object): string | undefined {
  for (const [key, value] of Object.entries(descriptor)) {
    if (value === undefined || key === "tools" || key === "subagents") continue
    if (GUARDS.includes(key)) return `"${key}" must be inside tools`
    if (key === "permissions") return '"permissions" must be in the config'
    if (hasAny(value, GUARDS)) return `the guards in "${key}" must be in tools`
  }
  const { tools, delegation } = Object(descriptor)
  return [
    straySetting("tools", tools, ["allow", "defer", ...GUARDS]),
    straySetting("delegation", delegation, ["default", "rules"]),
    ...[tools?.approve].flat().map((entry) => straySetting("tools.approve", entry, ["tool", "allowAlways"])),
  ].find(Boolean)
}

/** Whether a route's export has settings that only `agent()` puts into effect. */
export function hasAgentGuards(exported: unknown): boolean {
  return hasAny(exported, ["delegation", ...GUARDS]) || hasAny(Object(exported).tools, GUARDS)
}

/** The key of a route's guard, of a near miss of `permissions`, or of a module that was passed for its default export. */
export function misplacedInConfig(config: object): string | undefined {
  const isMisplaced = ([key, value]: [string, unknown]): boolean => {
    if (/^perm/i.test(key)) return key !== "permissions" && hasAny(value, ["permissions", "deny", "mode"])
    return (
      GUARDS.includes(key) || (/^(?:default|config|tools?)$/i.test(key) && hasAny(value, ["permissions", ...GUARDS]))
    )
  }
  return Object.entries(config).find(isMisplaced)?.[0]
}

function hasAny(value: unknown, keys: readonly string[]): boolean {
  return isRecord(value) && keys.some((key) => key in value)
}

function straySetting(name: string, settings: unknown, known: readonly string[]): string | undefined {
  const stray = isRecord(settings) ? Object.keys(settings).find((key) => !known.includes(key)) : undefined
  return stray === undefined ? undefined : `${name} has no setting "${stray}"`
}
