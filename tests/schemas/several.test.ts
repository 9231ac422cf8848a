// One file with a tool of each framework, behind a scope that withholds one of them.

import { expect, test } from "vitest"
import { HOSTS } from "../guards/hosts.js"
import { agentFile } from "../runtime/app.js"
import { linkPackages } from "../support/files.js"
import { toolc } from "../support/toolc.js"
import { appWith, loadBuilt, reported, typeErrors, ZOD } from "./app.js"

const TOOLS = `${ZOD}
import { DynamicStructuredTool, tool as langChainTool } from "@langchain/core/tools"
import { createTool } from "@mastra/core/tools"
import { tool } from "ai"

// Parsing a value twice would show.
const schema = z.object({ n: z.number().max(9).transform((n) => n * 10) })
const defineTool = <T>(definition: T): T => definition
const settings = { description: "Scale.", schema }

export const own = defineTool({
  description: "Scale.",
  inputSchema: schema.shape,
  factor: 1,
  timeoutMs: 60_000,
  async handler(this: { factor: number }, { n }: { n: number }) { return n * this.factor },
})
export const grouped = { sdk: tool({ description: "Scale.", inputSchema: schema, execute: async ({ n }) => n }) }
const withClient = (client: { add: number }) =>
  langChainTool(async ({ n }) => [n + client.add, "artifact"], { name: "chain", ...settings, responseFormat: "content_and_artifact" })
export const listed = [
  withClient({ add: 0 }),
  new DynamicStructuredTool({ name: "instance", ...settings, func: async ({ n }) => n }),
] as const
export const scale = createTool({ id: "mastra", description: "Scale.", inputSchema: schema, execute: async ({ n }) => n })
export const late = { description: Date.now() > 0 ? "From the run." : "", run: () => 1 }
export const erase = { description: "Erase.", run: () => "erased" }
`
const NAMES = ["chain", "instance", "mastra", "own", "sdk"]

function built() {
  const root = appWith(
    { all: TOOLS },
    {
      "src/app/shop/index.ts": agentFile('tools: { deny: ["erase"], approve: ["sdk"] }'),
      "src/uses.ts": `import virtual from "b4:route/shop"
        import type { RouteTools } from "b4:routes"
        import { createTools } from "toolc/runtime"
        import built from "../.b4/build/modules/shop.js"
        declare const tools: RouteTools<"/shop">
        export const hosted = [createTools(built), createTools(virtual)]
        export const results: number[] = [await tools.own({ n: 1 }), await tools.sdk({ n: 1 }), await tools.late()]
        ${NAMES.map((name) => `tools.${name}({ n: 1 })\n// @ts-expect-error\ntools.${name}({ n: "1" })`).join("\n")}
        // @ts-expect-error: it is withheld
        tools.erase()`,
    },
  )
  linkPackages(root, ["@mastra"])
  expect(reported(root, "build", "--no-checker")).toEqual(["unknown-description all.ts:26"])
  return root
}

test("each is shown its schema, and is called as its framework would call it", async () => {
  const root = built()
  const { tools, manifest } = await loadBuilt(root)
  expect(Object.keys(tools)).toEqual([...NAMES, "late"].sort())
  for (const name of NAMES) {
    expect(manifest[name].parameters.properties, name).toEqual({ n: { type: "number", maximum: 9 } })
    expect(await tools[name].call({ n: 2 }, { decision: "once" }), name).toMatchObject({ output: 20 })
    expect((await tools[name].call({ n: 10 })).status).toBe("invalid")
  }
  expect([manifest.late.description, tools.late.description]).toEqual(["", "From the run."])
  expect(toolc(root, "call", "chain", '{"n":3}').stdout).toContain("30")
  expect(typeErrors(root)).toBe("")
})

test("on every host, a gate and a withholding hold for one tool of a file", async () => {
  const appRoot = built()
  const { route } = await loadBuilt(appRoot)
  expect(route.tools).not.toHaveProperty("erase")
  for (const [name, host] of Object.entries(HOSTS)) {
    const calls = NAMES.map((tool) => [tool, { n: 2 }])
    const told = await host({ route, options: { appRoot }, calls, approves: () => false })
    expect(
      told.map((text) => String(text) === "20"),
      name,
    ).toEqual(NAMES.map((tool) => tool !== "sdk"))
  }
})
