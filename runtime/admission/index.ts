// Who may start a run: the app's `src/auth.ts`, and then its middleware. Every host that has requests goes through here.

import { AUTH_BRAND, type AuthDefinition, type AuthRequest, type B4Principal } from "../authoring/auth.js"
import { checkHooks, type Lifecycle } from "../authoring/hooks.js"
import {
  MIDDLEWARE_HOOKS,
  type MiddlewareAfterRun,
  type MiddlewareDefinition,
  type MiddlewareHandler,
  type MiddlewareRequest,
  type RejectResult,
} from "../authoring/middleware.js"
import { checkOAuth, type OAuthSettings } from "../authoring/oauth.js"
import type { RouteModule } from "../route.js"
import { isRecord } from "../values.js"
import { dispose, ensureSetUp } from "./lifecycle.js"
import type { Caller } from "./owner.js"

export interface AdmissionOptions {
  /** The default export of `src/auth.ts`, or the module, or `false` to go without it. */
  readonly auth?: unknown
  /** The default export of `src/middleware.ts`, or the module, or `false` to go without it. */
  readonly middleware?: unknown
  /** What `setup` is told. */
  readonly appRoot?: string
}

export interface Rejected {
  readonly rejection: Omit<RejectResult, "action">
}

export interface AdmissionRequest extends AuthRequest, Partial<Pick<MiddlewareRequest, "params" | "body">> {
  /** From a host that has authenticated already, so that `auth` is not to run. */
  readonly caller?: Caller
}

export interface Admission {
  readonly hasAuth: boolean
  readonly hasMiddleware: boolean
  readonly oauth?: OAuthSettings
  /** Whether something waits for `dispose`. */
  readonly needsDisposal: boolean
  authenticate(request: AuthRequest): Promise<Caller | Rejected>
  /** Authenticates, and then asks the middleware. Throws if either throws or returns an invalid value. */
  admit(route: Pick<RouteModule, "pathname" | "kind">, request: AdmissionRequest): Promise<Caller | Rejected>
  /** Present if the middleware has `after`. Gives the reply to send. */
  readonly after?: (run: MiddlewareAfterRun) => Promise<{ readonly finalMessage: string } | Rejected>
  dispose(): Promise<void>
}

const NOT_AUTHENTICATED: Rejected = { rejection: { status: 401, body: "Not authenticated" } }

/** Throws if `auth` or `middleware` has a form that would guard nothing. */
export function createAdmission(options: AdmissionOptions): Admission {
  const { appRoot = "." } = options
  const isAbsent = (guard: unknown): boolean => guard === undefined || guard === false
  const auth = isAbsent(options.auth) ? undefined : authOf(options.auth)
  const middleware = isAbsent(options.middleware) ? undefined : middlewareOf(options.middleware)
  const lifecycles: Lifecycle[] = [middleware, auth].filter((definition) => definition !== undefined)

  async function authenticate({ method, url, headers }: AuthRequest): Promise<Caller | Rejected> {
    if (!auth) return {}
    await ensureSetUp(auth, appRoot)
    const answer = await auth.authenticate({ method, url: withoutOrigin(url), headers })
    return rejectionIn(answer) ?? (AUTH_BRAND in auth ? definedCaller(answer) : plainCaller(answer))
  }

  async function admit(route: Pick<RouteModule, "pathname" | "kind">, request: AdmissionRequest) {
    const caller = request.caller ?? (await authenticate(request))
    if ("rejection" in caller) return caller
    // Both keys are always there, which tells an adapter that the guards have run.
    const admitted: Caller = { principal: undefined, middleware: undefined, ...caller }
    if (!middleware) return admitted
    await ensureSetUp(middleware, appRoot)
    const { method, url, headers, params = {}, body } = request
    const principal = caller.principal === undefined ? {} : { principal: caller.principal as B4Principal }
    const names = { assistantId: `${route.pathname}#${route.kind}`, routeId: route.pathname }
    const asked = { ...names, method, url: withoutOrigin(url), headers, params, body, ...principal }
    const result = await (typeof middleware === "function" ? middleware(asked) : middleware.handle(asked))
    if (result?.action === "continue") return { ...admitted, middleware: result.context }
    const rejected = rejectionIn(result)
    if (!rejected) throw new Error("The middleware must return allow() or reject().")
    return rejected
  }

  async function after(run: MiddlewareAfterRun): Promise<{ readonly finalMessage: string } | Rejected> {
    const result = await middleware?.after?.(run)
    const rejected = rejectionIn(result)
    if (rejected) return rejected
    const { finalMessage } = isRecord(result) && "finalMessage" in result ? result : run
    if (typeof finalMessage !== "string") throw new Error("The finalMessage that after returns must be a string.")
    return { finalMessage }
  }

  return {
    hasAuth: auth !== undefined,
    hasMiddleware: middleware !== undefined,
    oauth: auth?.oauth,
    needsDisposal: lifecycles.some((definition) => definition.dispose),
    authenticate,
    admit,
    ...(middleware?.after && { after }),
    async dispose() {
      for (const definition of lifecycles) await dispose(definition)
    },
  }
}

function withoutOrigin(url: string): string {
  return url.replace(/^\w+:\/\/[^/?#]*\/?/, "/")
}

function authOf(exported: unknown): AuthDefinition {
  const auth = isRecord(exported) && !("authenticate" in exported) ? exported.default : exported
  if (typeof Object(auth).authenticate !== "function") {
    throw new Error("src/auth.ts must default-export defineAuth({ authenticate }).")
  }
  checkOAuth((auth as AuthDefinition).oauth)
  return auth as AuthDefinition
}

/** Dawn also reads an export called `middleware`. */
function middlewareOf(exported: unknown): MiddlewareDefinition | (MiddlewareHandler & Partial<MiddlewareDefinition>) {
  const isModule = isRecord(exported) && ("default" in exported || "middleware" in exported)
  const middleware = isModule ? (exported.default ?? exported.middleware) : exported
  if (typeof middleware !== "function") checkHooks("A middleware is a function, or it", middleware, MIDDLEWARE_HOOKS)
  return middleware as MiddlewareDefinition
}

/** A status outside 300 to 599 becomes 403, since a client would take it for success. */
function rejectionIn(result: unknown): Rejected | undefined {
  if (!isRecord(result) || result.action !== "reject") return undefined
  const { status, body } = result
  // This throws on a name or a value that could break out of its header.
  const headers = isRecord(result.headers) && Object.fromEntries(new Headers(result.headers as Record<string, string>))
  const isRefusal = typeof status === "number" && Number.isInteger(status) && status >= 300 && status <= 599
  return {
    rejection: { status: isRefusal ? status : 403, ...(body !== undefined && { body }), ...(headers && { headers }) },
  }
}

function definedCaller(answer: unknown): Caller | Rejected {
  if (answer === undefined) return {}
  // A database look-up gives `null` for an unknown token.
  if (answer === null) return NOT_AUTHENTICATED
  if (isRecord(answer) && typeof answer.id === "string" && answer.id !== "") return { principal: answer }
  throw new Error("authenticate must return an object with a string id, undefined or reject().")
}

/** Without `defineAuth`, anything but a caller is a 401. */
function plainCaller(answer: unknown): Caller | Rejected {
  const identity = isRecord(answer) ? (answer.identity ?? answer.id) : undefined
  if (!isRecord(answer) || identity === "" || (typeof identity !== "string" && typeof identity !== "number")) {
    return NOT_AUTHENTICATED
  }
  return { principal: { permissions: [], ...answer, identity: String(identity) }, account: String(identity) }
}
