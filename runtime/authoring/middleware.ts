export interface MiddlewareRequest {
  readonly assistantId: string
  readonly routeId: string
  readonly method: string
  readonly url: string
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string>>
  readonly params: Readonly<Record<string, string | readonly string[]>>
  readonly body?: unknown
}

export type MiddlewareResult =
  | { readonly action: "continue"; readonly context?: Readonly<Record<string, unknown>> }
  | { readonly action: "reject"; readonly status: number; readonly body?: unknown }

export type Middleware = (request: MiddlewareRequest) => MiddlewareResult | Promise<MiddlewareResult>

/** Declares the check that runs before every run: the default export of `src/middleware.ts`. */
export function defineMiddleware(middleware: Middleware): Middleware {
  return middleware
}

/** Lets the run go on. `context` becomes `ctx.middleware` in every tool, those of subagents too. */
export function allow(context?: Readonly<Record<string, unknown>>): MiddlewareResult {
  return context === undefined ? { action: "continue" } : { action: "continue", context }
}

/** Ends the run before any model or tool is called. */
export function reject(status: number, body?: unknown): MiddlewareResult {
  return body === undefined ? { action: "reject", status } : { action: "reject", status, body }
}
