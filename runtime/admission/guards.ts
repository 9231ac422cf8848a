// An app's guards hold on every way in. A route's module lists them, and every adapter comes here with what it was given.

import type { AppGuard } from "../facts.js"
import type { RouteModule } from "../route.js"
import type { Caller } from "./owner.js"

/** The options that stand for guards. `false` goes without one on purpose. */
export interface GivenGuards {
  readonly config?: unknown
  readonly auth?: unknown
  readonly middleware?: unknown
}

/** Only the built-in tools meet these rules. */
const OF_BUILT_IN_TOOLS = /^permissions\.deny\.(?:bash|subagent|memory|clientTool)$/

/** Throws if the app has a guard whose option is among the keys of `given`, and is `undefined`. */
export function requireGuards(route: RouteModule, given: GivenGuards, hasBuiltInTools = false): void {
  for (const guard of route.guards ?? []) {
    const option = guard === "auth" || guard === "middleware" ? guard : "config"
    if (!(option in given) || given[option] !== undefined) continue
    if (!hasBuiltInTools && OF_BUILT_IN_TOOLS.test(guard)) continue
    throw new Error(`${route.pathname}: ${adviceOn(guard, route)}. To go without it, pass ${option}: false.`)
  }
}

/** For a host that sees no request, and so can't run auth or the middleware. It has to be told what they said. */
export function requireCaller(route: RouteModule, options: Omit<Caller, "middleware"> & GivenGuards): void {
  const { auth, middleware } = options
  if (auth || typeof middleware === "function" || typeof Object(middleware).handle === "function") {
    throw new Error(`${route.pathname}: this host sees no request to guard. Pass it what admit() gives.`)
  }
  requireGuards(route, {
    auth: "principal" in options ? true : auth,
    middleware: "middleware" in options ? true : undefined,
  })
}

function adviceOn(guard: AppGuard, { flavour }: RouteModule): string {
  if (guard !== "auth" && guard !== "middleware") {
    const setting = guard.startsWith("permissions.deny") ? "deny rules" : guard
    return `${flavour}.config.ts has ${setting}. Pass its default export as the option config`
  }
  const name = guard === "auth" ? "src/auth.ts" : "a middleware"
  return `the app has ${name}. Pass its default export as the option ${guard}, or on a host without requests, what admit() gives`
}
