import type { B4Principal } from "./auth.js"
import type { Lifecycle } from "./hooks.js"
import { checkHooks } from "./hooks.js"

export interface MiddlewareRequest {
  readonly assistantId: string
  readonly routeId: string
  readonly method: string
  readonly url: string
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string>>
  readonly params: Readonly<Record<string, string | readonly string[]>>
  readonly body?: unknown
  /** What `src/auth.ts` returned. Absent for an anonymous caller. */
  readonly principal?: B4Principal
}

export interface ContinueResult {
  readonly action: "continue"
  readonly context?: Readonly<Record<string, unknown>>
}

/** What `allow` gives, with the type that `ctx.middleware` gets. */
export interface AllowResult<Context, Keys = [Context] extends [never] ? never : keyof Context> {
  readonly action: "continue"
  readonly context?: Context
  /** Never set. Without it, TypeScript would merge a result into one that has fewer fields. */
  readonly "~keys"?: Keys
}

export interface RejectResult {
  readonly action: "reject"
  readonly status: number
  readonly body?: unknown
  readonly headers?: Readonly<Record<string, string>>
}

export type MiddlewareResult = ContinueResult | RejectResult

export type MiddlewareHandler<Result = MiddlewareResult> = (request: MiddlewareRequest) => Result | Promise<Result>

/** An agent's run that has ended, rather than paused for approval. */
export interface FinishedRun {
  readonly routeId: string
  readonly threadId?: string
  /** What the middleware passed to `allow`. */
  readonly context?: Readonly<Record<string, unknown>>
  /** The model's closing text. Empty when a `returnDirect` tool ended the run. */
  readonly finalMessage: string
}

/** What `after` gets. */
export interface MiddlewareAfterRun extends FinishedRun {
  readonly assistantId: string
  readonly runId: string
  /** The conversation, up to the user's last message. */
  readonly messages: readonly { readonly role: string; readonly content: string; readonly id?: string }[]
}

/** `{ finalMessage }` replaces the reply, and `reject()` fails the run. */
export type MiddlewareAfterResult = { readonly finalMessage: string } | RejectResult | undefined

/** It may return a `MiddlewareAfterResult`, or a promise of one. */
export type MiddlewareAfterHook = (run: MiddlewareAfterRun) => unknown

export interface MiddlewareDefinition<Result = MiddlewareResult> extends Lifecycle {
  readonly handle: MiddlewareHandler<Result>
  readonly after?: MiddlewareAfterHook
}

export interface Middleware<Result = MiddlewareResult> extends Omit<MiddlewareDefinition, "handle"> {
  (request: MiddlewareRequest): Result | Promise<Result>
}

/** Either form of the default export of `src/middleware.ts`. */
export type B4Middleware<Result = MiddlewareResult> = Middleware<Result> | MiddlewareDefinition<Result>

/** Declares the check that runs before every run: the default export of `src/middleware.ts`. */
export function defineMiddleware<Result extends MiddlewareResult>(
  definition: MiddlewareDefinition<Result>,
): Middleware<Result> & MiddlewareDefinition<Result>
export function defineMiddleware<Result extends MiddlewareResult>(middleware: B4Middleware<Result>): Middleware<Result>
export function defineMiddleware(middleware: B4Middleware): Middleware {
  if (typeof middleware === "function") return middleware
  checkHooks("defineMiddleware", middleware, MIDDLEWARE_HOOKS)
  return Object.assign((request: MiddlewareRequest) => middleware.handle(request), middleware)
}

export const MIDDLEWARE_HOOKS = ["handle", "after", "setup", "dispose"] as const

/** Lets the run go on. `context` becomes `ctx.middleware` in every tool, those of subagents too. */
export function allow<Context extends Readonly<Record<string, unknown>> = never>(
  context?: Context,
): AllowResult<Context> {
  return context === undefined ? { action: "continue" } : { action: "continue", context }
}

/** Ends the request with that status, before any model or tool is called. */
export function reject(status: number, body?: unknown, { headers }: Pick<RejectResult, "headers"> = {}): RejectResult {
  return { action: "reject", status, ...(body !== undefined && { body }), ...(headers && { headers }) }
}
