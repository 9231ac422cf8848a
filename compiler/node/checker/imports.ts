// Which tools an edit can reach.
//
// A tool's type depends on the files that it imports, directly or not, and on the context: packages, files with global
// declarations, and what those import. Packages are not looked into, since they rarely change and can be huge.

import { posix } from "node:path"
import type { SourceFile } from "typescript/ast"
import type { API, Project, ResolutionMode } from "typescript/sync"
import { ast, batch, isInPackage, type Task, ts } from "./typescript.js"

/** The parent stores it with the answers, so that a new process need only read the files that were edited. */
export interface ImportGraph {
  /** The app's own files, by path. */
  modules: Record<string, Module>
  /** The other files of the program, sorted. */
  packageFiles: string[]
}

interface Module {
  imports: string[]
  isGlobal: boolean
  references: Omit<Reference, "folder">[]
}

/** What a file in `folder` has TypeScript look for: with an import, or with a `/// <reference>` of either kind. */
export interface Reference {
  kind: "import" | "path" | "types"
  name: string
  folder: string
  mode?: ResolutionMode
  /** It has led to a file in `node_modules`. */
  isInstalled?: boolean
}

/** A graph of an earlier program, and those of its modules that have been edited since. */
export interface Edit {
  before: ImportGraph
  edited: ReadonlySet<string>
}

export function readGraph(api: API, project: Project, edit: Edit | undefined): ImportGraph {
  const paths: readonly string[] = project.program.getSourceFileNames()
  const own = paths.filter((path) => !isInPackage(path))
  const modules = batch(api, own, function* (path): Task<[string, Module]> {
    const known = edit?.edited.has(path) ? undefined : edit?.before.modules[path]
    return [path, known ?? (yield* readModule(project, path))]
  })
  return { modules: Object.fromEntries(modules), packageFiles: paths.filter(isInPackage).sort() }
}

/** Those of the modules that are new since `before`, or whose references have changed. */
export function newReferences(graph: ImportGraph, before: ImportGraph | undefined): Reference[] {
  return Object.entries(graph.modules).flatMap(([path, module]) => {
    const old = before?.modules[path]
    if (old === module || JSON.stringify(old?.references) === JSON.stringify(module.references)) return []
    return module.references.map((reference) => ({ ...reference, folder: posix.dirname(path) }))
  })
}

/** The modules whose types an edit can have changed. `undefined` stands for all. */
export function affectedBy({ before, edited }: Edit, graph: ImportGraph): Set<string> | undefined {
  const context = contextOf(graph)
  if (context.join("\0") !== contextOf(before).join("\0") || context.some((path) => edited.has(path))) return undefined
  const importers = new Map<string, string[]>()
  for (const [path, { imports }] of Object.entries(graph.modules)) {
    for (const imported of imports) {
      if (!importers.get(imported)?.push(path)) importers.set(imported, [path])
    }
  }
  return closure(edited, (path) => importers.get(path))
}

function contextOf({ modules, packageFiles }: ImportGraph): string[] {
  const globals = Object.keys(modules).filter((path) => modules[path]?.isGlobal)
  return [...packageFiles, ...[...closure(globals, (path) => modules[path]?.imports)].sort()]
}

export function closure<T>(start: Iterable<T>, next: (item: T) => Iterable<T> | undefined): Set<T> {
  const reached = new Set(start)
  for (const item of reached) for (const other of next(item) ?? []) reached.add(other)
  return reached
}

function* readModule({ program }: Project, path: string): Task<Module> {
  const file = yield* program.getSourceFile.gen(path)
  if (!file) return { imports: [], isGlobal: true, references: [] }
  const augmented = file.moduleAugmentations.filter(ast.isStringLiteral)
  const specifiers = [...file.imports.filter(ast.isStringLiteralLikeNode), ...augmented]
  const [resolved, modes] = yield* ts.all(
    ts.all(...specifiers.map((specifier) => program.getResolvedModuleFromModuleSpecifier.gen(specifier, path))),
    ts.all(...specifiers.map((specifier) => program.getModeForUsageLocation.gen(path, specifier))),
  )
  const references: Module["references"] = [
    ...specifiers.map(({ text }, at) => ({
      kind: "import" as const,
      name: text,
      mode: modes[at] as ResolutionMode,
      isInstalled: isInPackage(resolved[at]?.resolvedFileName ?? ""),
    })),
    ...file.referencedFiles.map(({ fileName }) => ({ kind: "path" as const, name: fileName })),
    ...file.typeReferenceDirectives.map(({ fileName, resolutionMode }) => ({
      kind: "types" as const,
      name: fileName,
      mode: resolutionMode as ResolutionMode,
    })),
  ]
  return { imports: resolved.flatMap((module) => module?.resolvedFileName ?? []), isGlobal: isGlobal(file), references }
}

function isGlobal(file: SourceFile): boolean {
  if (file.fileName.endsWith(".json")) return false
  return (
    !file.externalModuleIndicator ||
    file.moduleAugmentations.length > 0 ||
    file.libReferenceDirectives.length > 0 ||
    file.statements.some((statement) => statement.kind === ast.SyntaxKind.NamespaceExportDeclaration)
  )
}
