export type Dialect = "three" | "four" | "mini"

export const MODULES: Record<Dialect, string> = { three: "zod/v3", four: "zod", mini: "zod/mini" }

/** A random schema. */
export interface Sample {
  code: string
  /** A random value that is in the schema or near it. `undefined` leaves a field out. */
  value(): unknown
  /** The code of a value that is surely in the schema. */
  valid?: string
  /** zod takes values that no schema should invite, as a coercion does. */
  takesMore?: boolean
}

/** zod/mini has functions where the others have methods. */
export function withChecks(dialect: Dialect, code: string, checks: string[]): string {
  if (dialect !== "mini" || checks.length === 0) return [code, ...checks].join(".")
  return `${code}.check(${checks.map((check) => `z.${check}`).join(", ")})`
}

export function withMethod(dialect: Dialect, code: string, name: string, ...args: string[]): string {
  if (dialect !== "mini") return `${code}.${name}(${args.join(", ")})`
  return `z.${name === "default" ? "_default" : name}(${[code, ...args].join(", ")})`
}
