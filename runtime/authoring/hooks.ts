// What the definitions of auth and of the middleware have in common.

export interface MiddlewareSetupContext {
  readonly appRoot: string
}

/** For what outlives a request, such as a database pool. */
export interface Lifecycle {
  /** Runs once, before the first request. If it throws, that request fails and the next one tries again. */
  readonly setup?: (ctx: MiddlewareSetupContext) => unknown
  /** Runs once at shutdown, unless `setup` never succeeded. */
  readonly dispose?: () => unknown
}

/** Throws if the first of `hooks` is missing, or on any other key, since a misspelt hook could be a skipped check. */
export function checkHooks(subject: string, definition: unknown, hooks: readonly [string, ...string[]]): void {
  const given: Record<string, unknown> = Object(definition)
  const isHook = (name: string): boolean => hooks.includes(name) && typeof given[name] === "function"
  const strays = Object.keys(given).filter((name) => given[name] !== undefined && !isHook(name))
  if (isHook(hooks[0]) && strays.length === 0) return
  const fault = strays.length > 0 ? `"${strays[0]}" is not one of those functions` : `"${hooks[0]}" is missing`
  throw new Error(`${subject} takes { ${hooks.join(", ")} }, and ${fault}.`)
}
