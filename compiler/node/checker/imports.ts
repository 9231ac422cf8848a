// Which tools an edit can reach.
//
// A tool's type depends on the files that it imports, directly or not, and on the context: packages, files with global
// declarations, and what those import. Packages are not looked into, since they rarely change and can be huge.

import type { SourceFile } from "typescript/ast"
import type { API, Project } from "typescript/sync"
import { sha256 } from "./disk.js"
import { ast, batch, isInPackage, type Task } from "./typescript.js"

interface Module {
  hash: string | undefined
  imports: string[]
  isGlobal: boolean
}

export class ImportGraph {
  private modules = new Map<string, Module>()
  /** A hash of the context's paths and contents. */
  context = ""

  update(api: API, project: Project, hashes: ReadonlyMap<string, string>): void {
    const paths: readonly string[] = project.program.getSourceFileNames()
    const own = paths.filter((path) => !isInPackage(path))
    const old = this.modules
    const modules = batch(api, own, function* (path): Task<[string, Module]> {
      const known = old.get(path)
      const hash = hashes.get(path)
      return [path, known && known.hash === hash ? known : { hash, ...(yield* readModule(project, path)) }]
    })
    this.modules = new Map(modules)

    const globals = own.filter((path) => this.modules.get(path)?.isGlobal)
    const shared = closure(globals, (path) => this.modules.get(path)?.imports)
    // Besides packages, this takes in each package.json, and each file that was found through a link.
    for (const path of hashes.keys()) if (isInPackage(path) || path.endsWith("/package.json")) shared.add(path)
    // `hashes` outlasts an import that was removed, while the globals behind that import go with it.
    const loaded = paths.filter(isInPackage).sort()
    this.context = sha256(JSON.stringify([loaded, [...shared].sort().map((path) => [path, hashes.get(path)])]))
  }

  /** The files that `isChanged` picks, and all that import them. */
  affected(isChanged: (path: string) => boolean): Set<string> {
    const importers = new Map<string, string[]>()
    for (const [path, { imports }] of this.modules) {
      for (const imported of imports) {
        if (!importers.get(imported)?.push(path)) importers.set(imported, [path])
      }
    }
    return closure([...this.modules.keys()].filter(isChanged), (path) => importers.get(path))
  }
}

export function closure<T>(start: Iterable<T>, next: (item: T) => Iterable<T> | undefined): Set<T> {
  const reached = new Set(start)
  for (const item of reached) for (const other of next(item) ?? []) reached.add(other)
  return reached
}

function* readModule({ program }: Project, path: string): Task<Omit<Module, "hash">> {
  const file = yield* program.getSourceFile.gen(path)
  if (!file) return { imports: [], isGlobal: true }
  const imports: string[] = []
  const augmented = file.moduleAugmentations.filter(ast.isStringLiteral)
  for (const specifier of [...file.imports.filter(ast.isStringLiteralLikeNode), ...augmented]) {
    const resolved = yield* program.getResolvedModuleFromModuleSpecifier.gen(specifier, path)
    if (resolved) imports.push(resolved.resolvedFileName)
  }
  return { imports, isGlobal: isGlobal(file) }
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
