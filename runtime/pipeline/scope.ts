// The scope as the loaded descriptor states it. The compiler has already left withheld
// tools out; applying it again means that a stale build can only narrow a scope.

import type { ToolScope } from "../authoring/agent.js"
import type { ToolGate } from "../facts.js"
import { coded } from "../flavour.js"
import { Denial } from "../permissions/gatekeeper.js"
import { toolQuestion } from "../permissions/questions.js"
import type { Role, RouteModule } from "../route.js"
import { isRecord, isStringArray, own, warnOnce } from "../values.js"
import { delegationRule, descriptorOf, misplacedGuard } from "./descriptor.js"
import { matchesTool, toolMatcher } from "./patterns.js"
import { judge, predicateContext } from "./predicates.js"
import type { CallOptions, Gate, NestedCallOptions, ValidCall } from "./types.js"

type Approval = Exclude<NonNullable<ToolScope["approve"]>[number], string>

/** A gate's verdict that a person must be asked. */
interface Ask {
  readonly allowAlways?: boolean
  readonly reason?: string
}

/** How frameworks let a tool ask for approval. */
const APPROVAL_FLAGS = ["needsApproval", "requireApproval", "requiresApproval"]

export class Scope {
  /** The patterns of `defer`. */
  readonly deferred: readonly string[]
  /** What `allow` or `only` has by name. A pattern grants nothing, so that `*` never hands a subagent a shell. */
  readonly #granted: ReadonlySet<string>
  readonly #keeps: (name: string) => boolean
  readonly #denies: (name: string) => boolean
  readonly #approve: readonly Approval[]
  readonly #constrain: NonNullable<ToolScope["constrain"]>

