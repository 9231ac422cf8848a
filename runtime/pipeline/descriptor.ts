// A route's descriptor, once it is certain that every guard written in it will be applied.

import type { AgentConfig, DelegationRule } from "../authoring/agent.js"
import type { RouteModule } from "../route.js"
import { isRecord, own } from "../values.js"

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

export function delegationRule(delegation: AgentConfig["delegation"], name: string): DelegationRule {
  return own(delegation?.rules, name) ?? { action: delegation?.default ?? "allow" }
}
