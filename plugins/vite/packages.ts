// Installed packages that import route modules. Vite takes two shortcuts with a package, and both bypass its plugins:
// it bundles one ahead of time for the browser, and leaves one to Node on the server.

import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs"
import { dirname, join } from "node:path"
import type { Plugin } from "esbuild"
import { SPECIFIER } from "../shared/route-modules.js"

/**
 * Has the optimizer leave a package's imports of route modules for the dev server, where they stay current. From Vite 8
 * on it is Rolldown, which does so by itself.
 */
export const KEEP_ROUTE_IMPORTS: Plugin = {
  name: "toolc:keep-route-imports",
  setup(build) {
    // The optimizer's plugins also run in the scan for dependencies, which has to follow route modules.
    if (build.initialOptions.plugins?.some(({ name }) => name === "vite:dep-scan")) return
    build.onResolve({ filter: SPECIFIER }, ({ path }) => ({ path, external: true }))
  },
}

interface Manifest {
  readonly dependencies?: object
  readonly devDependencies?: object
  readonly peerDependencies?: object
}

/**
 * The packages that Node could not load, because they import a route module or depend on one that does. Only those that
 * name toolc as a dependency or a peer are searched.
 */
export function packagesImportingRoutes(root: string): string[] {
  const found = new Set<string>()
  const verdicts = new Map<string, boolean>()

  function needsVite(name: string, from: string): boolean {
    const folder = name !== "toolc" && nearest(from, join("node_modules", name, "package.json"))
    if (!folder) return false
    const { dependencies, peerDependencies } = readManifest(folder)
    const names = Object.keys({ ...dependencies, ...peerDependencies })
    if (!names.includes("toolc")) return false
    const real = realpathSync(folder)
    if (!verdicts.has(real)) {
      verdicts.set(real, false)
      verdicts.set(real, names.filter((other) => needsVite(other, real)).length > 0 || importsRoutes(real))
    }
    if (verdicts.get(real)) found.add(name)
    return found.has(name)
  }

  const project = nearest(root, "package.json")
  const { dependencies, devDependencies } = project ? readManifest(project) : {}
  for (const name of Object.keys({ ...dependencies, ...devDependencies })) needsVite(name, root)
  return [...found]
}

/** The folder of `file`, which is sought in `folder` and above. */
function nearest(folder: string, file: string): string | undefined {
  if (existsSync(join(folder, file))) return dirname(join(folder, file))
  return dirname(folder) === folder ? undefined : nearest(dirname(folder), file)
}

/** What is wrong with one is for Vite to say. */
function readManifest(folder: string): Manifest {
  try {
    return { ...JSON.parse(readFileSync(join(folder, "package.json"), "utf8").trim()) }
  } catch {
    return {}
  }
}

function importsRoutes(folder: string): boolean {
  return readdirSync(folder, { withFileTypes: true }).some((entry) => {
    const path = join(folder, entry.name)
    if (entry.isDirectory()) return entry.name !== "node_modules" && importsRoutes(path)
    const isModule = entry.isFile() && /\.m?js$/.test(entry.name)
    return isModule && /\b(from|import)[\s(]*["'`](b4|dawn):route/.test(readFileSync(path, "utf8"))
  })
}
