// The scope as the loaded descriptor states it. The compiler has already left withheld
// tools out; applying it again means that a stale build can only narrow a scope.

import type { ToolScope } from "../authoring/agent.js"
import { coded } from "../flavour.js"
import { Denial } from "../permissions/gatekeeper.js"
import { toolQuestion } from "../permissions/questions.js"
import type { RouteModule } from "../route.js"
import { isRecord, isStringArray, own } from "../values.js"
import { delegationRule, descriptorOf, misplacedGuard } from "./descriptor.js"
import { judge, predicateContext } from "./predicates.js"
import type { CallOptions, Gate, ValidCall } from "./types.js"

export class Scope {
  readonly #allow: readonly string[]
  readonly #deny: ReadonlySet<string>
  readonly #approve: readonly { readonly tool: string; readonly allowAlways?: boolean }[]
  readonly #constrain: ToolScope["constrain"]

  constructor(private readonly route: RouteModule) {
    const { allow = [], deny = [], approve = [], constrain = {} } = descriptorOf(route)?.tools ?? {}
    const malformed = (what: string): Error => new Error(`${route.pathname}: ${what}.`)
    const misplaced = misplacedGuard(route)
    if (misplaced) throw malformed(misplaced)
    if (!isStringArray(allow) || !isStringArray(deny)) throw malformed("tools.allow and tools.deny must list names")
    if (!Array.isArray(approve) || !approve.every((entry) => typeof (entry?.tool ?? entry) === "string")) {
      throw malformed("tools.approve must list names, or { tool, allowAlways: false }")
    }
    if (!isRecord(constrain)) throw malformed("tools.constrain must map names to functions")
    this.#allow = allow
    this.#deny = new Set(deny)
    this.#approve = approve.map((entry) => (typeof entry === "string" ? { tool: entry } : entry))
    this.#constrain = constrain

    if ([...allow, ...deny, ...this.#approve.map(({ tool }) => tool), ...Object.keys(constrain)].includes("task")) {
      const text = `${route.pathname}: "task" cannot be named in tools. Control it with delegation.`
      throw new Error(coded(route.flavour, "E1004", text))
    }
    const lost = this.#lostGate()
    if (lost)
      throw malformed(`${lost} when it was built, but the loaded agent() does not. Build again if you meant that`)
  }

  /** A bundler, a mock or a stale build may have put something else in the place of the descriptor that was compiled. */
  #lostGate(): string | undefined {
    const { tools = {}, subagents = {} } = this.route.gates ?? {}
    const isHeld = ([name, gate]: [string, string]): boolean => {
      if (this.withholds(name)) return true
      if (Object.hasOwn(this.#constrain ?? {}, name)) return gate === "constrain"
      const entries = this.#approve.filter(({ tool }) => tool === name)
      return gate === "approve"
        ? entries.length > 0
        : gate === "approve-every-call" && entries.some((it) => it.allowAlways === false)
    }
    const [tool, gate] = Object.entries(tools).find((entry) => !isHeld(entry)) ?? []
    if (tool !== undefined) return `it had the gate ${gate} on "${tool}"`
    const delegation = descriptorOf(this.route)?.delegation
    const [child, action] =
      Object.entries(subagents).find(([name, it]) => ![it, "deny"].includes(delegationRule(delegation, name).action)) ??
      []
    return child === undefined ? undefined : `it had the gate ${action} on the subagent "${child}"`
  }

  allows(name: string): boolean {
    return this.#allow.includes(name)
  }

  withholds(name: string): boolean {
    return this.#deny.has(name) || (name === "editFile" && this.#deny.has("writeFile") && !this.allows(name))
  }

  async gate(toolName: string, call: ValidCall<CallOptions>): Promise<Gate> {
    if (!Object.hasOwn(this.#constrain ?? {}, toolName)) {
      const entries = this.#approve.filter(({ tool }) => tool === toolName)
      const allowAlways = entries.every((entry) => entry.allowAlways !== false)
      return { question: toolQuestion(toolName, call.args, allowAlways), needed: entries.length > 0 }
    }
    const question = toolQuestion(toolName, call.args, true)
    if (call.isResumed) return { question, needed: false }
    const ctx = Object.freeze({ toolName, routeId: this.route.pathname, ...predicateContext(call) })
    const verdict = await judge(`the constraint on ${toolName}`, () =>
      own(this.#constrain, toolName)?.(call.input, ctx),
    )
    if (typeof verdict === "string") throw new Denial(verdict)
    if (verdict === true) return { question, needed: false }
    if (verdict) return { question: toolQuestion(toolName, call.args, true, verdict.reason), needed: true }
    throw new Denial(coded(this.route.flavour, "E3001", `The call to "${toolName}" was denied: its check failed.`))
  }
}
