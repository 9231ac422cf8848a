import type { AppToolInput, AppToolName, RoutePath, RouteToolInput, RouteToolName } from "./app.js"

/** `true` runs the call, a string denies it with that reason, and `{ approve: true }` asks a person. */
export type Verdict = true | string | { readonly approve: true; readonly reason?: string }

interface PredicateContext {
  readonly signal: AbortSignal
  readonly threadId?: string
  /** The values of the route's `[param]` segments. */
  readonly params?: Readonly<Record<string, string | readonly string[]>>
}

export interface ConstraintContext extends PredicateContext {
  readonly toolName: string
  readonly routeId: string
}

export type Constraint<Args = unknown> = (args: Args, ctx: ConstraintContext) => Verdict | Promise<Verdict>

/** A method's parameters are compared both ways, so a constraint on any input fits. */
type AnyConstraint = { check(args: unknown, ctx: ConstraintContext): Verdict | Promise<Verdict> }["check"]

/** Without a route, any text will do. `& {}` keeps the app's names for the editor to offer. */
type Name<Path> = [Path] extends [never] ? AppToolName | (string & {}) : RouteToolName<Path>

type Pattern<Path> = [Path] extends [never] ? Name<never> : RouteToolName<Path> | `${string}*${string}`

type Constraints<Path> = [Path] extends [never]
  ? { readonly [Tool in AppToolName]?: Constraint<AppToolInput<Tool>> } & Readonly<Record<string, AnyConstraint>>
  : { readonly [Tool in RouteToolName<Path>]?: Constraint<RouteToolInput<Path, Tool>> }

/** Which tools an agent gets, and what stands between a call and the tool. In a pattern, `*` stands for any text. */
export interface ToolScope<Path extends RoutePath = never> {
  /** Names or patterns. Every other tool is withheld. */
  readonly only?: readonly Pattern<Path>[]
  /** Built-in tools to add for a subagent. It withholds nothing: for that, use `only`. */
  readonly allow?: readonly Name<Path>[]
  /** Names or patterns of tools that the model never sees. Wins over `only` and `allow`. */
  readonly deny?: readonly Pattern<Path>[]
  /** Names or patterns of tools that ask a person before each call. */
  readonly approve?: readonly (Pattern<Path> | { readonly tool: Pattern<Path>; readonly allowAlways?: boolean })[]
  /** A check of each call's arguments. Wins over `approve`. */
  readonly constrain?: Constraints<Path>
  /** Names or patterns of tools that the model must search for before it sees them. */
  readonly defer?: readonly Pattern<Path>[]
}

export type DelegationRule =
  | { readonly action: "allow" }
  | { readonly action: "deny" | "approve"; readonly reason?: string }
  | {
      readonly action: "constrain"
      readonly predicate: (
        request: { readonly input: string },
        ctx: PredicateContext & {
          readonly parentRouteId: string
          readonly subagentName: string
          readonly subagentRouteId: string
        },
      ) => Verdict | Promise<Verdict>
    }

/** `true`, or options in the provider's own terms. */
type BuiltIn<Name extends string> = { readonly [Tool in Name]?: true | Readonly<Record<string, unknown>> }

export interface BuiltInToolsConfig {
  readonly openai?: BuiltIn<"webSearch" | "codeExecution" | "imageGeneration">
  readonly anthropic?: BuiltIn<"webSearch">
  readonly google?: BuiltIn<"webSearch" | "webFetch" | "codeExecution">
}

export interface AgentConfig<Path extends RoutePath = never> {
  /** A name that LangChain's model loader knows, such as `gpt-5` or `anthropic:claude-sonnet-4-5`. Only LangGraph needs it. */
  readonly model?: string
  readonly systemPrompt?: string
  /** What a parent's model reads when it chooses a subagent. */
  readonly description?: string
  readonly tools?: ToolScope<Path>
  /** Children by alias. Each is the default export of another route. */
  readonly subagents?: Readonly<Record<string, AgentConfig>>
  readonly delegation?: {
    readonly default?: "allow" | "deny" | "approve"
    readonly rules?: Readonly<Record<string, DelegationRule>>
  }
  readonly provider?: string
  /** By provider, as `{ openai: { effort }, anthropic: { effort } }`. Any other object goes to the model as it is. */
  readonly reasoning?: Readonly<Record<string, unknown>>
  readonly retry?: { readonly maxAttempts?: number; readonly baseDelay?: number }
  readonly recursionLimit?: number
  readonly maxOutputTokens?: number
  /** Tools that the provider runs: by provider, or a list in the provider's own format. */
  readonly builtInTools?: BuiltInToolsConfig | readonly Readonly<Record<string, unknown>>[]
}

// With only the generic signature, inference would cost each call as much as the app has routes.

/** Declares an agent route: `export default agent({ ... })` in the route's `index.ts`. */
export function agent(config: AgentConfig): AgentConfig
/** Given the route's pathname, as in `agent<"/support">({ ... })`, the scope takes only that route's tools. */
export function agent<Path extends RoutePath = never>(config: AgentConfig<NoInfer<Path>>): AgentConfig
export function agent(config: object): AgentConfig {
  const brands = { [Symbol.for("b4.agent")]: true, [Symbol.for("dawn.agent")]: true }
  return { ...config, ...brands }
}
