// This package under the names that B4 and Dawn apps import.

import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { MemorySaver } from "@langchain/langgraph"
import { buildSync } from "esbuild"
import { expect, test } from "vitest"
import { repository } from "../support/files.js"
import { tempApp } from "../support/toolc.js"
import { build, configFile, install, Thread } from "./app.js"

const tsconfig = {
  compilerOptions: { strict: true, module: "nodenext", skipLibCheck: true, noEmit: true },
  include: ["src", ".b4/*.d.ts", ".dawn/*.d.ts"],
}

test.each([
  ["b4", "@b4run/sdk", "B4ToolContext"],
  ["dawn", "@dawn-ai/sdk", "DawnToolContext"],
])("a %s app type-checks, and runs with the package under only its SDK's name", async (flavour, sdk, Context) => {
  const root = tempApp({
    "package.json": '{ "type": "module" }',
    "tsconfig.json": JSON.stringify(tsconfig),
    [`${flavour}.config.ts`]: configFile(),
    "src/tools/greet.ts": `import type { ${Context}, ToolDisplay } from "${sdk}"
      export const display = { done: ({ name }) => "Greeted " + name } satisfies ToolDisplay<{ name: string }>
      export default async (input: { readonly name: string }, ctx: ${Context}) => ({ name: input.name, late: ctx.signal.aborted })`,
    "src/auth.ts": `import { defineAuth, reject, type ${Context} } from "${sdk}"
      export const seatOf = (ctx: ${Context}): number | undefined => ctx.principal?.seat
      export default defineAuth({ authenticate: ({ url }) => (url === "/" ? reject(403) : { id: "a", seat: 1 }) })`,
    "src/app/chat/index.ts": `import { agent } from "${sdk}"
      export default agent({ model: "gpt-5", systemPrompt: "Greet.", tools: { approve: ["greet"] } })`,
    "src/app/hello/[tenant]/index.ts": `import type { RuntimeContext } from "${sdk}"
      import type { RouteTools } from "${flavour}:routes"
      export const workflow = async ({ tenant }: { tenant: string }, ctx: RuntimeContext<RouteTools<"/hello/[tenant]">>) =>
        (await ctx.tools.greet({ name: tenant })).name.toUpperCase()`,
  })
  install(root, sdk)
  build(root)
  execFileSync(join(repository, "node_modules/.bin/tsc"), { cwd: root, encoding: "utf8" })

  const graphOf = async (slug: string) => (await import(join(root, `.${flavour}/build/${slug}.ts`))).graph
  expect(await (await graphOf("hello-tenant")).invoke({ tenant: "acme" })).toBe("ACME")
  const thread = new Thread(Object.assign(await graphOf("chat"), { checkpointer: new MemorySaver() }), "t")
  await thread.say([["greet", { name: "acme" }]])
  const { results, events } = await thread.resume("deny")
  expect(results[0]).toContain(`[${flavour.toUpperCase()}_E3001]`)
  expect(events.at(-1).name).toBe(`${flavour}.step`)
})

test("the root and toolc/steps load no other package, and toolc/runtime no framework", () => {
  const packagesOf = (file: string) => {
    const entryPoints = [join(repository, "runtime", file)]
    const { metafile } = buildSync({ entryPoints, bundle: true, packages: "external", write: false, metafile: true })
    return [...new Set(Object.values(metafile.outputs).flatMap(({ imports }) => imports.map(({ path }) => path)))]
  }
  expect([...packagesOf("index.ts"), ...packagesOf("steps.ts")]).toEqual([])
  expect(
    packagesOf("pipeline/index.ts")
      .filter((name) => !name.startsWith("node:"))
      .sort(),
  ).toEqual(["@cfworker/json-schema"])
})
