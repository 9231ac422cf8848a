// A route's descriptor, once it is certain that every guard written in it will be applied.

import type { AgentConfig } from "../authoring/agent.js"
import type { RouteModule } from "../route.js"
import { isRecord } from "../values.js"

const SCOPE_KEYS = ["allow", "deny", "approve", "constrain"]
const GUARD_KEYS = ["deny", "approve", "constrain"]

export function descriptorOf(route: RouteModule): AgentConfig | undefined {
  const entry: { default?: unknown; agent?: unknown } = route.entry
  return [entry.default, entry.agent].find(
    (value): value is AgentConfig =>
      isRecord(value) && (Symbol.for("b4.agent") in value || Symbol.for("dawn.agent") in value),
  )
}

/** The compiler reports these too, where it can see them. It cannot see into a spread of what only exists at run time. */
export function misplacedGuard(route: RouteModule): string | undefined {
  const descriptor = descriptorOf(route)
  const holdsGuard = (value: unknown): boolean => isRecord(value) && GUARD_KEYS.some((key) => key in value)
  if (!descriptor) {
    const entry: { default?: unknown; agent?: unknown } = route.entry
    const isUnmade = [entry.default, entry.agent].some((value) => isRecord(value) && holdsGuard(value.tools))
    return isUnmade ? "its settings have guards, but were not made by agent()" : undefined
  }
  for (const [key, value] of Object.entries(descriptor)) {
    if (GUARD_KEYS.includes(key) && value !== undefined) return `"${key}" must be inside tools`
    if (key !== "tools" && key !== "subagents" && holdsGuard(value)) return `the guards in "${key}" must be in tools`
  }
  const stray = (value: unknown, keys: readonly string[]): string | undefined =>
    Object.keys(isRecord(value) ? value : {}).find((key) => !keys.includes(key))
  const [inTools, inDelegation] = [
    stray(descriptor.tools, SCOPE_KEYS),
    stray(descriptor.delegation, ["default", "rules"]),
  ]
  if (inTools !== undefined) return `tools has no setting "${inTools}"`
  return inDelegation === undefined ? undefined : `delegation has no setting "${inDelegation}"`
}

/** Only the built-in tools meet these rules. */
const BUILT_IN_RULES = ["bash", "subagent", "memory", "clientTool"]

/** A host that was not handed the config would pass over its deny rules. */
export function requireConfig(route: RouteModule, config: unknown, hasBuiltInTools: boolean): void {
  if (config || !route.configDenies?.some((key) => hasBuiltInTools || !BUILT_IN_RULES.includes(key))) return
  throw new Error(
    `${route.pathname}: ${route.flavour}.config.ts has deny rules. Pass its default export as the option config.`,
  )
}
