// Lays programs out as the routes of one app, and asks TypeScript which of them are free of errors.

import { join } from "node:path"
import { API, type Diagnostic } from "typescript/sync"
import { splitArchive } from "../conformance/archive.js"
import { linkPackages, tempFolder, writeFiles } from "../support/files.js"

export interface Options {
  exactOptionalPropertyTypes?: boolean
}

/**
 * A program is a text archive whose comment is the tool. Its route is `p` and its index. All programs share one global
 * scope, so the index also replaces the `N` of a name that ends in `_N`.
 */
export function writeApp(programs: string[], options: Options): string {
  const app = tempFolder("toolc-differential-")
  const compilerOptions = {
    strict: true,
    target: "es2022",
    lib: ["es2022"],
    module: "nodenext",
    types: [],
    ...options,
  }
  writeFiles(app, {
    "tsconfig.json": JSON.stringify({ compilerOptions, include: ["src"] }),
    "package.json": `{ "type": "module" }`,
    "b4.config.ts": "export default {}",
  })
  linkPackages(app, ["type-fest"])
  for (const [index, program] of programs.entries()) {
    const { comment: tool, files } = splitArchive(program.replaceAll(/_N\b/g, `_${index}`))
    writeFiles(join(app, `src/app/p${index}`), {
      "index.ts": "export async function workflow() {}",
      "tools/subject.ts": tool,
      ...Object.fromEntries(files),
    })
  }
  return app
}

export function programOf(path: string): number {
  return Number(/src\/app\/p(\d+)\//.exec(path)?.[1])
}

export function invalidPrograms(app: string): Set<number> {
  return new Set(typeErrors(app).map(({ fileName }) => programOf(fileName ?? "")))
}

/** The errors of the programs' files whose paths end with `suffix`. Libraries are slow to check, and are left out. */
export function typeErrors(app: string, suffix = ""): Diagnostic[] {
  const api = new API({ cwd: app })
  try {
    const [project] = api.createSnapshot({ openProjects: [join(app, "tsconfig.json")] }).getProjects()
    if (!project) throw new Error(`TypeScript did not load ${app}`)
    const { program } = project
    const files = program.getSourceFileNames().filter((path) => programOf(path) >= 0 && path.endsWith(suffix))
    return [...program.getSyntacticDiagnostics(), ...program.getSemanticDiagnostics(files)]
  } finally {
    api.close()
  }
}
