// What an editor shows: the completions and the errors of TypeScript's own language service.

import { rmSync } from "node:fs"
import { API, type Project } from "typescript/sync"
import { afterAll, beforeAll, describe, expect, test } from "vitest"
import { type Files, linkPackages, tempFolder, writeFiles } from "../support/files.js"
import { toolc } from "../support/toolc.js"

/** Marks the place of the cursor, and is no part of the file. */
const CURSOR = "‸"

const textsOf = ({ text, messageChain = [] }): string[] => [text, ...messageChain.flatMap(textsOf)]

/** Each of `samples` is one line of `src/samples.ts`, after `head`. */
function editor(files: Files, head: string, samples: readonly string[], packages: readonly string[]) {
  const root = tempFolder("toolc-editor-").replaceAll("\\", "/")
  const compilerOptions = { strict: true, noEmit: true, module: "nodenext", target: "es2023", skipLibCheck: true }
  const text = [head.replaceAll("\n", "; "), ...samples.map((line) => `{ ${line.replace(CURSOR, "")} }`)].join("\n")
  const file = `${root}/src/samples.ts`
  let api: API
  let project: Project
  beforeAll(() => {
    const tsconfig = JSON.stringify({ compilerOptions, include: ["src", ".b4/*.d.ts", ".dawn/*.d.ts"] })
    writeFiles(root, { "package.json": '{ "type": "module" }', "tsconfig.json": tsconfig, ...files })
    linkPackages(root, packages)
    expect(toolc(root, "check")).toMatchObject({ status: 0 })
    expect(toolc(root, "typegen")).toMatchObject({ status: 0 })
    writeFiles(root, { "src/samples.ts": text })
    api = new API({ cwd: root })
    const config = `${root}/tsconfig.json`
    project = api.createSnapshot({ openProjects: [config] }).getConfiguredProject(config)
  })
  afterAll(() => {
    api?.close()
    rmSync(root, { recursive: true })
  })
  const startOf = (sample: string) => text.indexOf(`\n{ ${sample.replace(CURSOR, "")} }`) + 3
  return {
    completions(sample: string): string[] {
      const found = project.languageService.getCompletionsAtPosition(file, startOf(sample) + sample.indexOf(CURSOR))
      return found.entries.map(({ name }) => name.replace(/\?$/, "")).sort()
    },
    errors(sample: string): string {
      const isInSample = ({ pos }) => pos >= startOf(sample) && pos < startOf(sample) + sample.length
      return project.program.getSemanticDiagnostics(file).filter(isInSample).flatMap(textsOf).join("\n")
    },
    errorsInApp: () =>
      Object.keys(files)
        .filter((path) => path.startsWith("src/"))
        .flatMap((path) =>
          project.program.getSemanticDiagnostics(`${root}/${path}`).map((it) => `${path}: ${it.text}`),
        ),
  }
}

const tool = (input: string) => `/** A tool. */\nexport default async (input: ${input}) => input`

const app = (sdk: string) => ({
  "workspace/.keep": "",
  "src/tools/refund.ts": tool("{ cents: number }"),
  "src/tools/wipe.ts": tool("{ table: string }"),
  "src/tools/search.ts": `import { z } from "zod"
export const schema = z.object({ query: z.string(), limit: z.number().default(10) })\n${tool("z.infer<typeof schema>")}`,
  "src/tools/several.ts": `import { tool } from "ai"
import { z } from "zod"
const schema = z.object({ id: z.string(), copies: z.number().default(1) })
export const recount = tool({ description: "A tool.", inputSchema: schema, execute: ({ id }) => id })
export const tools = [{ name: "reprint", description: "A tool.", schema, handler: (input: z.infer<typeof schema>) => input }] as const`,
  "src/app/support/tools/reply.ts": tool("{ text: string }"),
  "src/app/support/tools/hidden.ts": tool("{ secret: string }"),
  "src/app/support/index.ts": `import { agent } from "${sdk}"
export default agent<"/support">({ tools: {
  only: ["re*", "search"],
  deny: ["runBash"],
  constrain: { refund: (args) => args.cents < 10 || "No.", hidden: (args) => args.secret === "" || "No." },
} })`,
  "src/app/ops/tools/deploy.ts": tool('{ env: "prod" | "staging" }'),
  "src/app/ops/tools/wipe.ts": tool("{ disk: number }"),
  "src/app/ops/tools/reply.ts": tool("{ code: number }"),
  "src/app/ops/subagents/clerk/subagents/deep/index.ts": `import { agent } from "${sdk}"\nexport default agent({})`,
  "src/app/ops/subagents/clerk/subagents/deep/tools/refund.ts": tool("{ euros: number }"),
  "src/app/ops/index.ts": `import { agent } from "${sdk}"
export default agent({ tools: { constrain: { deploy: ({ env }) => env === "staging" || { approve: true }, reply: ({ code }) => code > 0 || "No." } } })`,
  "src/app/ops/subagents/clerk/index.ts": `import { agent } from "${sdk}"\nexport default agent({})`,
  "src/auth.ts": `import { defineAuth, reject } from "${sdk}"
export default defineAuth({ authenticate: async ({ headers }) => (headers.user ? { id: headers.user, plan: "free" } : reject(401)) })`,
  "src/middleware.ts": `import { allow, defineMiddleware, reject } from "${sdk}"
export default defineMiddleware(async ({ principal, headers }) => {
  if (!principal) return reject(401)
  if (headers.bare) return allow()
  return headers.staff ? allow({ tenant: principal.plan, level: 2 }) : allow({ tenant: principal.plan })
})`,
  "src/tools/whoami.ts": `import type { ToolContext } from "${sdk}"
/** A tool. */\nexport default async (_: {}, ctx: ToolContext) => ({ plan: ctx.principal?.plan, tenant: ctx.middleware?.tenant })`,
})

