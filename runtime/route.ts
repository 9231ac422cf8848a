// The shape of what the compiler emits for a route. Every adapter starts from it.

import type { ToolContext, ToolDisplay } from "./authoring/tool.js"
import type { JsonSchema, RouteFacts, ToolFacts } from "./facts.js"

/** An authored tool with its derived schema. */
export interface CompiledTool<Run = (input: never, ctx: ToolContext) => unknown> extends ToolFacts {
  /** Absent only if the tool exports `schema` and its input type is not derivable. */
  readonly parameters?: JsonSchema
  /** The tool's own function: calling it applies no validation and no gate. */
  readonly run: Run
  readonly display?: ToolDisplay<never, never>
  readonly returnDirect?: boolean
  /** The exported `schema`: a Standard Schema such as Zod's, an object of them, the AI SDK's kind, or a JSON Schema. */
  readonly schema?: unknown
  /** The exported `outputSchema`, in any form that `schema` may take. */
  readonly exportedOutput?: unknown
  /** The export of that name: how many milliseconds a call may run. */
  readonly timeoutMs?: unknown
  /** The export of that name: `true`, or a function of the input. */
  readonly needsApproval?: unknown
  /** `run` parses its input itself, so it gets the valid arguments as they were sent, not the schema's output. */
  readonly parsesInput?: true
  /** The object that defines the tool. It may have a `needsApproval` too. */
  readonly definition?: unknown
}

/** The default export of `b4:route/<pathname>`. It holds nothing that the route's scope withholds. */
export interface RouteModule<Tools = Readonly<Record<string, CompiledTool>>, Entry = object> extends RouteFacts {
  readonly pathname: string
  readonly kind: "agent" | "workflow" | "graph" | "chain"
  /** The namespace of the route's `index.ts`; empty for the implied `/` route. */
  readonly entry: Entry
  readonly tools: Tools
  readonly flavour: "b4" | "dawn"
}

/** Whether a route is called directly, or runs as a subagent. */
export type Role = keyof RouteFacts["capabilities"]

/** The `routes` export of `b4:routes`, or a part of it. */
export type RouteLoaders = Readonly<Record<string, () => Promise<RouteModule>>>
