// The declarations whose comments concern a field. TypeScript lists them, but not how they came together.

import type { Node } from "typescript/ast"
import type { Checker, MappedType, Symbol as TsSymbol, Type } from "typescript/sync"
import { gapBefore } from "./places.js"
import { ast, type Task, ts } from "./typescript.js"

export interface Comment {
  node: Node
  /** Where the field joins the members of a union, the one that this declaration is in, from 1. Otherwise 0. */
  case: number
  /** It came through a mapped type. */
  isMoved: boolean
  /** It does not declare the field, which only inherits its comment through a mapped type. */
  isLent: boolean
  /** Its value is a library's schema, whose bounds no type shows. */
  isSchema: boolean
}

/** Mapped types of mapped types, and the like. */
const MAX_DEPTH = 12

export function declarationsOf(symbol: TsSymbol): Node[] {
  return symbol.declarations.flatMap((handle) => handle.resolve() ?? [])
}

/** A schema has one of these members: Standard Schema's, or that of zod 3 or TypeBox. */
const SCHEMA_MARKS = ["~standard", "_def", "~kind", "static"]

export function* commentsOf(checker: Checker, owner: Type, property: TsSymbol): Task<Comment[]> {
  const comments = yield* sourcesOf(checker, owner, property)
  const areSchemas = yield* ts.all(...comments.map(({ node }) => holdsSchema(checker, node)))
  return comments.map((comment, at) => ({ ...comment, isSchema: areSchemas[at] === true }))
}

function* holdsSchema(checker: Checker, member: Node): Task<boolean> {
  if (!ast.isPropertyAssignment(member) && !ast.isShorthandPropertyAssignment(member)) return false
  const type = yield* checker.getTypeAtLocation.gen(member.name)
  if (!type || type.flags & ts.TypeFlags.Primitive) return false
  const marks = yield* ts.all(...SCHEMA_MARKS.map((name) => checker.getPropertyOfType.gen(type, name)))
  return marks.some((mark) => mark?.declarations.some(({ path }) => path.includes("/node_modules/")))
}

function* sourcesOf(checker: Checker, owner: Type, property: TsSymbol): Task<Omit<Comment, "isSchema">[]> {
  const own = declarationsOf(property)
  const isMoved = (property.checkFlags & ts.CheckFlags.Mapped) !== 0
  const comments = own.map((node) => ({ node, case: 0, isMoved, isLent: false }))
  const mayBeCases = own.length > 1 && own.some((node) => gapBefore(node)?.includes("@"))
  if (own.length > 0 && !mayBeCases) return comments
  const traced = yield* trace(checker, owner, property.name, MAX_DEPTH)
  if (own.length === 0) return traced.map((comment) => ({ ...comment, isMoved: true, isLent: true }))
  return comments.map((comment) => ({ ...comment, case: traced.find(({ node }) => node === comment.node)?.case ?? 0 }))
}

type Traced = Pick<Comment, "node" | "case">

/** Follows the field `name` of `type` back through intersections, unions and mapped types. */
function* trace(checker: Checker, type: Type, name: string, depth: number): Task<Traced[]> {
  const property = depth > 0 ? yield* checker.getPropertyOfType.gen(type, name) : undefined
  if (!property) return []
  if (type.isUnionType() || type.isIntersectionType()) {
    const parts = yield* ts.all(...(yield* type.getTypes.gen()).map((part) => trace(checker, part, name, depth - 1)))
    const nodes = (part: Traced[]): Node[] => part.map(({ node }) => node)
    const isShared = ({ node }: Traced): boolean => parts.every((part) => nodes(part).includes(node))
    if (type.isIntersectionType()) return parts.flat()
    return parts.flatMap((part, at) => part.map((it) => (isShared(it) ? it : { ...it, case: at + 1 })))
  }
  const lender = type.isMappedType() ? yield* lenderOf(type) : undefined
  const lent = lender ? yield* trace(checker, lender, name, depth - 1) : []
  return lent.length > 0 ? lent : declarationsOf(property).map((node) => ({ node, case: 0 }))
}

/** The `T` of the first `T[K]` in a mapped type's value. */
function* lenderOf(mapped: MappedType): Task<Type | undefined> {
  const [key, template] = yield* ts.all(mapped.getTypeParameter.gen(), mapped.getTemplateType.gen())
  const pending = [template]
  for (const type of pending) {
    if (pending.length > 64) break
    if (type.isIndexedAccessType()) {
      const [object, index] = yield* ts.all(type.getObjectType.gen(), type.getIndexType.gen())
      // In the true branch of a test on the key, TypeScript has a stand-in for it.
      if ((index.isSubstitutionType() ? yield* index.getBaseType.gen() : index) === key) return object
      pending.push(object)
    } else if (type.isConditionalType()) {
      pending.push(...(yield* ts.all(type.getCheckType.gen(), type.getTrueType.gen(), type.getFalseType.gen())))
    } else if (type.isUnionType() || type.isIntersectionType()) {
      pending.push(...(yield* type.getTypes.gen()))
    } else {
      pending.push(...(yield* type.getAliasTypeArguments.gen()))
    }
  }
  return undefined
}
