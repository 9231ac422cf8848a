// The app's `src/auth.ts` as the authentication of LangGraph's server.

import { createAdmission, type Rejected } from "../admission/index.js"
import { isRecord } from "../values.js"
import { disposeAtShutdown } from "./shutdown.js"

/** The server's user. It adds fields of its own and replaces `permissions`, so the app's caller travels whole inside. */
export interface ServerUser {
  readonly identity: string
  readonly permissions: string[]
  readonly [field: string]: unknown
}

const PRINCIPAL = "__toolc_principal"

/** The argument of `new Auth().authenticate(…)`. `definition` is the default export of `src/auth.ts`. */
export function createAuthenticator(
  definition: unknown,
  appRoot = process.cwd(),
): (request: Request) => Promise<ServerUser> {
  const admission = createAdmission({ auth: definition ?? null, appRoot })
  disposeAtShutdown(admission)
  return async ({ method, url, headers }) => {
    const caller = await admission.authenticate({ method, url, headers: Object.fromEntries(headers) })
    if ("rejection" in caller) throw httpError(caller)
    const { principal } = caller
    if (!admission.allowsAnonymous) return principal as ServerUser
    if (!isRecord(principal)) {
      return { identity: "anonymous", permissions: [], is_authenticated: false, [PRINCIPAL]: null }
    }
    return { permissions: [], ...principal, identity: String(principal.id), [PRINCIPAL]: principal }
  }
}

/** Reads what the server puts in a run's config. `owner` stays the same when the caller's other fields change. */
export function callerOf(user: unknown): { readonly principal?: unknown; readonly owner?: unknown } {
  if (!isRecord(user)) return { principal: user, owner: user }
  const principal = PRINCIPAL in user ? user[PRINCIPAL] : user
  return principal === null ? {} : { principal, owner: user.identity ?? user }
}

/** The server answers with any error that has a status and headers, and sends its message as the body. */
function httpError({ rejection: { status, body = "Rejected" } }: Rejected): Error {
  const isText = typeof body === "string"
  const headers = isText ? {} : { "content-type": "application/json" }
  return Object.assign(new Error(isText ? body : JSON.stringify(body)), { status, headers })
}
