// The files of the benchmark's zod app.

export const common = `import { z } from "zod"

export const PAGE_LIMIT = 100
export const Money = z.object({
  cents: z.number().int().nonnegative().describe("In the smallest unit."),
  currency: z.enum(["EUR", "GBP", "USD"]),
})
export const Address = z.object({
  street: z.string().min(1),
  city: z.string().min(1),
  postcode: z.string().regex(/^[A-Z0-9 ]+$/).optional(),
})
export const paging = {
  cursor: z.string().optional().describe("From the last page."),
  limit: z.number().int().min(1).max(PAGE_LIMIT).default(20),
}
`

export const entity = (n: number): string => `import { z } from "zod"
import { Address, Money } from "./common.js"

const STATES = ["draft", "open", "closed${n}"] as const

export const Entity${n} = z.object({
  id: z.uuid().describe("Stable identifier."),
  title: z.string().min(1).max(200).describe("Name shown to people."),
  state: z.enum(STATES),
  total: Money,
  shipTo: Address.nullable(),
  tags: z.array(z.string()).max(20),
  extra: z.record(z.string(), z.string()).optional(),
})

export const Change${n} = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("rename"), title: z.string() }),
  z.object({ kind: z.literal("refund"), amount: Money, reason: z.string().optional() }),
])
`

function schema(n: number, e: number): [imported: string, expression: string] {
  switch (n % 4) {
    case 0:
      return ["paging", 'z.object({ query: z.string().min(2).describe("Words to look for."), ...paging })']
    case 1:
      return [
        `Entity${e}`,
        `Entity${e}.pick({ id: true, state: true }).extend({ note: z.string().max(500).optional() })`,
      ]
    case 2:
      return [`Entity${e}`, `Entity${e}.omit({ id: true }).partial()`]
    default:
      return [`Change${e}`, `z.object({ id: z.string(), changes: z.array(Change${e}).min(1) })`]
  }
}

export function tool(n: number, entities: number): string {
  const [imported, expression] = schema(n, (n * 7919) % entities)
  return `import { z } from "zod"
import { ${imported} } from "@acme/contracts"

export const schema = ${expression}.extend({ ref${n}: z.string().optional() })

/** Run operation ${n}. */
export default async (input: z.infer<typeof schema>) => {
  const response = await fetch("/v1/operations/${n}", { method: "POST", body: JSON.stringify(input) })
  return { status: response.status }
}
`
}
