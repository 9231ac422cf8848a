// The files of `toolc build` under real Node, tsc and esbuild.

import { spawnSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { build as bundle } from "esbuild"
import { expect, test } from "vitest"
import { agentFile, install } from "../runtime/app.js"
import { repository } from "../support/files.js"
import { tempApp, toolc } from "../support/toolc.js"

// biome-ignore lint/suspicious/noTemplateCurlyInString: it must arrive as text
const HOSTILE = "\"'`${process.exit(1)}` */ </script> \u2028 \u2029 \\ \n é"
const described = (code: string) => `export const description = ${JSON.stringify(HOSTILE)}\n${code}`
const marked = (mark: string) => `/** About ${mark}. */\nexport default (input: { ${mark}: 1 }) => [input, "${mark}"]`

const files = {
  "package.json": '{ "type": "module" }',
  "b4.config.ts": 'export default { permissions: { mode: "non-interactive" } }',
  "middleware.js": 'export default () => ({ action: "continue" })',
  "src/auth.ts": `export default {
    authenticate: ({ headers }: { headers: Record<string, string> }) =>
      headers["x-user"] === "banned" ? { action: "reject", id: 1 } : headers["x-user"] && { id: headers["x-user"] } }`,
  "src/tools/proto.ts": described(
    'export default { name: "__proto__", run: (input: { __proto__: "a \\" b" }) => input }',
  ),
  'src/tools/it\'s "größe".ts': described(`export const display = { icon: "web", running: () => "Going" }
    export const returnDirect = true
    export default { step: 2, run(input: { n: number }) { return input.n + this.step } }`),
  "src/tools/wipe.ts": marked("WITHHELD_MARK"),
  "src/app/(shop)/a b/[id]/index.ts": agentFile('tools: { deny: ["wipe"] }'),
  "src/app/(shop)/a b/[id]/state.ts": 'import { z } from "zod"\nexport default z.object({ n: z.number().default(0) })',
  "src/app/(shop)/a b/[id]/reducers/n.ts": "export default (left: number, right: number) => left + right",
  "src/app/(shop)/a b/[id]/memory.ts": "export default { schema: {} }",
  "src/app/(shop)/a b/[id]/skills/tea/SKILL.md": "",
  "src/app/(shop)/a b/[id]/subagents/clerk/index.ts": agentFile(
    `description: ${JSON.stringify(HOSTILE)}, tools: { deny: ["wipe"] }`,
  ),
  "src/app/(shop)/a b/[id]/subagents/clerk/tools/file.ts": marked("SUBAGENT_MARK"),
  "src/app/other/index.ts": "export const workflow = (_: unknown, ctx: any) => ctx.fs.readFile('note.txt')",
  "src/app/other/tools/own.ts": marked("OTHER_MARK"),
  "workspace/note.txt": "from the workspace",
}

function built(more: Record<string, string> = {}) {
  const root = tempApp({ ...files, ...more })
  install(root)
  expect(toolc(root, "build")).toMatchObject({ status: 0, stderr: "" })
  return root
}

/** Runs `main.ts` under tsx, as LangGraph's server loads entries, from a folder that is not the app's. */
function run(root: string): unknown {
  const { stdout, stderr } = spawnSync(process.execPath, ["--import", "tsx", join(root, "main.ts")], {
    cwd: repository,
    encoding: "utf8",
  })
  expect(stderr).toBe("")
  return JSON.parse(stdout)
}

test("what users wrote arrives as data, and each export reaches the module", () => {
  const main = `import { routes } from "./.b4/build/routes.js"
    const { tools, state, reducers, memory, skills, subagents } = await routes["/a b/[id]"]()
    const { run, display, returnDirect, description } = tools["it's \\"größe\\""]
    console.log(JSON.stringify({
      names: Object.keys(tools), fields: Object.entries(tools.__proto__.parameters.properties),
      description, sum: run({ n: 1 }), icon: display.icon, returnDirect,
      state: state.parse({}), reduced: reducers.n(1, 2), memory, skills, subagents,
    }))`
  const root = built({ "main.ts": main })
  expect(run(root)).toEqual({
    names: ["__proto__", 'it\'s "größe"'],
    fields: [["__proto__", { type: "string", enum: ['a " b'] }]],
    description: HOSTILE,
    sum: 3,
    icon: "web",
    returnDirect: true,
    state: { n: 0 },
    reduced: 3,
    memory: { schema: {} },
    skills: ["tea"],
    subagents: { clerk: { pathname: "/a b/[id]/subagents/clerk", description: HOSTILE } },
  })
  expect(readFileSync(join(root, ".b4/build/modules/a b-id.ts"), "utf8")).not.toMatch(/<\/script|\u2028|\u2029/)
})

test("an entry finds its app from any working directory, and authentication fails closed", () => {
  const main = `import { graph } from "./.b4/build/other.js"
    import { auth } from "./.b4/build/auth.js"
    const as = (headers) => auth["~handlerCache"].authenticate(new Request("http://127.0.0.1/", { headers }))
      .catch((error) => error.status)
    console.log(JSON.stringify([await graph.invoke({}, { configurable: { headers: { "x-user": "u1" } } }), await graph.invoke({}).catch((error) => error.status), await as({ "x-user": "u1" }), await as({}), await as({ "x-user": "banned" })]))`
  expect(run(built({ "main.ts": main }))).toEqual([
    "from the workspace",
    401,
    expect.objectContaining({ id: "u1", identity: "u1", permissions: [] }),
    401,
    403,
  ])
})

test("a bundle of an entry holds its subagent's tools, and none that is withheld or another route's", async () => {
  const root = built()
  const { outputFiles } = await bundle({
    entryPoints: [join(root, ".b4/build/a b-id.ts")],
    ...{ bundle: true, format: "esm", platform: "node", packages: "external", write: false },
  })
  expect(new Set(outputFiles[0].text.match(/[A-Z]+_MARK/g))).toEqual(new Set(["SUBAGENT_MARK"]))
})

test.for(["preserve", "nodenext"])("built and declared modules pass tsc as the runtime's own type (%s)", (module) => {
  const strictness = {
    strict: true,
    exactOptionalPropertyTypes: true,
    noUnusedLocals: true,
    verbatimModuleSyntax: true,
  }
  const root = built({
    "tsconfig.json": JSON.stringify({
      compilerOptions: { ...strictness, module, target: "es2023", noEmit: true, skipLibCheck: true, types: [] },
      include: ["src", ".b4/*.d.ts", ".b4/build/**/*.ts"],
    }),
    "src/uses.ts": `import route from "b4:route/a b/[id]"
      import { routes } from "b4:routes"
      import type { CompiledTool, RouteModule } from "toolc"
      import { createGraph } from "toolc/langgraph"
      import { routes as builtRoutes } from "../.b4/build/routes.js"
      await createGraph(route, { routes })
      await createGraph(route, { routes: builtRoutes })
      // @ts-expect-error
      route.tools.wipe
      type FieldsOf<Each> = Each extends unknown ? keyof Each : never
      type Built = Awaited<ReturnType<(typeof builtRoutes)[keyof typeof builtRoutes]>>
      type ToolsOf<Each> = Each extends { tools: infer Tools } ? Tools[keyof Tools] : never
      // An optional field that the emitter misspelt would pass the calls above.
      export const known = (ofRoute: FieldsOf<Built>, ofTool: FieldsOf<ToolsOf<Built>>) =>
        [ofRoute, ofTool] satisfies [keyof RouteModule, keyof CompiledTool]`,
  })
  const tsc = spawnSync(process.execPath, [join(repository, "node_modules/typescript/bin/tsc")], {
    cwd: root,
    encoding: "utf8",
  })
  expect(tsc).toMatchObject({ stdout: "", status: 0 })
})
