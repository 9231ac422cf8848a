// The part of a route module's shape that is the same in every app.
//
// The compiler copies this file into each app's declarations, which must check where toolc is not installed. So it
// imports nothing, and holds only types.

export type JsonSchema = { readonly [keyword: string]: unknown }

export type ToolGate = "approve" | "approve-every-call" | "constrain"

/** `src/auth.ts`, the middleware, or a setting of the config, such as `permissions.mode` or `permissions.deny.tool`. */
export type AppGuard = "auth" | "middleware" | `permissions.${string}`

/** Hints for MCP clients. They gate nothing. */
export interface ToolAnnotations {
  readonly title?: string
  readonly readOnlyHint?: boolean
  readonly destructiveHint?: boolean
  readonly idempotentHint?: boolean
  readonly openWorldHint?: boolean
}

export interface ToolFacts {
  readonly description: string
  /** A name for people. */
  readonly title?: string
  readonly annotations?: ToolAnnotations
  /** The schema of the tool's result. Its root may be of any type. */
  readonly outputSchema?: JsonSchema
  /** `parameters` was compiled from the input side of `schema`, and is the schema to show. */
  readonly schemaCompiled?: true
}

export interface RouteFacts {
  /** The route's folder, from the app root. */
  readonly dir: string
  /** The capability tools offered when the route is called directly, and when it runs as a subagent. */
  readonly capabilities: { readonly direct: readonly string[]; readonly dispatched: readonly string[] }
  /** Folder names under `<dir>/skills`. */
  readonly skills: readonly string[]
  /** The children that `task` can dispatch to. */
  readonly subagents: Readonly<Record<string, { readonly pathname: string; readonly description?: string }>>
  /** The gates that the compiler saw in the descriptor. The route refuses to load unless the loaded one has them too. */
  readonly gates?: {
    readonly tools: Readonly<Record<string, ToolGate>>
    readonly subagents: Readonly<Record<string, "approve" | "constrain">>
  }
  /** The guards of the whole app. No host loads the route without them. */
  readonly guards?: readonly AppGuard[]
  /** The deny rules that `permissions.json` had when the module was made. */
  readonly storedDenies?: Readonly<Record<string, readonly string[]>>
  /** The default export of `<dir>/memory.ts`. */
  readonly memory?: unknown
  /** On an agent route, the default export of `<dir>/state.ts`. */
  readonly state?: unknown
  /** On an agent route, the default export of each `<dir>/reducers/<field>.ts`, by field. */
  readonly reducers?: Readonly<Record<string, unknown>>
}
