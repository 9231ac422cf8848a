// Decides whether an error in the source has spoiled a tool's input type, and reports it in TypeScript's words.
//
// Checking a whole file is slow and finds errors that don't concern the input. So a file is checked only where there
// is a sign of trouble, and only the errors in the syntax that the input reaches count.

import type { Node, SourceFile } from "typescript/ast"
import type { API, Diagnostic, Project, Symbol as TsSymbol } from "typescript/sync"
import { showProgress } from "../serve.js"
import type { ToolExport } from "./call.js"
import { declarationsOf } from "./declarations.js"
import type { RawFault } from "./fault.js"
import { closure } from "./imports.js"
import { spanOf, wellFormed } from "./places.js"
import { keyOf, type Piece, Reach } from "./reach.js"
import { ast, batch, isBuiltIn, isInPackage, ts } from "./typescript.js"
import type { Walk } from "./walk.js"

const IMPORT_CODES = [2306, 2307, 2732, 2792, 2834, 2835, 7016]
const NAME_CODES = [1192, 2304, 2305, 2459, 2460, 2503, 2552, 2580, 2583, 2584, 2591, 2613, 2614, 2694, 2724, 18004]

const HELP = {
  unresolvedImport: "install the package and its types, or correct the path or the `paths` of tsconfig.json",
  unresolvedName: "declare or import the name, or correct its spelling",
  invalidType: "correct the type; `tsc --noEmit` reports the same",
}

export interface Subject {
  path: string
  tool: ToolExport
  walk: Walk | undefined
}

export class ErrorFinder {
  private readonly shallow: Reach
  private readonly deep: Reach
  private readonly syntactic = new Map<SourceFile, RawFault[]>()
  private readonly semantic = new Map<SourceFile, Diagnostic[]>()

  constructor(
    private readonly api: API,
    private readonly project: Project,
    /** What `soundDeclarations` gave for a program with the same packages and globals. */
    private readonly sound: ReadonlySet<string>,
  ) {
    this.shallow = new Reach(api, project.checker, false, sound)
    this.deep = new Reach(api, project.checker, true, sound)
  }

  /** The errors of each subject. */
  find(subjects: Subject[]): RawFault[][] {
    const seeds = subjects.map(seedsOf)
    const pieces = [
      ...this.shallow.from(seeds.flatMap(({ all }) => all)),
      ...this.deep.from(seeds.flatMap(({ loose }) => loose)),
    ]
    this.checkSyntax([
      ...subjects.flatMap(({ path }) => this.project.program.getSourceFile(path) ?? []),
      ...pieces.map(fileOf),
    ])
    return subjects.map((subject, at) => this.findOne(subject, seeds[at] as Seeds))
  }

  /** The declarations in packages that lead to no error and to no file of the app. No edit of a module spoils them. */
  soundDeclarations(): string[] {
    const pieces = [...this.shallow.pieces.values()]
    const users = new Map<Node, Node[]>()
    for (const { node, next } of pieces) {
      for (const used of next) if (!users.get(used)?.push(node)) users.set(used, [node])
    }
    const isSuspect = (piece: Piece): boolean =>
      piece.failures.length + piece.brokenAliases.length > 0 ||
      !isInPackage(fileOf(piece).fileName) ||
      this.syntactic.get(fileOf(piece))?.length !== 0
    const suspects = closure(
      pieces.filter(isSuspect).map(({ node }) => node),
      (node) => users.get(node),
    )
    // What only sound declarations use is not reached again.
    const isEntrance = (node: Node): boolean => users.get(node)?.some((user) => suspects.has(user)) ?? true
    const found = pieces.filter(({ node }) => !suspects.has(node) && isEntrance(node))
    return [...new Set([...this.sound, ...found.map(({ node }) => keyOf(node))])]
  }

  private findOne({ path, tool, walk }: Subject, seeds: Seeds): RawFault[] {
    const pieces = [...this.shallow.from(seeds.all), ...this.deep.from(seeds.loose)]
    const files = new Set([this.project.program.getSourceFile(path), ...pieces.map(fileOf)])
    const malformed = [...files].flatMap((file) => (file && this.syntactic.get(file)) ?? [])
    if (malformed.length > 0) return malformed

    const isSpoiled = Boolean(tool.isUntyped || walk?.error)
    const isDoubtful = isSpoiled || seeds.hasLoose
    let faults = this.explain(pieces, isDoubtful)
    if (faults.length === 0 && isSpoiled) faults = this.explain(this.deep.from(seeds.all), true)
    if (faults.length === 0 && walk?.error) {
      const message = "TypeScript cannot compute this type"
      return [{ kind: "invalidType", message, help: "run `tsc --noEmit` to find the cause", ...walk.error }]
    }
    // With several causes, there is no telling which field each one spoils.
    return faults.length === 1 ? faults.map((fault) => ({ ...fault, path: walk?.error?.path })) : faults
  }

