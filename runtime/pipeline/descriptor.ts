// A route's descriptor: the object that `agent()` made, as it is once the route has loaded.

import type { AgentConfig, DelegationRule } from "../authoring/agent.js"
import { hasAgentGuards, misplacedInDescriptor } from "../permissions/misplaced.js"
import type { RouteModule } from "../route.js"
import { isRecord, own } from "../values.js"

export function descriptorOf(route: RouteModule): AgentConfig | undefined {
  return candidatesOf(route).find(isDescriptor)
}

export function delegationRule(delegation: AgentConfig["delegation"], name: string): DelegationRule {
  return own(delegation?.rules, name) ?? { action: delegation?.default ?? "allow" }
}

export function misplacedGuard(route: RouteModule): string | undefined {
  const descriptor = descriptorOf(route)
  if (descriptor) return misplacedInDescriptor(descriptor)
  return candidatesOf(route).some(hasAgentGuards) ? "its settings have guards, but were not made by agent()" : undefined
}

/** The exports that may be the descriptor. */
function candidatesOf(route: RouteModule): unknown[] {
  const entry: { default?: unknown; agent?: unknown } = route.entry
  return [entry.default, entry.agent]
}

function isDescriptor(value: unknown): value is AgentConfig {
  return isRecord(value) && (Symbol.for("b4.agent") in value || Symbol.for("dawn.agent") in value)
}
