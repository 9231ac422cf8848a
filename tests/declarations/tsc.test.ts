// Real tsc, without skipLibCheck, on the generated declarations.

import { spawnSync } from "node:child_process"
import { join } from "node:path"
import { expect, test } from "vitest"
import { linkPackages, repository } from "../support/files.js"
import { tempApp, toolc } from "../support/toolc.js"

const tools = {
  "src/tools/send-mail.ts": "export default async (input: { to: string }) => ({ id: input.to.length })",
  "src/tools/shadowed.ts": "export default (input: { shared: true }) => input",
  "src/tools/it's größe.ts": "export default () => 1 as const",
  "src/app/shop/[id]/tools/shadowed.ts": "export default (input: { local: true }) => input",
  "src/app/shop/[id]/tools/optional.ts": "export default (input: { n?: number } = {}) => input.n ?? 0",
  "src/app/shop/[id]/tools/object.ts": "export default { run: (input: { a: string }) => [input.a] }",
  "src/app/shop/[id]/tools/overloaded.ts": `export default function f(input: { first: 1 }): "first"
export default function f(input: { second: 2 }): "second"
export default function f(input: object) { return "first" in input ? "first" : "second" }`,
}

const workflow = (calls: string) => `import type { RouteTools } from "b4:routes"
export async function workflow(_: unknown, ctx: { tools: RouteTools<"/shop/[id]"> }) { ${calls} }`

const rightCalls = `
  const id: number = (await ctx.tools["send-mail"]({ to: "a" })).id
  const one: 1 = await ctx.tools["it's größe"]()
  const local: true = (await ctx.tools.shadowed({ local: true })).local
  const n: number = await ctx.tools.optional()
  const list: string[] = await ctx.tools.object({ a: "a" })
  const first: "first" = await ctx.tools.overloaded({ first: 1 })
  return [id, one, local, n, list, first]`

const wrongCalls = [
  'ctx.tools["send-mail"]({ to: 1 })',
  'const id: string = (await ctx.tools["send-mail"]({ to: "a" })).id',
  "ctx.tools.shadowed({ shared: true })",
  "ctx.tools.overloaded({ second: 2 })",
  "ctx.tools.absent({})",
]

const withSdk = {
  "src/app/chat/[[...rest]]/index.ts":
    'import { agent } from "@b4run/sdk"\nexport default agent({ model: "m", systemPrompt: "" })',
  "src/app/chat/[[...rest]]/plan.md": "",
  "src/app/chat/[[...rest]]/state.ts":
    'import { z } from "zod"\nexport default z.object({ turns: z.number().default(0) })',
  "src/app/chat/[[...rest]]/memory.ts":
    'import { z } from "zod"\nexport default { schema: z.object({ fact: z.string() }) }',
  "src/auth.ts":
    'import type { AuthDefinition } from "@b4run/sdk"\ndeclare const auth: AuthDefinition<{ user: string }>\nexport default auth',
  "src/uses.ts": `import type { B4ToolContext } from "@b4run/sdk"
import type { RouteScenarioMap } from "@b4run/sdk/testing"
import type { B4RouteParams, RouteState, RouteTools } from "b4:routes"
type Chat = "/chat/[[...rest]]"
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false
export const checks: true[] = [] as [] as [
  Same<RouteState<Chat>["turns"], number>,
  Same<B4RouteParams[Chat], { rest?: string[] }>,
  Same<Parameters<RouteTools<Chat>["remember"]>[0]["data"], { fact: string }>,
  Same<Awaited<ReturnType<RouteTools<Chat>["writeTodos"]>>["todos"][number]["content"], string>,
  Same<Parameters<RouteScenarioMap[Chat]["tools"]["send-mail"]>[0], { to: string }>,
  Same<NonNullable<B4ToolContext["principal"]>, { user: string }>,
][number][]`,
}

function tsc(module: string, files: Record<string, string>, packages: string[] = []): string {
  const compilerOptions = { strict: true, noEmit: true, module, target: "es2023", types: [] }
  const tsconfig = JSON.stringify({ compilerOptions, include: ["src", ".b4/b4.generated.d.ts"] })
  const root = tempApp({ "package.json": '{ "type": "module" }', "tsconfig.json": tsconfig, ...files })
  linkPackages(root, packages)
  expect(toolc(root, "typegen")).toMatchObject({ stderr: "", status: 0 })
  const script = join(repository, "node_modules/typescript/bin/tsc")
  const { stdout, status } = spawnSync(process.execPath, [script], { cwd: root, encoding: "utf8" })
  expect(status === 0).toBe(stdout === "")
  return stdout
}

// `preserve` implies bundler resolution.
for (const module of ["preserve", "nodenext"]) {
  test(`right calls check with their inferred results, with no SDK installed (${module})`, () => {
    expect(tsc(module, { ...tools, "src/app/shop/[id]/index.ts": workflow(rightCalls) })).toBe("")
  })

  test(`each wrong call fails (${module})`, () => {
    const errors = tsc(module, { ...tools, "src/app/shop/[id]/index.ts": workflow(`\n${wrongCalls.join("\n")}`) })
    const lines = [...errors.matchAll(/^(.*)\((\d+),\d+\): error/gm)].map(([, file, line]) => `${file}:${line}`)
    expect(lines).toEqual(wrongCalls.map((_, index) => `src/app/shop/[id]/index.ts:${index + 3}`))
  })

  test(`capabilities, state, scenarios and auth are typed (${module})`, () => {
    expect(tsc(module, { ...tools, ...withSdk }, ["@b4run/sdk", "zod"])).toBe("")
  })
}

test("a large app's declarations check from their shards", () => {
  const fillers = Array.from({ length: 140 }, (_, at) => [`src/app/r${at}/index.ts`, "export const chain = 1"])
  const uses = `import route from "b4:route/r7"
import type { B4RoutePath } from "b4:routes"
export const kind: "chain" = route.kind
// @ts-expect-error: there is no such route
export const path: B4RoutePath = "/r140"`
  const files = { ...tools, ...withSdk, ...Object.fromEntries(fillers), "src/more.ts": uses }
  expect(tsc("nodenext", { ...files, "src/app/shop/[id]/index.ts": workflow(rightCalls) }, ["@b4run/sdk", "zod"])).toBe(
    "",
  )
})

test("an app without tools or routes still checks", () => {
  expect(tsc("nodenext", { "src/app/index.ts": "export const chain = 1" })).toBe("")
  expect(tsc("nodenext", { "src/app/_none/index.ts": "export {}" })).toBe("")
})