  private explain(pieces: Piece[], checksOwnFiles: boolean): RawFault[] {
    const aliases = new Set(pieces.flatMap(({ brokenAliases }) => brokenAliases))
    const faults = [...aliases].map((alias) => this.explainAlias(alias))
    for (const { node, skipped, failures } of pieces) {
      const file = node.getSourceFile()
      if (failures.length === 0 && !(checksOwnFiles && !isInPackage(file.fileName))) continue
      const errors = this.errorsIn(node).filter((error) => !skipped.some((part) => contains(part, error)))
      faults.push(...errors.map((error) => toFault(file, error)))
    }
    // A comment such as `@ts-ignore` hides the error but does not mend the type.
    const failure = faults.length === 0 && pieces.findLast(({ failures }) => failures.length > 0)?.failures.at(-1)
    if (failure) {
      const message = `TypeScript cannot resolve \`${failure.getText()}\``
      faults.push({ kind: "unresolvedName", message, help: HELP.unresolvedName, span: spanOf(failure) })
    }
    const key = ({ span, message }: RawFault): string => `${span?.file.fileName}:${span?.start}:${message}`
    return [...new Map(faults.map((fault) => [key(fault), fault])).values()]
  }

  /** Blames the last import or export on the way that `alias` takes. */
  private explainAlias(alias: TsSymbol): RawFault {
    const { checker } = this.project
    const chain = [alias]
    for (let next: TsSymbol | undefined = alias; next; ) {
      next = checker.getImmediateAliasedSymbol(next)
      if (next && next.flags & ts.SymbolFlags.Alias && !chain.includes(next)) chain.push(next)
      else break
    }
    const [declaration] = declarationsOf(chain.at(-1) ?? alias)
    let statement = declaration
    while (statement && !("moduleSpecifier" in statement && statement.moduleSpecifier)) statement = statement.parent
    const specifier = (statement as { moduleSpecifier?: Node } | undefined)?.moduleSpecifier
    const [error] = [specifier, declaration].flatMap((node) => (node ? this.errorsIn(node) : []))
    const subject = `\`${alias.name}\` does not resolve`
    if (error && declaration) {
      const fault = toFault(declaration.getSourceFile(), error)
      return { ...fault, message: `${subject}: ${fault.message}` }
    }
    const message = specifier ? `${subject}: ${specifier.getText()} gives no type for it` : subject
    return { kind: "unresolvedImport", message, help: HELP.unresolvedImport, span: declaration && spanOf(declaration) }
  }

  private errorsIn(node: Node): Diagnostic[] {
    const file = node.getSourceFile()
    let errors = this.semantic.get(file)
    if (!errors) {
      const diagnostics = this.project.program.getSemanticDiagnostics(file.fileName)
      errors = diagnostics.filter(({ category }) => category === ts.DiagnosticCategory.Error)
      this.semantic.set(file, errors)
      showProgress()
    }
    return errors.filter((error) => contains(node, error))
  }

  private checkSyntax(files: SourceFile[]): void {
    const { syntactic, project } = this
    batch(
      this.api,
      [...new Set(files)].filter((file) => !syntactic.has(file)),
      function* (file) {
        const errors = isBuiltIn(file.fileName) ? [] : yield* project.program.getSyntacticDiagnostics.gen(file.fileName)
        syntactic.set(
          file,
          errors.slice(0, 1).map((error) => ({ ...toFault(file, error), help: "correct the syntax" })),
        )
      },
    )
  }
}

function fileOf({ node }: Piece): SourceFile {
  return node.getSourceFile()
}

interface Seeds {
  all: Node[]
  /** The declarations of the fields that hold `any` or `unknown`. */
  loose: Node[]
  hasLoose: boolean
}

function seedsOf({ tool, walk }: Subject): Seeds {
  // A walk with faults may have stopped short, and the tool fails in any case.
  if (!walk || walk.faults.length > 0) return { all: tool.seeds, loose: [], hasLoose: false }
  const fields = [...new Set(walk.members.flatMap(({ declarations }) => declarations))]
  const owners = fields
    .map(({ parent }) => parent)
    .filter((node) => ast.isInterfaceDeclaration(node) || ast.isClassDeclaration(node))
  const loose = walk.members.filter(({ type }) => walk.isLoose(type))
  return {
    all: [...tool.seeds, ...fields, ...new Set(owners)],
    loose: loose.flatMap(({ declarations }) => declarations),
    hasLoose: loose.length > 0 || walk.isLoose(),
  }
}

function contains(node: Node, { pos, end }: Diagnostic): boolean {
  return node.pos <= pos && end <= node.end
}

function toFault(file: SourceFile, { code, text, pos, end }: Diagnostic): RawFault {
  const other = NAME_CODES.includes(code) ? "unresolvedName" : "invalidType"
  const kind = IMPORT_CODES.includes(code) ? "unresolvedImport" : other
  return { kind, message: wellFormed(`${text} (TS${code})`), help: HELP[kind], span: { file, start: pos, end } }
}
