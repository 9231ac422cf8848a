// Who is behind a run. LangGraph's server puts its user in the run's config, where a client can write too.

import type { Caller } from "../admission/owner.js"
import { isRecord } from "../values.js"

/** The server adds fields to its user and replaces `permissions`, so the app's caller travels whole under this key. */
const PRINCIPAL = "__toolc_principal"

export interface ServerUser {
  readonly identity: string
  readonly permissions: string[]
  readonly [field: string]: unknown
}

export function userOf({ principal, account }: Caller): ServerUser {
  if (!isRecord(principal))
    return { identity: "anonymous", permissions: [], is_authenticated: false, [PRINCIPAL]: null }
  return { permissions: [], ...principal, identity: account ?? String(principal.id), [PRINCIPAL]: principal }
}

export function callerOf(user: unknown): Caller {
  if (!isRecord(user)) return { principal: user ?? undefined }
  const principal = PRINCIPAL in user ? user[PRINCIPAL] : user
  if (principal === null) return {}
  return { principal, ...(typeof user.identity === "string" && { account: user.identity }) }
}

/** The server sets these after it has merged in what a client sent. */
export function isOnServer(configurable: Record<string, unknown>): boolean {
  return configurable.graph_id !== undefined && configurable.assistant_id !== undefined
}
