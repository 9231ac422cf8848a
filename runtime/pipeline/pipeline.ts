import { absoluteRoot } from "#platform"
import { createPolicy, type Policy } from "../permissions/policy.js"
import type { RouteModule } from "../route.js"
import { Scope } from "./scope.js"
import type { AppOptions } from "./types.js"
import { type Workspace, workspaceOf } from "./workspace.js"

/** What the tools of one route share. */
export interface Pipeline {
  readonly route: RouteModule
  readonly appRoot: string
  readonly workspace: Workspace
  readonly scope: Scope
  readonly policy: Policy
  /** Recognises what a host throws through a tool to steer its run, which is no failure of the tool. */
  readonly isControlFlow?: (thrown: unknown) => boolean
}

export function createPipeline(route: RouteModule, app: AppOptions, hasBuiltInTools = false): Pipeline {
  requireConfig(route, app.config, hasBuiltInTools)
  const appRoot = absoluteRoot(app.appRoot ?? ".")
  const policy = createPolicy(appRoot, route.flavour, app.config)
  return { route, appRoot, workspace: workspaceOf(appRoot, app.config), policy, scope: new Scope(route) }
}

/** Only the built-in tools meet these rules. */
const BUILT_IN_RULES = ["bash", "subagent", "memory", "clientTool"]

/** A host that was not handed the config would pass over its deny rules. */
function requireConfig(route: RouteModule, config: unknown, hasBuiltInTools: boolean): void {
  const appliesHere = (key: string): boolean => hasBuiltInTools || !BUILT_IN_RULES.includes(key)
  if (config || !route.configDenies?.some(appliesHere)) return
  throw new Error(
    `${route.pathname}: ${route.flavour}.config.ts has deny rules. Pass its default export as the option config.`,
  )
}
