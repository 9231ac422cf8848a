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
  /** `place` is the call's thread or session. */
  ownerOf(caller: Caller, place?: string): Owner | undefined
  /** Recognises what a host throws through a tool to steer its run, which is no failure of the tool. */
  readonly isControlFlow?: (thrown: unknown) => boolean
}

export function createPipeline(route: RouteModule, app: PipelineOptions, hasBuiltInTools = false): Pipeline {
  requireGuards(route, { config: app.config }, hasBuiltInTools)
  const config = app.config || undefined
  const appRoot = absoluteRoot(app.appRoot ?? ".")
  const hasAuth = Boolean(app.auth ?? route.guards?.includes("auth"))
  const nobody = app.auth === false && route.guards?.includes("auth") ? "local" : undefined
  return {
    route,
    appRoot,
    workspace: workspaceOf(appRoot, config),
    policy: createPolicy(route, appRoot, app.appRoot !== undefined, config),
    scope: new Scope(route),
    ownerOf: (caller, place) => ownerOf(caller, hasAuth, place) ?? nobody,
  }
}