  /** Throws unless every guard that was written or compiled will be applied. */
  constructor(private readonly route: RouteModule) {
    const { only, allow, deny, approve, constrain, defer } = checkedScopeOf(route)
    this.deferred = defer
    this.#granted = new Set([...allow, ...(only ?? [])])
    this.#keeps = only ? toolMatcher(only) : () => true
    this.#denies = toolMatcher(deny)
    this.#approve = approve.map((entry) => (typeof entry === "string" ? { tool: entry } : entry))
    this.#constrain = constrain

    const named = [...this.#granted, ...deny, ...this.#approve.map(({ tool }) => tool), ...Object.keys(constrain)]
    if (named.includes("task")) {
      const text = `${route.pathname}: "task" cannot be named in tools. Control it with delegation.`
      throw new Error(coded(route.flavour, "E1004", text))
    }
    const lost = this.#lostGate()
    if (lost) {
      const fault = `it had ${lost} when it was built, but the loaded agent() does not`
      throw new Error(`${route.pathname}: ${fault}. Build again if you meant that.`)
    }
  }

  withholds(name: string): boolean {
    const followsWriteFile = name === "editFile" && !this.#granted.has(name)
    return this.#denies(name) || !this.#keeps(name) || (followsWriteFile && this.#denies("writeFile"))
  }

  defers(name: string): boolean {
    return this.deferred.some((pattern) => matchesTool(pattern, name))
  }

  /** A subagent gets a built-in tool only by name. Delegation alone decides about `task`. */
  withholdsBuiltIn(name: string, role: Role): boolean {
    if (name === "task") return false
    return this.withholds(name) || (role === "dispatched" && !this.#granted.has(name))
  }

  /** A call must pass the gate of each route that led to it, this route's, and the tool's own. */
  async gate(toolName: string, call: ValidCall<NestedCallOptions>): Promise<Gate> {
    const { parents = [] } = call.options
    const asks: Ask[] = []
    for (const scope of [...parents.filter(({ route }) => route !== this.route), this]) {
      const ask = await scope.#askOn(toolName, call)
      if (ask) asks.push(ask)
    }
    const needed = asks.length > 0 || (await this.#toolAsks(toolName, call))
    const allowAlways = asks.every((ask) => ask.allowAlways !== false)
    return { question: toolQuestion(toolName, call.args, allowAlways, asks.find((ask) => ask.reason)?.reason), needed }
  }

  /** Gives nothing if this scope lets the call run, and throws a `Denial` if it refuses. */
  async #askOn(toolName: string, call: ValidCall<CallOptions>): Promise<Ask | undefined> {
    const kind = this.#gateOn(toolName)
    if (kind !== "constrain") return kind && { allowAlways: kind === "approve" }
    if (call.isResumed) return undefined

    const ctx = Object.freeze({ toolName, routeId: this.route.pathname, ...predicateContext(call) })
    const verdict = await judge(`the constraint on ${toolName}`, () => this.#constrain[toolName]?.(call.input, ctx))
    if (typeof verdict === "string") throw new Denial(verdict)
    if (!verdict) throw this.#failedCheck(toolName)
    return verdict === true ? undefined : verdict
  }

  async #toolAsks(toolName: string, call: ValidCall<CallOptions>): Promise<boolean> {
    const tool = own(this.route.tools, toolName)
    const holders = [tool, tool?.definition, tool?.run]
    const holder = holders.find((it) => it && APPROVAL_FLAGS.some((flag) => Object(it)[flag]))
    const flag: unknown = holder && APPROVAL_FLAGS.map((name) => Object(holder)[name]).find(Boolean)
    if (typeof flag !== "function") return Boolean(flag)
    if (call.isResumed) return false

    const { toolCallId = "", threadId, principal, middleware } = call.options
    const context = { signal: call.signal, threadId, principal, middleware }
    const options = { toolCallId, messages: [], context, experimental_context: context }
    const verdict = await judge(`needsApproval of ${toolName}`, async () =>
      (await flag.call(holder, call.input, options)) ? { approve: true } : true,
    )
    if (!verdict) throw this.#failedCheck(toolName)
    return verdict !== true
  }

  #failedCheck(toolName: string): Denial {
    return new Denial(coded(this.route.flavour, "E3001", `The call to "${toolName}" was denied: its check failed.`))
  }

  #gateOn(toolName: string): ToolGate | undefined {
    if (Object.hasOwn(this.#constrain, toolName)) return "constrain"
    const approvals = this.#approve.filter(({ tool }) => matchesTool(tool, toolName))
    if (approvals.length === 0) return undefined
    return approvals.some(({ allowAlways }) => allowAlways === false) ? "approve-every-call" : "approve"
  }

  /** A bundler, a mock or a stale build may have put something else in the place of the descriptor that was compiled. */
  #lostGate(): string | undefined {
    const { tools = {}, subagents = {} } = this.route.gates ?? {}
    for (const [name, compiled] of Object.entries(tools)) {
      const loaded = this.#gateOn(name)
      // A pattern is looked up as if it were a name, which finds any that covers it. `only` may keep a part of it.
      const isWithheld = name.includes("*") ? this.#denies(name) : this.withholds(name)
      const isStricter = isWithheld || (compiled === "approve" && loaded === "approve-every-call")
      if (loaded !== compiled && !isStricter) return `the gate ${compiled} on "${name}"`
    }
    const delegation = descriptorOf(this.route)?.delegation
    for (const [name, compiled] of Object.entries(subagents)) {
      const { action } = delegationRule(delegation, name)
      if (action !== compiled && action !== "deny") return `the gate ${compiled} on the subagent "${name}"`
    }
    return undefined
  }
}

export function warnOfNoSearch(pathname: string, host: string): void {
  warnOnce(`${pathname}: the tools in tools.defer are sent whole, since ${host} has no search for tools.`)
}

/** Types are gone at run time, and a list of the wrong shape would guard nothing. */
function checkedScopeOf(route: RouteModule): Required<Omit<ToolScope, "only">> & Pick<ToolScope, "only"> {
  const malformed = (what: string): Error => new Error(`${route.pathname}: ${what}.`)
  const misplaced = misplacedGuard(route)
  if (misplaced) throw malformed(misplaced)
  const { only, allow = [], deny = [], approve = [], constrain = {}, defer = [] } = descriptorOf(route)?.tools ?? {}
  if (only !== undefined && !isStringArray(only)) throw malformed("tools.only must list names or patterns")
  if (!isStringArray(allow) || !isStringArray(deny)) throw malformed("tools.allow and tools.deny must list names")
  if (!Array.isArray(approve) || !approve.every((entry) => typeof (entry?.tool ?? entry) === "string")) {
    throw malformed("tools.approve must list names, or { tool, allowAlways: false }")
  }
  if (!isRecord(constrain as unknown)) throw malformed("tools.constrain must map names to functions")
  if (!isStringArray(defer)) throw malformed("tools.defer must list names or patterns")
  return { only, allow, deny, approve, constrain, defer }
}
