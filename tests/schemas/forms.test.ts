// Tools written for other frameworks, compiled without the checker and run through the built route module.

import { expect, test } from "vitest"
import { appWith, echoTool, loadBuilt, reported, typeErrors, ZOD } from "./app.js"

const SHAPE = '{ query: z.string().min(2).describe("Words."), limit: z.number().int().default(10) }'
const SDK = `${ZOD}\nimport { tool } from "ai"`

const FORMS = {
  bare: echoTool(ZOD, SHAPE, "{ query: string; limit: number }"),
  object: `${ZOD}
    const schema = z.object(${SHAPE})
    export default { description: "Echo.", schema, run: async (input: z.infer<typeof schema>) => input }`,
  sdk: `${SDK}
    export default tool({ description: "Echo.", inputSchema: z.object(${SHAPE}), execute: async (input) => input })`,
  three: echoTool('import { z } from "zod/v3"', `z.object(${SHAPE})`),
  mini: echoTool(
    'import * as z from "zod/mini"',
    'z.object({ query: z.string().check(z.minLength(2), z.describe("Words.")), limit: z._default(z.int(), 10) })',
  ),
}

const PARAMETERS = {
  type: "object",
  properties: {
    query: { type: "string", minLength: 2, description: "Words." },
    limit: { type: "integer", default: 10 },
  },
  required: ["query"],
  additionalProperties: false,
}

test.each(Object.entries(FORMS))(
  "%s shows its input side, validates, and gives the tool zod's output",
  async (_, act) => {
    const root = appWith({ act })
    expect(reported(root, "build", "--no-checker")).toEqual([])
    const { tools, manifest } = await loadBuilt(root)
    expect(manifest.act).toEqual({ description: "Echo.", parameters: PARAMETERS })
    expect(tools.act.parameters).toEqual(PARAMETERS)
    expect(await tools.act.call({ query: "ab" })).toMatchObject({ output: { query: "ab", limit: 10 } })
    expect(await tools.act.call({ query: "a" })).toMatchObject({
      status: "invalid",
      text: expect.stringContaining("input.query"),
    })
  },
)

test("the module and the declarations keep each form's types", () => {
  const uses = Object.keys(FORMS).map(
    (name) => `
    export const ${name}: number[] = [
      (await tools.${name}({ query: "a", limit: 1 })).limit,
      (await built.tools.${name}.run({ query: "a", limit: 1 }, ...rest(built.tools.${name}.run))).limit,
      (await virtual.tools.${name}.run({ query: "a", limit: 1 }, ...rest(virtual.tools.${name}.run))).limit,
    ]
    // @ts-expect-error: the query is a string
    tools.${name}({ query: 1, limit: 1 })
    // @ts-expect-error: the result has no such field
    void (await tools.${name}({ query: "a", limit: 1 })).absent`,
  )
  const root = appWith(FORMS, {
    "src/uses.ts": `import virtual from "b4:route/shop"
    import type { RouteTools } from "b4:routes"
    import { createToolSet } from "toolc/ai"
    import { createTools } from "toolc/runtime"
    import built from "../.b4/build/modules/shop.js"
    declare const tools: RouteTools<"/shop">
    declare function rest<Rest extends unknown[]>(run: (input: never, ...rest: Rest) => unknown): Rest
    export const hosted = [createTools(built), createTools(virtual), createToolSet(built), createToolSet(virtual)]
    ${uses.join("\n")}`,
  })
  expect(reported(root, "build")).toEqual([])
  expect(typeErrors(root)).toBe("")
})

test("the AI SDK's `execute` gets the call's id, signal and context, and its last yield is the result", async () => {
  const act = `${SDK}
    export default tool({
      description: "Count.",
      inputSchema: z.object({}),
      async *execute(_, { toolCallId, abortSignal, context }) {
        yield "working"
        yield { toolCallId, hasSignal: abortSignal === context.signal, threadId: context.threadId }
      },
    })`
  const root = appWith({ act })
  expect(reported(root, "build")).toEqual([])
  const { tools } = await loadBuilt(root)
  const { output } = await tools.act.call({}, { toolCallId: "call_1", threadId: "t1" })
  expect(output).toEqual({ toolCallId: "call_1", hasSignal: true, threadId: "t1" })
})

const withSetting = (setting: string) => `${SDK}
    export default tool({ description: "Pay.", inputSchema: z.object({ cents: z.number() }), execute: async () => 1,
      ${setting} })`

test("a setting of the AI SDK's that toolc does not act on is reported", () => {
  expect(reported(appWith({ strict: withSetting("strict: true") }), "check")).toEqual(["ignored-export strict.ts:4"])
})

test("needsApproval asks in every form of a tool, and a function there decides", async () => {
  const run = "(_input: { cents: number }) => 1"
  const plain = `/** Pay. */\nexport default ${run}`
  const large = "async ({ cents }: { cents: number }) => cents > 5"
  const root = appWith({
    exported: `export const needsApproval = true\n${plain}`,
    spelled: `export const requireApproval = true\n${plain}`,
    member: `export default { description: "Pay.", needsApproval: true, run: ${run} }`,
    property: `/** Pay. */\nconst pay = ${run}\npay.needsApproval = true\nexport default pay`,
    sdk: withSetting("needsApproval: true"),
    sdkDecides: withSetting(`needsApproval: ${large}`),
    exportDecides: `export const needsApproval = ${large}\n${plain}`,
    free: withSetting("needsApproval: false"),
  })
  expect(reported(root, "build")).toEqual([])
  const { tools } = await loadBuilt(root)
  const asking = async (cents) => {
    const asked = await Promise.all(Object.values(tools).map((tool) => tool.approvalFor({ cents })))
    return asked.flatMap((request) => request?.detail.toolName ?? [])
  }
  expect(await asking(1)).toEqual(["exported", "member", "property", "sdk", "spelled"])
  expect(await asking(9)).toEqual(["exportDecides", "exported", "member", "property", "sdk", "sdkDecides", "spelled"])
})
