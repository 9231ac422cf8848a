// The shape of what the compiler emits for a route. Every adapter starts from it.

import type { ToolAnnotations, ToolContext, ToolDisplay } from "./authoring/tool.js"

export type JsonSchema = { readonly [keyword: string]: unknown }

/** An authored tool with its derived schema. */
export interface CompiledTool<Run = (input: never, ctx: ToolContext) => unknown> {
  readonly description: string
  /** Absent only if the tool exports `schema` and its input type is not derivable. */
  readonly parameters?: JsonSchema
  /** The tool's own function: calling it applies no validation and no gate. */
  readonly run: Run
  readonly display?: ToolDisplay<never, never>
  readonly returnDirect?: boolean
  /** The exported `schema`: a Standard Schema such as Zod's, an object of them, the AI SDK's kind, or a JSON Schema. */
  readonly schema?: unknown
  /** `parameters` was compiled from the input side of `schema`, and is the schema to show. */
  readonly schemaCompiled?: true
  /** A name for people. */
  readonly title?: string
  readonly annotations?: ToolAnnotations
  /** The schema of the tool's result. Its root may be of any type. */
  readonly outputSchema?: JsonSchema
}

/** The default export of `b4:route/<pathname>`. It holds nothing that the route's scope withholds. */
export interface RouteModule<Tools = Readonly<Record<string, CompiledTool>>, Entry = object> {
  readonly pathname: string
  readonly kind: "agent" | "workflow" | "graph" | "chain"
  /** The namespace of the route's `index.ts`; empty for the implied `/` route. */
  readonly entry: Entry
  readonly tools: Tools
  readonly flavour: "b4" | "dawn"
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
  /** The keys of the deny rules that the compiler saw in the config, with `*` for any that it could not read. */
  readonly configDenies?: readonly string[]
  /** The default export of `<dir>/memory.ts`. */
  readonly memory?: unknown
  /** On an agent route, the default export of `<dir>/state.ts`. */
  readonly state?: unknown
  /** On an agent route, the default export of each `<dir>/reducers/<field>.ts`, by field. */
  readonly reducers?: Readonly<Record<string, unknown>>
}

/** Whether a route is called directly, or runs as a subagent. */
export type Role = keyof RouteModule["capabilities"]

export type ToolGate = "approve" | "approve-every-call" | "constrain"

/** The `routes` export of `b4:routes`, or a part of it. */
export type RouteLoaders = Readonly<Record<string, () => Promise<RouteModule>>>