const BUILT_IN = "editFile listDir readFile runBash writeFile"
const OF_SUPPORT = `${BUILT_IN} hidden recount refund reply reprint search whoami wipe`
const OF_APP = `${OF_SUPPORT} deploy`

const COMPLETIONS = [
  ...["only", "allow", "deny", "approve", "defer"].map((list) => [`agent({ tools: { ${list}: ["‸"] } })`, OF_APP]),
  ['agent({ tools: { approve: [{ tool: "‸", allowAlways: false }] } })', OF_APP],
  ["agent({ tools: { constrain: { ‸ } } })", OF_APP],
  ['agent<"/support">({ tools: { only: ["‸"] } })', OF_SUPPORT],
  ['agent<"/support">({ tools: { constrain: { ‸ } } })', OF_SUPPORT],
  ['agent<"‸">({})', "/ops /ops/subagents/clerk /ops/subagents/clerk/subagents/deep /support"],
  ["agent({ tools: { constrain: { search: (args) => args.‸query } } })", "limit query"],
  ["ctx.principal?.‸id", "id plan"],
  ["ctx.middleware?.‸tenant", "level tenant"],
  ['(await testRoute(support)).call("‸", { cents: 1 })', "recount refund reply reprint search"],
]

const RIGHT = [
  'agent({ tools: { deny: ["anything"], constrain: { unheard: (args) => String(args) } } })',
  "agent({ tools: { deny: [] as string[], constrain: {} as Record<string, ConstraintPredicate> } })",
  'agent({ tools: { constrain: { deploy: (args) => (args as { env?: string }).env === "prod" || "No." } } })',
  'agent({ tools: { constrain: { refund: (args: { cents: number }) => args.cents < 1 || "No." } } })',
  "agent({ tools: { constrain: { refund: (args: unknown) => true, runBash: ({ command }) => command } } })",
  "agent({ tools: { constrain: { search: (args) => args.limit.toFixed() } } })",
  "agent({ tools: { constrain: { reprint: (args) => args.copies.toFixed() } } })",
  '(await (await testRoute(support)).call("reprint", { id: "a" })).output?.copies satisfies number | undefined',
  'agent<"/ops">({ tools: { constrain: { reply: (args) => args.code.toFixed() } } })',
  'agent<"/ops">({ tools: { constrain: { refund: (args) => ("cents" in args ? args.cents : args.euros).toFixed() } } })',
  'agent<"/support">({ tools: { constrain: { wipe: (args) => args.table } } })',
  'agent<"/support">({ tools: { only: ["crm_*", "hidden"], approve: [{ tool: "*", allowAlways: false }] } })',
  'agent<"/ops/subagents/clerk">({ tools: { allow: ["runBash"] } })',
  'agent({ subagents: { child: agent<"/support">({}) } })',
  'const scope: ToolScope<"/ops"> = { only: ["deploy"] }; agent<"/ops">({ tools: scope })',
  "const known: [string?, string?, number?] = [ctx.principal?.plan, ctx.middleware?.tenant, ctx.middleware?.level]",
  '(await (await testRoute(support)).call("search", { query: "a" })).output?.limit satisfies number | undefined',
]

