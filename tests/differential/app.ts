// Lays programs out as the routes of one app, and asks TypeScript which of them are free of errors.

import { mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import { API } from "typescript/sync"
import { FILE_BREAK } from "./generate.js"

export interface Options {
  exactOptionalPropertyTypes?: boolean
}

/** The route of each program is `p` and its index. A program without `FILE_BREAK` is a tool file alone. */
export function writeApp(programs: string[], options: Options): string {
  const app = realpathSync(mkdtempSync(join(tmpdir(), "toolc-differential-")))
  const compilerOptions = {
    strict: true,
    target: "es2022",
    lib: ["es2022"],
    module: "nodenext",
    types: [],
    skipLibCheck: true,
    ...options,
  }
  writeFileSync(join(app, "tsconfig.json"), JSON.stringify({ compilerOptions, include: ["src"] }))
  writeFileSync(join(app, "package.json"), `{ "type": "module" }`)
  writeFileSync(join(app, "b4.config.ts"), "export default {}")
  mkdirSync(join(app, "node_modules"))
  symlinkSync(resolve("node_modules/type-fest"), join(app, "node_modules/type-fest"), "junction")
  for (const [index, program] of programs.entries()) {
    const route = join(app, `src/app/p${index}`)
    const [tool = "", shared = ""] = program.split(FILE_BREAK).reverse()
    mkdirSync(join(route, "tools"), { recursive: true })
    writeFileSync(join(route, "index.ts"), "export async function workflow() {}")
    writeFileSync(join(route, "shared.ts"), `export {}\n${shared}`)
    writeFileSync(join(route, "tools/subject.ts"), tool)
  }
  return app
}

export function programOf(path: string): number {
  return Number(/src\/app\/p(\d+)\//.exec(path)?.[1])
}

export function invalidPrograms(app: string): Set<number> {
  const api = new API({ cwd: app })
  try {
    const [project] = api.createSnapshot({ openProjects: [join(app, "tsconfig.json")] }).getProjects()
    if (!project) throw new Error(`TypeScript did not load ${app}`)
    const errors = [...project.program.getSyntacticDiagnostics(), ...project.program.getSemanticDiagnostics()]
    return new Set(errors.map(({ fileName }) => programOf(fileName ?? "")))
  } finally {
    api.close()
  }
}
