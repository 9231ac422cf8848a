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

export type Constraint = (args: unknown, ctx: ConstraintContext) => Verdict | Promise<Verdict>

/** Which tools an agent gets, and what stands between a call and the tool. */
export interface ToolScope {
  /** Capability tools to add for a subagent. It never narrows the set. */
  readonly allow?: readonly string[]
  /** Tools that the model never sees. Wins over `allow`. */
  readonly deny?: readonly string[]
  /** Tools that ask a person before each call. */
  readonly approve?: readonly (string | { readonly tool: string; readonly allowAlways?: boolean })[]
  /** A check of each call's arguments. Wins over `approve`. */
  readonly constrain?: Readonly<Record<string, Constraint>>
  /** Tools that the model must search for before it sees them. `*` stands for any text. */
  readonly defer?: readonly string[]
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

export interface AgentConfig {
  /** A name that LangChain's model loader knows, such as `gpt-5` or `anthropic:claude-sonnet-4-5`. */
  readonly model: string
  readonly systemPrompt: string
  /** What a parent's model reads when it chooses a subagent. */
  readonly description?: string
  readonly tools?: ToolScope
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

/** Declares an agent route: `export default agent({ ... })` in the route's `index.ts`. */
export function agent(config: AgentConfig): AgentConfig {
  const brands = { [Symbol.for("b4.agent")]: true, [Symbol.for("dawn.agent")]: true }
  return { ...config, ...brands }
}
