// The declarations that an input type is made from, and the places among them where TypeScript gave up.
//
// A type alone does not show every error: `interface A extends Missing` has only its own fields, and `keyof Missing` is
// any key. So the syntax behind the type is followed as well, from name to declaration.

import type { CallExpression, Node } from "typescript/ast"
import type { API, Checker, Symbol as TsSymbol } from "typescript/sync"
import { closure } from "./imports.js"
import { scan } from "./scan.js"
import { ast, batch, isBuiltIn, isError, isInPackage, type Task, ts } from "./typescript.js"

/** One declaration or argument. */
export interface Piece {
  node: Node
  /** The parts of it that have no bearing on an input. */
  skipped: Node[]
  next: Node[]
  /** Names and types that TypeScript could not make out. */
  failures: Node[]
  /** Imports and exports that lead nowhere. */
  brokenAliases: TsSymbol[]
}

export class Reach {
  readonly pieces = new Map<Node, Piece>()
  private readonly targets = new Map<TsSymbol, TsSymbol | undefined>()

  constructor(
    private readonly api: API,
    private readonly checker: Checker,
    private readonly isDeep: boolean,
    /** The keys of declarations that need not be followed. */
    private readonly sound: ReadonlySet<string>,
  ) {}

  /** Everything that `seeds` lead to. It is memoized, so call it with all tools' seeds first to share round trips. */
  from(seeds: readonly Node[]): Piece[] {
    let frontier = seeds
    while (frontier.length > 0) {
      const unknown = [...new Set(frontier)].filter((node) => !this.pieces.has(node))
      const pieces = batch(this.api, unknown, (node) => this.read(node))
      for (const piece of pieces) this.pieces.set(piece.node, piece)
      frontier = pieces.flatMap(({ next }) => next)
    }
    return [...closure(seeds, (node) => this.pieces.get(node)?.next)].map((node) => this.pieces.get(node) as Piece)
  }

  private *read(node: Node): Task<Piece> {
    const { checker } = this
    const path = node.getSourceFile().fileName
    const piece: Piece = { node, skipped: [], next: [], failures: [], brokenAliases: [] }
    if (isBuiltIn(path) || this.sound.has(keyOf(node))) return piece
    if (node.kind === ast.SyntaxKind.ExportSpecifier) {
      const alias = yield* checker.getSymbolOfNode.gen(node)
      if (alias) yield* this.follow(piece, alias, true)
      return piece
    }
    const isDeep = this.isDeep && !isInPackage(path)
    const { names, types, calls, skipped } = scan(node, isDeep)
    piece.skipped = skipped

    const symbols = names.length > 0 ? yield* checker.getSymbolAtLocation.gen(names) : []
    const callees = new Map(calls.map((call) => [calleeName(call), call]))
    const plainCalls = new Set<CallExpression>()
    const doubtful = [...types]
    for (const [at, name] of names.entries()) {
      const isShorthand = ast.isShorthandPropertyAssignment(name.parent)
      const symbol = isShorthand ? yield* checker.getShorthandAssignmentValueSymbol.gen(name.parent) : symbols[at]
      const call = callees.get(name)
      if (!symbol || symbol.checkFlags & ts.CheckFlags.Unresolved) {
        if (ast.isIdentifier(name)) doubtful.push(name)
        continue
      }
      const target = yield* this.follow(piece, symbol, isDeep || !call)
      if (call && target && isPlainFunction(target)) plainCalls.add(call)
    }
    for (const call of calls) if (!plainCalls.has(call)) piece.next.push(...call.arguments)

    const evaluated = doubtful.length > 0 ? yield* checker.getTypeAtLocation.gen(doubtful) : []
    piece.failures = doubtful.filter((_, at) => evaluated[at] && isError(evaluated[at]))
    piece.failures.push(...(yield* this.droppedBases(node)))
    return piece
  }

  /** Adds the declarations of `symbol` to `piece`, and returns what it stands for. */
  private *follow(piece: Piece, symbol: TsSymbol, entersFunctions: boolean): Task<TsSymbol | undefined> {
    const { SymbolFlags } = ts
    if (symbol.flags & SymbolFlags.Alias && !this.targets.has(symbol)) {
      const aliased = yield* this.checker.getAliasedSymbol.gen(symbol)
      this.targets.set(symbol, (yield* this.checker.isUnknownSymbol.gen(aliased)) ? undefined : aliased)
    }
    const target = symbol.flags & SymbolFlags.Alias ? this.targets.get(symbol) : symbol
    if (!target) piece.brokenAliases.push(symbol)
    if (!target || (!entersFunctions && target.flags & (SymbolFlags.Function | SymbolFlags.Method))) return target

    const { SourceFile, ModuleDeclaration } = ast.SyntaxKind
    for (const handle of target.declarations) {
      if (isBuiltIn(handle.path) || handle.kind === SourceFile || handle.kind === ModuleDeclaration) continue
      let declaration: Node | undefined = handle.resolve()
      while (declaration && ast.isBindingElement(declaration)) declaration = declaration.parent.parent
      if (declaration) piece.next.push(declaration)
    }
    return target
  }

  /** TypeScript leaves out a base that is unresolved, circular or not an object type. */
  private *droppedBases(node: Node): Task<Node[]> {
    if (!ast.isInterfaceDeclaration(node) && !ast.isClassDeclaration(node)) return []
    const clause = node.heritageClauses?.find(({ token }) => token === ast.SyntaxKind.ExtendsKeyword)
    if (!clause) return []
    const symbol = yield* this.checker.getSymbolOfDeclaration.gen(node)
    const bases = (yield* (yield* this.checker.getDeclaredTypeOfSymbol.gen(symbol)).getBaseTypes.gen()) ?? []
    return bases.length < clause.types.length || bases.some(isError) ? [clause] : []
  }
}

/** Names a node for as long as its file is unchanged. */
export function keyOf(node: Node): string {
  return `${node.getSourceFile().fileName}:${node.pos}:${node.end}:${node.kind}`
}

function calleeName({ expression }: CallExpression): Node {
  return ast.isPropertyAccessExpression(expression) ? expression.name : expression
}

/** Whether `symbol` is a function whose result is the same type whatever it is given. */
function isPlainFunction(symbol: TsSymbol): boolean {
  const isFunction = (symbol.flags & (ts.SymbolFlags.Function | ts.SymbolFlags.Method)) !== 0
  return (
    isFunction &&
    symbol.declarations.every(
      (handle) => !isBuiltIn(handle.path) && !(handle.resolve() as { typeParameters?: unknown }).typeParameters,
    )
  )
}
