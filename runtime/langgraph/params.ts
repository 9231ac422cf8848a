// The values of a route's `[param]` segments.

import type { RouteModule } from "../route.js"
import { isStringArray } from "../values.js"
import type { Run } from "./run.js"

export function paramNames({ pathname }: RouteModule): string[] {
  return [...pathname.matchAll(/\[+(?:\.\.\.)?([^\]]+)\]/g)].flatMap(([, name]) => name ?? [])
}

/** Params are fields of the input. They are state too, so a thread keeps them. */
export function paramsOf(route: RouteModule, fields: Record<string, unknown>): Run["params"] {
  const names = paramNames(route)
  const given = names.filter((name) => typeof fields[name] === "string" || isStringArray(fields[name]))
  return names.length > 0
    ? Object.freeze(Object.fromEntries(given.map((name) => [name, fields[name] as string])))
    : undefined
}
