// Validators recurse, so a value that could exhaust the stack is refused first.

import type { Validate } from "./index.js"

export const MAX_DEPTH = 128

export function limitDepth(validate: Validate): Validate {
  return async (args) =>
    isTooDeep(args) ? { issues: [{ path: [], message: `nested more than ${MAX_DEPTH} levels deep` }] } : validate(args)
}

export function isTooDeep(value: unknown): boolean {
  return typeof value === "object" && value !== null && isDeeperThan(value, MAX_DEPTH)
}

function isDeeperThan(value: object, limit: number): boolean {
  if (limit === 0) return true
  if (Array.isArray(value)) {
    for (const part of value)
      if (typeof part === "object" && part !== null && isDeeperThan(part, limit - 1)) return true
    return false
  }
  for (const key in value) {
    const part = (value as Record<string, unknown>)[key]
    if (typeof part === "object" && part !== null && isDeeperThan(part, limit - 1)) return true
  }
  return false
}
