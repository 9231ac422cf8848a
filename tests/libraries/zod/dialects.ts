export type Dialect = "three" | "four" | "mini"

/** zod/mini has functions where the others have methods. */
export function withChecks(dialect: Dialect, code: string, checks: string[]): string {
  if (dialect !== "mini" || checks.length === 0) return [code, ...checks].join(".")
  return `${code}.check(${checks.map((check) => `z.${check}`).join(", ")})`
}

export function withMethod(dialect: Dialect, code: string, name: string, ...args: string[]): string {
  if (dialect !== "mini") return `${code}.${name}(${args.join(", ")})`
  return `z.${name === "default" ? "_default" : name}(${[code, ...args].join(", ")})`
}
