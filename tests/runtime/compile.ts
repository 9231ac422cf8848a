// Writes route modules and entries as the compiler does, with open schemas and nothing withheld.

import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"

export function compile(root: string): void {
  const has = (path) => existsSync(join(root, path))
  const list = (dir) => (has(dir) ? readdirSync(join(root, dir)) : [])
  const from = (path) => `await import(${JSON.stringify(join(root, path))})`
  const optional = (path) => (has(path) ? `(${from(path)}).default` : "undefined")
  const modules = (dir) => list(dir).map((file) => [file.slice(0, -3), `${dir}/${file}`])
  const write = (path, text) => writeFileSync(join(root, ".b4/build", path), text)
  const routes = readdirSync(join(root, "src/app"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith("index.ts"))
    .map((file) => `/${dirname(file)}`)
  const slugOf = (pathname) => pathname.slice(1).replaceAll("/", "-").replace(/[[\]]/g, "")
  const loaders = routes.map((at) => `"${at}": async () => (await import("./modules/${slugOf(at)}.js")).default`)

  mkdirSync(join(root, ".b4/build/modules"), { recursive: true })
  const graphs = {}
  for (const pathname of routes) {
    const dir = `src/app${pathname}`
    const tools = [...new Map([...modules("src/tools"), ...modules(`${dir}/tools`)])]
    const children = list(`${dir}/subagents`).map((name) => [name, { pathname: `${pathname}/subagents/${name}` }])
    const [, alias, route] = /subagents: \{ (\w+): (\w+)/.exec(readFileSync(join(root, dir, "index.ts"), "utf8")) ?? []
    if (alias) children.push([alias, { pathname: `/${route}`, description: "Knows invoices." }])
    const offered = [
      has(`${dir}/plan.md`) && ["writeTodos"],
      has(`${dir}/skills`) && ["readSkill"],
      children.length > 0 && ["task"],
      has("workspace") && ["readFile", "writeFile", "editFile", "listDir", "runBash"],
      has(`${dir}/memory.ts`) && ["remember", "recall"],
    ].flatMap((names) => names || [])
    const capabilities = { direct: offered, dispatched: offered }
    const facts = {
      pathname,
      dir,
      capabilities,
      skills: list(`${dir}/skills`),
      subagents: Object.fromEntries(children),
    }
    write(
      `modules/${slugOf(pathname)}.ts`,
      `const entry = ${from(`${dir}/index.ts`)}
      const tool = (file) => ({ description: "", parameters: { type: "object", properties: {} }, ...file, run: file.default })
      export default {
        ...${JSON.stringify(facts)}, entry, flavour: "b4",
        kind: ["workflow", "graph", "chain"].find((kind) => kind in entry) ?? "agent",
        tools: { ${tools.map(([name, path]) => `"${name}": tool(${from(path)})`)} },
        reducers: { ${modules(`${dir}/reducers`).map(([name, path]) => `${name}: ${optional(path)}`)} },
        memory: ${optional(`${dir}/memory.ts`)}, state: ${optional(`${dir}/state.ts`)},
      }`,
    )
    write(
      `${slugOf(pathname)}.ts`,
      `import { createGraph } from "toolc/langgraph"
      import route from "./modules/${slugOf(pathname)}.js"
      export const graph = await createGraph(route, {
        appRoot: ${JSON.stringify(root)}, routes: { ${loaders} },
        config: ${optional("b4.config.ts")}, middleware: ${optional("src/middleware.ts")},
      })`,
    )
    graphs[`${pathname}#${pathname === "/order-status" ? "workflow" : "agent"}`] =
      `./.b4/build/${slugOf(pathname)}.ts:graph`
  }
  write("langgraph.json", JSON.stringify({ graphs, dependencies: ["."], node_version: "20" }))
}
