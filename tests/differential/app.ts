// Lays programs out as the routes of one app, and asks TypeScript which of them are free of errors.

import { join } from "node:path"
import { API } from "typescript/sync"
import { linkPackages, tempFolder, writeFiles } from "../support/files.js"
import { FILE_BREAK } from "./generate.js"

export interface Options {
  exactOptionalPropertyTypes?: boolean
}

/** The route of each program is `p` and its index. A program without `FILE_BREAK` is a tool file alone. */
export function writeApp(programs: string[], options: Options): string {
  const app = tempFolder("toolc-differential-")
  const compilerOptions = {
    strict: true,
    target: "es2022",
    lib: ["es2022"],
    module: "nodenext",
    types: [],
    skipLibCheck: true,
    ...options,
  }
  writeFiles(app, {
    "tsconfig.json": JSON.stringify({ compilerOptions, include: ["src"] }),
    "package.json": `{ "type": "module" }`,
    "b4.config.ts": "export default {}",
  })
  linkPackages(app, ["type-fest"])
  for (const [index, program] of programs.entries()) {
    const [tool = "", shared = ""] = program.split(FILE_BREAK).reverse()
    writeFiles(join(app, `src/app/p${index}`), {
      "index.ts": "export async function workflow() {}",
      "shared.ts": `export {}\n${shared}`,
      "tools/subject.ts": tool,
    })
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
