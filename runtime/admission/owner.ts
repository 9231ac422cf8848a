// Whatever outlives a call is kept under the call's owner: threads, memories, moved results, notes, Always answers,
// sessions and pending approvals. A call without one is that of the only user of an app that has no accounts.

import { canonicalJson, isRecord } from "../values.js"

/** `local` is whoever runs an app that has accounts on a host that was told to do without them, such as stdio. */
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

/** `place` is the thread or the session, which is all that tells one visitor from another. */
export function ownerOf({ principal, account }: Caller, hasAuth: boolean, place = ""): Owner | undefined {
  if (account !== undefined) return `account:${account}`
  if (principal === undefined || principal === null)
    return hasAuth || principal === null ? `visitor:${place}` : undefined
  const id = isRecord(principal) ? (principal.id ?? principal.identity ?? principal) : principal
  return `account:${typeof id === "object" ? canonicalJson(id) : String(id)}`
}

export function isVisitor(owner: Owner | undefined): boolean {
  return owner?.startsWith("visitor:") === true
}
