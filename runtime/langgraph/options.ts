import type { BaseCheckpointSaver, BaseStore } from "@langchain/langgraph"
import type { B4Middleware } from "../authoring/middleware.js"
import { createPipeline, type Pipeline } from "../pipeline/pipeline.js"
import type { AppOptions } from "../pipeline/types.js"
import type { RouteLoaders, RouteModule } from "../route.js"
import type { ModelChoice } from "./model.js"

export interface GraphOptions extends AppOptions {
  /** The default export of `src/auth.ts`, for runs that no server has authenticated, or `false` to go without it. */
  readonly auth?: unknown
  /** `langgraph.json` names an `auth` that is not toolc's, so the server's user is the principal. */
  readonly serverAuth?: boolean
  /** The default export of `src/middleware.ts`, or `false` to go without it. */
  readonly middleware?: B4Middleware | false
  /** Loaders for the route's subagents and theirs. */
  readonly routes?: RouteLoaders
  /** Replaces the descriptors' models. It can also be set as `model` in the config. */
  readonly model?: ModelChoice
  /** Approvals need one, and a `thread_id`. LangGraph's server brings its own. */
  readonly checkpointer?: BaseCheckpointSaver
  /** Where `remember` saves. LangGraph's server brings its own. */
  readonly store?: BaseStore
}

/** Whether callers are authenticated, by toolc or by the server's own `auth`. */
export function hasAuth(route: RouteModule, { auth, serverAuth }: GraphOptions): boolean {
  return Boolean(auth ?? (serverAuth || route.guards?.includes("auth")))
}

export function graphPipeline(route: RouteModule, options: GraphOptions, hasBuiltInTools = false): Pipeline {
  return createPipeline(route, { ...options, auth: hasAuth(route, options) }, hasBuiltInTools)
}
