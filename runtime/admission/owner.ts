// Whatever outlives a call is kept under the call's owner: threads, memories, moved results, notes, Always answers,
// sessions and pending approvals. In an app without auth a call has no owner, and all callers share everything.

import { canonicalJson, isRecord } from "../values.js"

/** `local` is the caller where an app that has auth is served without it, as over stdio. */
export type Owner = `account:${string}` | `visitor:${string}` | "local"

/** Who is calling. */
export interface Caller {
  /** What tools get as `ctx.principal`. `null` is a visitor, and so is `undefined` in an app that has auth. */
  readonly principal?: unknown
  /** What tools get as `ctx.middleware`. */
  readonly middleware?: Readonly<Record<string, unknown>>
  /** The id under which the caller's data is kept. The default is the principal's `id`. */
  readonly account?: string
}

/** `session` is the id of the thread or the MCP session, which is all that tells one visitor from another. */
export function ownerOf({ principal, account }: Caller, hasAuth: boolean, session = ""): Owner | undefined {
  if (account !== undefined) return `account:${account}`
  if (principal === undefined || principal === null)
    return hasAuth || principal === null ? `visitor:${session}` : undefined
  const id = isRecord(principal) ? (principal.id ?? principal.identity ?? principal) : principal
  return `account:${typeof id === "object" ? canonicalJson(id) : String(id)}`
}

export function isVisitor(owner: Owner | undefined): boolean {
  return owner?.startsWith("visitor:") === true
}
