import type { AppPrincipal } from "./app.js"
import { checkHooks, type Lifecycle } from "./hooks.js"
import type { RejectResult } from "./middleware.js"
import { checkOAuth, type OAuthSettings } from "./oauth.js"
import type { B4Register } from "./tool.js"

export interface AuthRequest {
  readonly method: string
  /** The path and the query, as in `/threads?limit=1`. */
  readonly url: string
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string>>
}

export interface B4PrincipalShape {
  readonly id: string
}

/** The type of what the app's `src/auth.ts` returns. */
export type B4Principal = B4Register extends { principal: infer Principal } ? Principal : AppPrincipal<B4PrincipalShape>

export type AuthResult<Principal = B4PrincipalShape> = Principal | RejectResult | null | undefined

/** The default export of `src/auth.ts`. */
export interface AuthDefinition<Principal = unknown> extends Lifecycle {
  authenticate(request: AuthRequest): AuthResult<Principal> | Promise<AuthResult<Principal>>
  /** Tells MCP clients where to sign in. To check their tokens is the job of `authenticate`. */
  readonly oauth?: OAuthSettings
  /** Accepted for B4's sake. toolc has no memory review. */
  canReviewMemory?(principal: Principal): boolean | Promise<boolean>
}

/** B4's own, so that either package's `defineAuth` will do. */
export const AUTH_BRAND = Symbol.for("b4run.auth")

/** Declares who is calling. `authenticate` gives the caller, `undefined` for a visitor, `null` for a 401, or `reject()`. */
export function defineAuth<Principal extends B4PrincipalShape>(
  definition: AuthDefinition<Principal>,
): AuthDefinition<Principal> {
  checkOAuth(definition?.oauth)
  checkHooks("defineAuth", { ...definition, authenticate: definition?.authenticate, oauth: undefined }, [
    "authenticate",
    "setup",
    "dispose",
    "canReviewMemory",
  ])
  return Object.freeze({ ...definition, [AUTH_BRAND]: true })
}
