// A route's descriptor: the object that `agent()` made, as it is once the route has loaded.

import type { AgentConfig, DelegationRule } from "../authoring/agent.js"
import type { RouteModule } from "../route.js"
import { isRecord, own } from "../values.js"

const GUARD_KEYS = ["only", "deny", "approve", "constrain"]
const SCOPE_KEYS = ["allow", "defer", ...GUARD_KEYS]
const DELEGATION_KEYS = ["default", "rules"]

export function descriptorOf(route: RouteModule): AgentConfig | undefined {
  return candidatesOf(route).find(isDescriptor)
}

export function delegationRule(delegation: AgentConfig["delegation"], name: string): DelegationRule {
  return own(delegation?.rules, name) ?? { action: delegation?.default ?? "allow" }
}

/** The compiler reports these too, where it can see them. It cannot see into a spread of what only exists at run time. */
export function misplacedGuard(route: RouteModule): string | undefined {
  const descriptor = descriptorOf(route)
  if (!descriptor) {
    const hasGuards = candidatesOf(route).some((value) => isRecord(value) && holdsGuard(value.tools))
    return hasGuards ? "its settings have guards, but were not made by agent()" : undefined
  }
  for (const [key, value] of Object.entries(descriptor)) {
    if (GUARD_KEYS.includes(key) && value !== undefined) return `"${key}" must be inside tools`
    if (key !== "tools" && key !== "subagents" && holdsGuard(value)) return `the guards in "${key}" must be in tools`
  }
  return (
    straySetting("tools", descriptor.tools, SCOPE_KEYS) ??
    straySetting("delegation", descriptor.delegation, DELEGATION_KEYS)
  )
}

/** The exports that may be the descriptor. */
function candidatesOf(route: RouteModule): unknown[] {
  const entry: { default?: unknown; agent?: unknown } = route.entry
  return [entry.default, entry.agent]
}

function isDescriptor(value: unknown): value is AgentConfig {
  return isRecord(value) && (Symbol.for("b4.agent") in value || Symbol.for("dawn.agent") in value)
}

function holdsGuard(value: unknown): boolean {
  return isRecord(value) && GUARD_KEYS.some((key) => key in value)
}

function straySetting(name: string, settings: unknown, known: readonly string[]): string | undefined {
  const stray = isRecord(settings) ? Object.keys(settings).find((key) => !known.includes(key)) : undefined
  return stray === undefined ? undefined : `${name} has no setting "${stray}"`
}
