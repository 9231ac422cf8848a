// Where TypeScript has looked for files, so that the parent can tell when an answer is stale.
//
// It asks about thousands of files, and to hear of each would add a third to the time of a load. So only its questions
// about folders are noted. The imports of the app's own files are then resolved again with a trace, which names each file
// that was sought. Within packages, the listings of the folders that TypeScript has been in stand for that.

import { existsSync } from "node:fs"
import { posix } from "node:path"
import type { API, Project, Snapshot } from "typescript/sync"
import { type Notes, slashed } from "./disk.js"
import type { Reference } from "./imports.js"
import type { Lookups } from "./protocol.js"
import { batch, isBuiltIn, manifest } from "./typescript.js"
import { throughYarn, usesPlugAndPlay } from "./yarn.js"

const { dirname } = posix

const EXTENSIONS = [".ts", ".tsx", ".d.ts"]
const IN_PACKAGE = /\/node_modules\/(@[^/]+\/)?[^/@]/
const PACKAGE_ROOT = /\/node_modules\/(@[^/]+\/)?[^/@][^/]*$/
const TRACED_FILE = /^File '(.*)' (?:exists|does not exist)|^Found 'package\.json' at '(.*)'\.$/s

export const NO_LOOKUPS: Lookups = { read: [], sought: [], listed: [], folders: [], missingFolders: [] }

export interface LoadedProgram {
  api: API
  snapshot: Snapshot
  project: Project
  notes: Notes
}

/** `references` are those of the app's own files. Any that an earlier reply has covered can be left out. */
export function lookupsOf(loaded: LoadedProgram, references: readonly Reference[]): Lookups {
  const { project, notes } = loaded
  const sources = project.program.getSourceFileNames().filter((path) => !isBuiltIn(path))
  const read = new Set([slashed(manifest), ...sources.map(throughYarn)])
  const missingFolders = [...notes.missingFolders]
  // TypeScript can't see Yarn's archives, so there it has to ask about each file in any case.
  if (usesPlugAndPlay) {
    return { read: [...read], sought: [...notes.sought], listed: [...notes.listed], folders: [], missingFolders }
  }

  const { typeRoots = [], paths } = project.program.getCompilerOptions()
  const holdsPackageFiles = (folder: string): boolean =>
    IN_PACKAGE.test(folder) || typeRoots.some((root) => folder.startsWith(`${root}/`))
  const listed = new Set([
    ...notes.listed,
    ...[...notes.folders, ...sources.map(dirname)].filter(holdsPackageFiles),
    // This pattern applies to the imports of packages too.
    ...(paths?.["*"] ?? []).map((target) => dirname(slashed(target))).filter((folder) => notes.folders.has(folder)),
  ])
  const prefixes = [".", "#", ...Object.keys(paths ?? {}).map((pattern) => pattern.replace(/\*.*/, ""))]
  const wentStraightToPackage = ({ isInstalled, name }: Reference): boolean =>
    isInstalled === true && !prefixes.some((prefix) => name.startsWith(prefix))
  const sought = new Set([
    ...notes.sought,
    ...traced(
      loaded,
      references.filter((reference) => !wentStraightToPackage(reference)),
    ),
    ...[...notes.folders].map((folder) => `${folder}/package.json`),
    // A package can be a single file, and a listing of `node_modules` would change too often to show that.
    ...[...notes.folders, ...missingFolders].filter((folder) => PACKAGE_ROOT.test(folder)).flatMap(withExtensions),
  ])
  return {
    read: [...read],
    sought: [...sought].filter((path) => !read.has(path) && !notes.folders.has(path)),
    listed: [...listed],
    folders: [...notes.folders],
    missingFolders,
  }
}

function withExtensions(path: string): string[] {
  return EXTENSIONS.map((extension) => path + extension)
}

function traced({ api, snapshot, project }: LoadedProgram, references: readonly Reference[]): string[] {
  if (references.length === 0) return []
  const starts = new Map<string, string>()
  /** A package is sought alike from all the folders below the nearest one that has packages or is one. */
  const startOf = (folder: string): string => {
    const isStart = (): boolean =>
      dirname(folder) === folder || existsSync(`${folder}/package.json`) || existsSync(`${folder}/node_modules`)
    if (!starts.has(folder)) starts.set(folder, isStart() ? folder : startOf(dirname(folder)))
    return starts.get(folder) as string
  }
  const placed = references.map(({ folder, ...rest }) => ({
    ...rest,
    folder: rest.kind === "import" && !rest.name.startsWith(".") ? startOf(folder) : folder,
  }))
  const distinct = [...new Map(placed.map((reference) => [JSON.stringify(reference), reference])).values()]

  const resolver = api.createModuleResolver({ ...project.program.getCompilerOptions(), traceResolution: true })
  const files = batch(api, distinct, function* ({ kind, name, folder, mode }) {
    const path = posix.isAbsolute(name) ? name : posix.join(folder, name)
    if (kind === "path") return [path, ...withExtensions(path)]
    const { trace = [] } = yield* kind === "import"
      ? resolver.resolveModuleName.gen(name, folder, mode, { snapshot })
      : resolver.resolveTypeReferenceDirective.gen(name, `${folder}/index.ts`, mode, { snapshot })
    return trace.flatMap((line) => TRACED_FILE.exec(line)?.slice(1).find(Boolean) ?? [])
  })
  resolver.dispose()
  return files.flat()
}
