// The scope as the loaded descriptor states it. The compiler has already left withheld
// tools out; applying it again means that a stale build can only narrow a scope.

import type { AgentConfig, ToolScope } from "../authoring/agent.js"
import { coded } from "../flavour.js"
import { Denial } from "../permissions/gatekeeper.js"
import { toolQuestion } from "../permissions/questions.js"
import type { RouteModule } from "../route.js"
import { isRecord, isStringArray, messageOf, own } from "../values.js"
import type { CallOptions, Gate, ValidCall } from "./types.js"

export function descriptorOf(route: RouteModule): AgentConfig | undefined {
  const entry: { default?: unknown; agent?: unknown } = route.entry
  return [entry.default, entry.agent].find(
    (value): value is AgentConfig =>
      isRecord(value) && (Symbol.for("b4.agent") in value || Symbol.for("dawn.agent") in value),
  )
}

export class Scope {
  readonly #allow: readonly string[]
  readonly #deny: ReadonlySet<string>
  readonly #approve: readonly { readonly tool: string; readonly allowAlways?: boolean }[]
  readonly #constrain: ToolScope["constrain"]

  constructor(private readonly route: RouteModule) {
    const { allow = [], deny = [], approve = [], constrain = {} } = descriptorOf(route)?.tools ?? {}
    const malformed = (what: string): Error => new Error(`${route.pathname}: ${what}.`)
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
    const ctx = Object.freeze({ toolName, routeId: this.route.pathname, ...predicateContext(call) })
    const verdict = await judge(`the constraint on ${toolName}`, () =>
      own(this.#constrain, toolName)?.(call.input, ctx),
    )
    if (typeof verdict === "string") throw new Denial(verdict)
    if (verdict) return { question, needed: verdict !== true }
    throw new Denial(coded(this.route.flavour, "E3001", `The call to "${toolName}" was denied: its check failed.`))
  }
}

export function predicateContext({
  signal,
  options: { threadId, params },
}: ValidCall<CallOptions>): Pick<CallOptions, "threadId" | "params"> & { signal: AbortSignal } {
  return { signal, ...(threadId !== undefined && { threadId }), ...(params && { params }) }
}

/** A predicate's verdict, or `false` for a throw or any other value. The cause goes to the log, not to the model. */
export async function judge(what: string, predicate: () => unknown): Promise<boolean | string | { reason?: string }> {
  try {
    const verdict = await predicate()
    if (verdict === true || typeof verdict === "string") return verdict
    if (!isRecord(verdict) || verdict.approve !== true) {
      throw new Error("it must return true, a string or { approve: true }")
    }
    return typeof verdict.reason === "string" ? { reason: verdict.reason } : {}
  } catch (error) {
    console.warn(`toolc: ${what} denied a call: ${messageOf(error)}`)
    return false
  }
}
