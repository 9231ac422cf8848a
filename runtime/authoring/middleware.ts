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

/** An agent's run that has ended, rather than paused for approval. */
export interface FinishedRun {
  readonly routeId: string
  readonly threadId?: string
  /** What the middleware passed to `allow`. */
  readonly context?: Readonly<Record<string, unknown>>
  /** The model's closing text. Empty when a `returnDirect` tool ended the run. */
  readonly finalMessage: string
}

export interface Middleware {
  (request: MiddlewareRequest): MiddlewareResult | Promise<MiddlewareResult>
  /** Returning `reject()` fails the run. */
  readonly after?: (run: FinishedRun) => unknown
}

/** Declares the check that runs before every run: the default export of `src/middleware.ts`. */
export function defineMiddleware(
  middleware: Middleware | { readonly handle: Middleware; readonly after?: Middleware["after"] },
): Middleware {
  if (typeof middleware === "function") return middleware
  const { handle, after, ...others } = middleware
  // A hook that silently never ran could be a check that never ran.
  if (typeof handle !== "function" || Object.keys(others).length > 0) {
    throw new Error(
      `defineMiddleware takes a function or { handle, after }, not { ${Object.keys(middleware).join(", ")} }.`,
    )
  }
  return Object.assign((request: MiddlewareRequest) => handle(request), { after })
}

/** Lets the run go on. `context` becomes `ctx.middleware` in every tool, those of subagents too. */
export function allow(context?: Readonly<Record<string, unknown>>): MiddlewareResult {
  return context === undefined ? { action: "continue" } : { action: "continue", context }
}

/** Ends the run before any model or tool is called. */
export function reject(status: number, body?: unknown): MiddlewareResult {
  return body === undefined ? { action: "reject", status } : { action: "reject", status, body }
}
