// Writes the apps that the benchmark compiles. The same arguments always give the same files.

import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import * as plain from "./sources.js"
import * as zod from "./zod-sources.js"

function write(root: string, path: string, text: string): void {
  mkdirSync(dirname(join(root, path)), { recursive: true })
  writeFileSync(join(root, path), text)
}

function writeSettings(root: string, contracts = join(root, "contracts")): void {
  const folder = relative(root, contracts)
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    target: "es2022",
    lib: ["es2022"],
    module: "esnext",
    moduleResolution: "bundler",
    paths: { "@acme/contracts": [`./${folder}/index.ts`] },
  }
  write(root, "package.json", '{ "name": "bench-app", "private": true, "type": "module" }\n')
  write(root, "b4.config.ts", "export default {}\n")
  write(root, "tsconfig.json", JSON.stringify({ compilerOptions, include: ["src", folder] }))
}

const range = (length: number): number[] => Array.from({ length }, (_, index) => index)

interface Contracts {
  readonly common: string
  readonly entity: (n: number) => string
}

function writeContracts(folder: string, entities: number, { common, entity }: Contracts = plain): void {
  write(folder, "common.ts", common)
  for (const n of range(entities)) write(folder, `entity${n}.ts`, entity(n))
  const files = ["common", ...range(entities).map((n) => `entity${n}`)]
  write(folder, "index.ts", files.map((file) => `export * from "./${file}.js"\n`).join(""))
}

interface Layout {
  readonly shared: number
  readonly routes: number
  readonly toolsPerRoute: number
}

function writeRoutes(root: string, { shared, routes, toolsPerRoute }: Layout, source: (n: number) => string): void {
  for (const n of range(shared)) write(root, `src/tools/shared${n}.ts`, source(n))
  for (const route of range(routes)) {
    const [dir, first] = [`src/app/team${route % 20}/desk${route}`, shared + route * toolsPerRoute]
    const scope = `deny: [${shared ? `"shared${route % shared}"` : ""}], approve: ["operation${first}"]`
    const fields = `  model: "gpt-5",\n  systemPrompt: "You run desk ${route}.",\n  tools: { ${scope} },\n`
    write(root, `${dir}/index.ts`, `import { agent } from "@b4run/sdk"\n\nexport default agent({\n${fields}})\n`)
    for (const k of range(toolsPerRoute)) write(root, `${dir}/tools/operation${first + k}.ts`, source(first + k))
  }
}

function contractApp(root: string, layout: Layout, entities: number): void {
  writeSettings(root)
  writeContracts(join(root, "contracts"), entities)
  writeRoutes(root, layout, (n) => plain.tool(n, entities))
}

/** Ten shared tools, ten tools a route, and one contracts file for every twenty tools. */
export function standardApp(root: string, tools: number): void {
  contractApp(root, { shared: 10, routes: Math.ceil((tools - 10) / 10), toolsPerRoute: 10 }, Math.ceil(tools / 20))
}

const FIRST_MANIFEST = ".b4/routes/team0-desk0/tools.json"

/** A route of the mixed app, and edits that show in its manifest. */
export const MIXED = {
  route: "/team0/desk0",
  tool: { file: "src/app/team0/desk0/tools/echo.ts", anchor: "What to say.", manifest: FIRST_MANIFEST },
  type: { file: "contracts/entity0.ts", anchor: "Stable identifier.", manifest: FIRST_MANIFEST },
}

const ECHO = `import type { Entity0 } from "@acme/contracts"

interface Input {
  /** ${MIXED.tool.anchor} */
  readonly text: string
  readonly about?: Pick<Entity0, "id">
}

/** Say it back. */
export default (input: Input) => input.text
`

const zodTool = (n: number): string => `import { z } from "zod"

export const schema = z.object({ id${n}: z.uuid(), limit: z.number().int().max(${n + 1}).default(1) })

/** Find record ${n}. */
export default async (input: z.infer<typeof schema>) => input
`

const valibotTool = (n: number): string => `import * as v from "valibot"

export const schema = v.object({ note${n}: v.pipe(v.string(), v.maxLength(${n + 1})), tags: v.optional(v.array(v.string())) })

/** Annotate record ${n}. */
export default async (input: v.InferOutput<typeof schema>) => input
`

/** Of each five tools, three have plain types, one zod and one valibot. The caller installs the packages. */
export function mixedApp(root: string, tools: number): void {
  const entities = Math.ceil(tools / 20)
  const source = (n: number): string =>
    n % 5 === 3 ? zodTool(n) : n % 5 === 4 ? valibotTool(n) : plain.tool(n + Math.floor(n / 5), entities)
  writeSettings(root)
  writeContracts(join(root, "contracts"), entities)
  writeRoutes(root, { shared: 10, routes: (tools - 10) / 10, toolsPerRoute: 10 }, source)
  write(root, MIXED.tool.file, ECHO)
  write(root, "src/main.ts", `export { default } from "b4:route${MIXED.route}"\n`)
}

export function sharedToolsApp(root: string): void {
  contractApp(root, { shared: 1000, routes: 200, toolsPerRoute: 1 }, 50)
}

/** 50 apps of 200 tools, over one contracts folder. */
export function workspace(root: string): void {
  writeContracts(join(root, "contracts"), 500)
  for (const app of range(50)) {
    const folder = join(root, `apps/app${app}`)
    writeSettings(folder, join(root, "contracts"))
    writeRoutes(folder, { shared: 10, routes: 19, toolsPerRoute: 10 }, (n) => plain.tool(app * 200 + n, 500))
  }
}

function packageApp(root: string, packages: string, routes: number, source: (n: number) => string): void {
  writeSettings(root)
  symlinkSync(packages, join(root, "node_modules"), "junction")
  writeRoutes(root, { shared: 0, routes, toolsPerRoute: 10 }, source)
}

/** 1,000 tools, each with the request body of one of GitHub's operations. */
export function octokitApp(root: string, packages: string): void {
  const types = readFileSync(join(packages, "@octokit/openapi-types/types.d.ts"), "utf8")
  const declared = [...types.slice(types.indexOf("interface operations")).matchAll(/^ {2}("[^"]+"): \{$.*?^ {2}\}/gms)]
  const operations = declared.filter(([text]) => text.includes("requestBody") && !text.includes("bigint"))
  packageApp(root, packages, 100, (n) => {
    return `import type { operations } from "@octokit/openapi-types"

type Operation = operations[${operations[n % operations.length]?.[1]}]
type Body = Operation extends { requestBody?: { content: { "application/json": infer Json } } } ? Json : never

/** Words to look for. */
export default async (input: { body?: Body }) => input
`
  })
}

/** As many tools and shared files as the standard app has, written with zod. `all.ts` gets their schemas from zod. */
export function zodApp(root: string, packages: string, tools: number): void {
  const entities = tools / 20
  packageApp(root, packages, tools / 10, (n) => zod.tool(n, entities))
  writeContracts(join(root, "contracts"), entities, zod)
  const path = (n: number): string => {
    const route = Math.floor(n / 10)
    return `./src/app/team${route % 20}/desk${route}/tools/operation${n}.js`
  }
  const imports = range(tools).map((n) => `import { schema as s${n} } from "${path(n)}"\n`)
  const schemas = `[${range(tools).map((n) => `s${n}`)}].map((schema) => z.toJSONSchema(schema, { io: "input" }))`
  const head = 'import { writeFileSync } from "node:fs"\nimport { z } from "zod"\n'
  write(root, "all.ts", `${head}${imports.join("")}writeFileSync(process.argv[2], JSON.stringify(${schemas}))\n`)
}
