// The text of the benchmark's tools and contracts: five styles of input, over types behind a barrel.

export const common = `export interface Audit {
  readonly createdAt: string
  readonly createdBy: string
}
export interface Money {
  readonly cents: number
  readonly currency: "EUR" | "GBP" | "USD"
}
export interface Address {
  readonly street: string
  readonly city: string
  readonly postcode?: string
}
export interface Page<Filter> {
  readonly filter: Filter
  readonly cursor?: string
}
`

export const entity = (n: number): string => `import type { Address, Audit, Money } from "./common.js"

export const STATES_${n} = ["draft", "open", "held", "closed${n}"] as const
export type State${n} = (typeof STATES_${n})[number]

/** A record of kind ${n}. */
export interface Entity${n} extends Audit {
  /** Stable identifier. */
  readonly id: string
  /** Name shown to people. */
  readonly title: string
  /** Where the record is in its life cycle. */
  readonly state: State${n}
  readonly total: Money
  readonly shipTo: Address | null
  readonly tags: readonly string[]
  readonly extra${n}?: Record<string, string>
}

export type Change${n} =
  | { readonly kind: "rename"; readonly title: string }
  | { readonly kind: "move"; readonly to: Address }
  | { readonly kind: "refund"; readonly amount: Money; readonly reason?: string }
`

const inputs: ((entity: number) => [imports: string[], type: string])[] = [
  (e) => [
    [],
    `{
  /** Words to look for. */
  readonly query: string
  /** Most results to return. */
  readonly limit?: number
  readonly order?: "newest" | "oldest" | "rank${e}"
}`,
  ],
  (e) => [[`Entity${e}`], `Pick<Entity${e}, "id" | "state"> & { readonly note?: string }`],
  (e) => [[`Entity${e}`], `Omit<Entity${e}, "id" | "createdAt" | "createdBy">`],
  (e) => [[`Change${e}`], `{ readonly id: string; readonly changes: readonly Change${e}[] }`],
  (e) => [[`Entity${e}`, "Page"], `Page<Partial<Pick<Entity${e}, "title" | "state" | "tags">>>`],
]

export function tool(n: number, entities: number): string {
  const [names, input] = inputs[n % inputs.length]?.((n * 7919) % entities) ?? [[], "{}"]
  const imports = names.length ? `import type { ${names.join(", ")} } from "@acme/contracts"\n\n` : ""
  return `${imports}type Input = ${input} & { readonly ref${n}?: string }

const ENDPOINT = "/v1/operations/${n}"

function summarize(rows: readonly { id: string; score: number }[]) {
  const best = [...rows].sort((left, right) => right.score - left.score).slice(0, 5)
  return { count: rows.length, best: best.map((row) => row.id) }
}

/** Run operation ${n} and report the best matches. */
export default async (input: Input, ctx: { readonly signal: AbortSignal }) => {
  const response = await fetch(ENDPOINT, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(input),
    signal: ctx.signal,
  })
  if (!response.ok) {
    throw new Error(\`operation ${n} failed with status \${response.status}\`)
  }
  const rows = (await response.json()) as { id: string; score: number }[]
  return { operation: ${n}, ...summarize(rows) }
}
`
}
