import { absoluteRoot } from "#platform"
import { requireGuards } from "../admission/guards.js"
import { type Caller, type Owner, ownerOf } from "../admission/owner.js"
import { createPolicy, type Policy } from "../permissions/policy.js"
import type { RouteModule } from "../route.js"
import { Scope } from "./scope.js"
import type { AppOptions } from "./types.js"
import { type Workspace, workspaceOf } from "./workspace.js"

export interface PipelineOptions extends AppOptions {
  /** Whether callers are authenticated. The default is whether the app has auth. */
  readonly auth?: unknown
}

/** What the tools of one route share. */
export interface Pipeline {
  readonly route: RouteModule
  readonly appRoot: string
  readonly workspace: Workspace
  readonly scope: Scope
  readonly policy: Policy
  /** `session` is the id of the call's thread or MCP session. */
  ownerOf(caller: Caller, session?: string): Owner | undefined
  /** Recognises a host's own exception, such as LangGraph's interrupt, which must pass through a call unchanged. */
  readonly isControlFlow?: (thrown: unknown) => boolean
}

export function createPipeline(route: RouteModule, app: PipelineOptions, hasBuiltInTools = false): Pipeline {
  requireGuards(route, { config: app.config }, hasBuiltInTools)
  const config = app.config || undefined
  const appRoot = absoluteRoot(app.appRoot ?? ".")
  const hasAuth = Boolean(app.auth ?? route.guards?.includes("auth"))
  const local = app.auth === false && route.guards?.includes("auth") ? "local" : undefined
  return {
    route,
    appRoot,
    workspace: workspaceOf(appRoot, config),
    policy: createPolicy(route, appRoot, app.appRoot !== undefined, config),
    scope: new Scope(route),
    ownerOf: (caller, session) => ownerOf(caller, hasAuth, session) ?? local,
  }
}
