// The parts of a declaration that can change an input type. Purely syntactic.

import type { CallExpression, Node, NodeArray } from "typescript/ast"
import { ast } from "./typescript.js"

export interface Scan {
  /** Identifiers and literal keys that refer to something. */
  names: Node[]
  /** Type syntax that TypeScript may fail to evaluate. */
  types: Node[]
  /** Their arguments are skipped, and matter if the callee is generic. */
  calls: CallExpression[]
  skipped: Node[]
}

/** The children that some kinds of node have. */
interface Parts {
  name?: Node
  propertyName?: Node
  label?: Node
  type?: Node
  typeArguments?: NodeArray<Node>
  parameters?: NodeArray<Node>
  initializer?: Node
  expression?: Node
  body?: Node
  constraint?: Node
  token?: number
}

/**
 * A shallow scan leaves out what an input rarely depends on, so that an unresolved name there stops nothing: later
 * parameters, results, and the members of named types. The members that an input does have are scanned on their own.
 */
export function scan(root: Node, isDeep: boolean): Scan {
  const { SyntaxKind } = ast
  const result: Scan = { names: [], types: [], calls: [], skipped: [] }
  const pending = [root]
  for (const node of pending) {
    if (isConstKeyword(node)) continue
    if (ast.isIdentifier(node)) result.names.push(node)
    if (ast.isCallExpression(node)) result.calls.push(node)
    if (ast.isIndexedAccessTypeNode(node) && ast.isLiteralTypeNode(node.indexType)) {
      result.names.push(node.indexType.literal)
    }
    const evaluated = [
      SyntaxKind.TypeReference,
      SyntaxKind.IndexedAccessType,
      SyntaxKind.TypeQuery,
      SyntaxKind.ImportType,
    ]
    if (evaluated.includes(node.kind)) result.types.push(node)
    node.forEachChild((child) => {
      if (!declares(node, child)) (matters(node, child, isDeep) ? pending : result.skipped).push(child)
    })
  }
  return result
}

/** Whether `child` names `node`, and so refers to nothing. */
function declares(node: Node, child: Node): boolean {
  const { name, propertyName, label } = node as Parts
  if (ast.isPropertyAccessExpression(node) || ast.isShorthandPropertyAssignment(node)) return false
  return (child === name || child === propertyName || child === label) && !ast.isComputedPropertyName(child)
}

function matters(node: Node, child: Node, isDeep: boolean): boolean {
  const parts = node as Parts
  if (ast.isDecorator(child)) return false
  if (ast.isHeritageClause(child)) return child.token === ast.SyntaxKind.ExtendsKeyword
  if (ast.isCallExpression(node) && node.arguments.some((argument) => argument === child)) return false
  if (ast.isSatisfiesExpression(node)) return child === node.expression
  // With an annotation, the value does not affect the type.
  if (parts.type && !isConstKeyword(parts.type) && [parts.initializer, parts.expression, parts.body].includes(child)) {
    return false
  }
  if (ast.isTypeParameterDeclaration(node) && child === parts.constraint) {
    return !isNamedType(node.parent) && !ast.isTypeAliasDeclaration(node.parent)
  }
  if (isDeep) return true
  if (parts.parameters && !ast.isIndexSignatureDeclaration(node))
    return child === parts.parameters[0] || child === parts.name
  // In `const tool: Tool<Input, Output>` and `wrap<Input, Output>(…)`, the input comes first.
  if (parts.typeArguments?.includes(child) && (ast.isCallExpression(node) || annotatesValue(node))) {
    return child === parts.typeArguments[0]
  }
  if (!isNamedType(node) || ast.isTypeParameterDeclaration(child)) return true
  const { name } = child as Parts
  return name ? ast.isComputedPropertyName(name) : !ast.isConstructorDeclaration(child)
}

function annotatesValue(node: Node): boolean {
  return ast.isVariableDeclaration(node.parent) || ast.isAsExpression(node.parent)
}

/** An interface, a class, or an object type that an alias names, alone or in a union or an intersection. */
function isNamedType(node: Node): boolean {
  if (ast.isInterfaceDeclaration(node) || ast.isClassDeclaration(node) || ast.isClassExpression(node)) return true
  if (!ast.isTypeLiteralNode(node)) return false
  let { parent } = node
  while (ast.isUnionTypeNode(parent) || ast.isIntersectionTypeNode(parent) || ast.isParenthesizedTypeNode(parent)) {
    parent = parent.parent
  }
  return ast.isTypeAliasDeclaration(parent)
}

function isConstKeyword(node: Node): boolean {
  return ast.isTypeReferenceNode(node) && ast.isIdentifier(node.typeName) && node.typeName.text === "const"
}
