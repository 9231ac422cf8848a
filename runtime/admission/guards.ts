// A route's module lists the app's guards. Every adapter checks here that it was given each of them.

import type { AppGuard } from "../facts.js"
import type { RouteModule } from "../route.js"
import type { Caller } from "./owner.js"

/** The options that stand for guards. `false` goes without one on purpose. */
export interface GivenGuards {
  readonly config?: unknown
  readonly auth?: unknown
  readonly middleware?: unknown
}

/** Deny rules that apply only to built-in tools. */
const OF_BUILT_IN_TOOLS = /^permissions\.deny\.(?:bash|subagent|memory)$/

/** Throws if the app has a guard and `given` has `undefined` for it. An option that is no key of `given` is not checked. */
export function requireGuards(route: RouteModule, given: GivenGuards, hasBuiltInTools = false): void {
  for (const guard of route.guards ?? []) {
    const option = guard === "auth" || guard === "middleware" ? guard : "config"
    if (!(option in given) || given[option] !== undefined) continue
    if (!hasBuiltInTools && OF_BUILT_IN_TOOLS.test(guard)) continue
    throw new Error(`${route.pathname}: ${adviceOn(guard, route)}. To go without it, pass ${option}: false.`)
  }
}

/** For a host that sees no request, and so can't run auth or the middleware. It must be given their results. */
export function requireCaller(route: RouteModule, options: Omit<Caller, "middleware"> & GivenGuards): void {
  const { auth, middleware } = options
  if (auth || isMiddleware(middleware)) {
    throw new Error(`${route.pathname}: this host sees no request to guard. Pass it what admit() gives.`)
  }
  requireGuards(route, {
    auth: "principal" in options ? true : auth,
    middleware: "middleware" in options ? true : undefined,
  })
}

/** Tells the middleware itself from the context that it gives. */
export function isMiddleware(value: unknown): boolean {
  return typeof value === "function" || typeof Object(value).handle === "function"
}

function adviceOn(guard: AppGuard, { flavour }: RouteModule): string {
  if (guard !== "auth" && guard !== "middleware") {
    const setting = guard.startsWith("permissions.deny") ? "deny rules" : guard
    return `${flavour}.config.ts has ${setting}. Pass its default export as the option config`
  }
  const name = guard === "auth" ? "src/auth.ts" : "a middleware"
  return `the app has ${name}. Pass its default export as the option ${guard}, or on a host without requests, what admit() gives`
}