const WRONG = [
  ['agent({ tools: { constrain: { refund: (args) => args.amount < 1 || "No." } } })', "'amount' does not exist"],
  ["agent({ tools: { constrain: { refund: (args: { amount: number }) => true } } })", "not assignable"],
  ["agent({ tools: { constrain: { refund: (args) => (args as { amount: string }).amount } } })", "Conversion"],
  ["agent({ tools: { constrain: { wipe: (args) => args.table } } })", "'table' does not exist"],
  ['agent<"/ops">({ tools: { constrain: { refund: (args) => args.cents.toFixed() } } })', "'cents' does not exist"],
  ["agent({ tools: { constrain: { unheard: (args) => args.any } } })", "unknown"],
  ['agent<"/support">({ tools: { only: ["deploy"] } })', '"deploy"'],
  ['agent<"/support">({ tools: { deny: ["refnud"] } })', '"refnud"'],
  ['agent<"/support">({ tools: { approve: [{ tool: "deploy" }] } })', '"deploy"'],
  ['agent<"/support">({ tools: { allow: ["re*"] } })', '"re*"'],
  ['agent<"/support">({ tools: { constrain: { deploy: () => true } } })', "'deploy' does not exist"],
  ['agent<"/ops">({ tools: { deny: ["task"] } })', '"task"'],
  ['agent<"/nowhere">({})', '"/nowhere"'],
  ["ctx.principal?.tier", "'tier' does not exist"],
  ["ctx.middleware?.region", "'region' does not exist"],
  ['(await testRoute(support)).call("wipe", { table: "a" })', '"wipe"'],
  ['(await testRoute(support)).call("refund", { cents: "1" })', "'string' is not assignable to type 'number'"],
  ['(await testRoute(support)).call("recount", { id: 1 })', "'number' is not assignable to type 'string'"],
  ['testRoute(support, { principal: { id: "a" } })', "'plan' is missing"],
]

describe.each([
  ["toolc", "b4"],
  ["@b4run/sdk", "b4"],
  ["@dawn-ai/sdk", "dawn"],
])("imported from %s", (sdk, flavour) => {
  const head = `import { agent, type ConstraintPredicate, type ToolContext, type ToolScope } from "${sdk}"
import { testRoute } from "${sdk}/testing"
import support from "${flavour}:route/support"
declare const ctx: ToolContext`
  const samples = [...RIGHT, ...[...COMPLETIONS, ...WRONG].map(([sample]) => sample)]
  const opened = editor({ ...app(sdk), [`${flavour}.config.ts`]: "export default {}" }, head, samples, [
    sdk,
    "zod",
    "ai",
  ])

  test("the app's own files have no error", () => expect(opened.errorsInApp()).toEqual([]))
  test.each(COMPLETIONS)("%s completes", (sample, names) =>
    expect(opened.completions(sample)).toEqual(names.split(" ").sort()),
  )
  test.each(RIGHT)("%s is right", (sample) => expect(opened.errors(sample)).toBe(""))
  test.each(WRONG)("%s is wrong", (sample, error) => expect(opened.errors(sample)).toContain(error))
})

describe.each([
  ["defineMiddleware({ handle: () => allow({ plan: 1 }), after: ({ finalMessage }) => ({ finalMessage }) })", "number"],
  ["{ handle: async () => allow({ plan: true }) }", "boolean"],
  ["(): MiddlewareResult => allow({ plan: 1 })", "unknown"],
  ["defineMiddleware(() => allow())", "unknown"],
])("with the middleware %s and a plain auth", (middleware, type) => {
  const files = {
    "src/middleware.ts": `import { allow, defineMiddleware, type MiddlewareResult } from "toolc"\nexport default ${middleware}`,
    "src/auth.ts": "export default { authenticate: async () => (Math.random() ? { id: 'a', seats: 1 } : null) }",
    "src/tools/pay.ts": tool("{}"),
  }
  const samples = ["const plan: 0 = ctx.middleware!.plan", "const seats: number = ctx.principal!.seats"]
  const opened = editor(files, 'declare const ctx: import("toolc").ToolContext', samples, ["toolc"])

  test(`a field of the context is ${type}`, () => {
    expect(opened.errorsInApp()).toEqual([])
    expect(samples.map(opened.errors)).toEqual([`Type '${type}' is not assignable to type '0'.`, ""])
  })
})
