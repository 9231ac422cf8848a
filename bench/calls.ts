// What a call costs beside its tool: validation, the rules, the context and the result.

import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { Ajv2020 } from "ajv/dist/2020.js"
import { z } from "zod"
import type { RouteModule } from "../runtime/route.js"
import { median } from "./measure.js"

const TOOL = `type Discount = { kind: "percent"; rate: number } | { kind: "fixed"; cents: number }
interface Line {
  /** @pattern ^[A-Z]+-\\d+$ */
  sku: string
  /**
   * @integer
   * @minimum 1
   */
  quantity: number
  unit: "piece" | "box" | "pallet"
  tags: string[]
  note?: string | null
  discount?: Discount
}
/** Place an order. */
export default (input: { customer: { id: string; name: string }; lines: Line[] }) => input.lines.length
`

const discount = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("percent"), rate: z.number() }),
  z.strictObject({ kind: z.literal("fixed"), cents: z.number() }),
])
const line = z.strictObject({
  sku: z.string().regex(/^[A-Z]+-\d+$/),
  quantity: z.int().min(1),
  unit: z.enum(["piece", "box", "pallet"]),
  tags: z.array(z.string()),
  note: z.string().nullable().optional(),
  discount: discount.optional(),
})
const order = z.strictObject({ customer: z.strictObject({ id: z.string(), name: z.string() }), lines: z.array(line) })

const input: unknown = JSON.parse(
  JSON.stringify({
    customer: { id: "c-1", name: "The corner shop" },
    lines: Array.from({ length: 55 }, (_, index) => ({
      sku: `BOOK-${1000 + index}`,
      quantity: index + 1,
      unit: "box",
      tags: ["new", "signed"],
      note: index % 2 ? null : "Keep dry.",
      discount: index % 3 ? { kind: "percent", rate: 0.1 } : { kind: "fixed", cents: 50 },
    })),
  }),
)

async function microseconds(run: () => boolean | Promise<boolean>): Promise<number> {
  const [calls, started] = [2000, performance.now()]
  for (let call = 0; call < calls; call++) assert(await run())
  return ((performance.now() - started) * 1000) / calls
}

export async function callOverhead(bin: string, root: string): Promise<Record<string, number>> {
  mkdirSync(join(root, "src/tools"), { recursive: true })
  writeFileSync(join(root, "package.json"), '{ "type": "module" }')
  writeFileSync(join(root, "src/tools/order.ts"), TOOL)
  execFileSync(bin, ["typegen", "--cwd", root], { stdio: ["ignore", "ignore", "inherit"] })
  const compiled = JSON.parse(readFileSync(join(root, ".b4/routes/index/tools.json"), "utf8")).order
  const rules = { version: 1, allow: { bash: ["git status"] }, deny: { tool: ["erase"] } }
  writeFileSync(join(root, ".b4/permissions.json"), JSON.stringify(rules))

  // The built package, since tsx adds a call to every closure that it compiles.
  const built = new URL("../dist/runtime/pipeline/index.js", import.meta.url).href
  const { createTools }: typeof import("../runtime/pipeline/index.js") = await import(built)
  const tools = { order: { ...compiled, run: () => "Placed." } }
  const route = { pathname: "/", flavour: "b4", entry: {}, tools } as unknown as RouteModule
  const [tool] = createTools(route, { appRoot: root })
  assert(tool)
  // A file of rules that has only just changed is read for every call.
  await setTimeout(2100)
  const ajv = new Ajv2020({ strict: false }).compile(compiled.parameters)

  const subjects = Object.entries({
    callUs: async () => (await tool.call(input)).status === "completed",
    validateUs: async () => !(await tool.validate(input)).issues,
    zodUs: () => order.safeParse(input).success,
    ajvUs: () => ajv(input),
  })
  const times = subjects.map((): number[] => [])
  for (let round = 0; round < 9; round++) {
    for (const [at, [, run]] of subjects.entries()) times[at]?.push(await microseconds(run))
  }
  const medians = subjects.map(([name], at) => [name, median(times[at] ?? [])])
  return { inputBytes: JSON.stringify(input).length, ...Object.fromEntries(medians) }
}
