// Finds the function that a tool file exports, and the type of its first parameter.

import type { Node, ParameterDeclaration } from "typescript/ast"
import type { Project, Signature, Symbol as TsSymbol, Type } from "typescript/sync"
import { spanOf } from "./places.js"
import type { Problem } from "./problem.js"
import type { Call } from "./protocol.js"
import { ast, isError, type Task, ts } from "./typescript.js"

export interface Entry {
  /** The syntax that decides the input type. */
  seeds: Node[]
  /** Absent if the file exports no tool. */
  call?: Omit<Call, "origin">
  /** Where the input type is written. */
  origin?: Node | undefined
  /** Absent if there is no parameter. */
  input?: Type
  /** Why the file exports no tool. */
  problem?: Problem
  /** TypeScript could not tell what is exported, so `problem` is only a symptom. */
  isUntyped?: boolean
}

const EXPORT_HELP = "export the tool as `export default async (input: { … }) => …`"
const LANGCHAIN_HELP =
  "export the function that `tool()` wraps, or call it: " +
  "`export default (input: z.input<typeof wrapped.schema>) => wrapped.invoke(input)`"

export function* findEntry(project: Project, path: string): Task<Entry> {
  const { checker } = project
  const module = yield* checker.getSymbolOfSourceFile.gen(path)
  const exported = module && (yield* checker.getMemberInModuleExports.gen(module, "default"))
  if (!exported) return { seeds: [], problem: notATool("this file has no default export", EXPORT_HELP) }

  const seeds = declarationsOf(exported)
  const type = yield* checker.getTypeOfSymbol.gen(exported)
  const signatures = yield* type.getCallSignatures.gen()
  if (signatures.length > 0) return yield* readSignatures(project, signatures, seeds, false)

  const members = new Map((yield* type.getProperties.gen()).map((member) => [member.name, member]))
  if (["invoke", "name", "schema"].every((name) => members.has(name))) {
    return { seeds: [], problem: notATool("the default export is a LangChain tool", LANGCHAIN_HELP, seeds[0]) }
  }
  const run = members.get("run")
  const runType = run && (yield* checker.getTypeOfSymbol.gen(run))
  const runs = runType ? yield* runType.getCallSignatures.gen() : []
  const runSeeds = (run && standalone(run, seeds)) ?? seeds
  if (runs.length > 0) return yield* readSignatures(project, runs, runSeeds, true)

  const isUntyped = isError(runType ?? type) || ((runType ?? type).flags & ts.TypeFlags.Any) !== 0
  const problem = isUntyped
    ? notATool("the type of the default export is unknown", "give the tool's function a type", seeds[0])
    : notATool("the default export is neither a function nor an object with a `run` function", EXPORT_HELP, seeds[0])
  return { seeds: isUntyped ? runSeeds : [], problem, isUntyped }
}

function* readSignatures(
  { checker }: Project,
  signatures: readonly Signature[],
  exported: Node[],
  isRunObject: boolean,
): Task<Entry> {
  const call = (input: Call["input"]): Omit<Call, "origin"> => ({ isRunObject, input, signatures: signatures.length })
  const [signature] = signatures
  const [parameter] = signature ? yield* signature.getParameters.gen() : []
  if (!signature || !parameter) return { seeds: [], call: call("absent") }

  let declaration = parameter.valueDeclaration?.resolve() as ParameterDeclaration | undefined
  // A wrapper or a generic alias fills in the type, so the export has a say as well.
  const seeds = signature.target === undefined && declaration?.type ? [] : [...exported]
  if (declaration) seeds.push(declaration)
  let isOptional = Boolean(declaration?.questionToken ?? declaration?.initializer)

  if (signature.hasRestParameter && signature.parameters.length === 1) {
    const rest = yield* checker.getTypeOfSymbol.gen(parameter)
    const tuple = rest.isTupleType() ? yield* rest.getTarget.gen() : undefined
    if (tuple?.elementFlags.length === 0) return { seeds: [], call: call("absent") }
    isOptional = tuple?.elementFlags[0] !== ts.ElementFlags.Required
    const label = tuple?.labeledElementDeclarations?.[0]?.resolve()
    if (label && ast.isParameterDeclaration(label)) declaration = label
  }
  const input = yield* checker.getParameterType.gen(signature, 0)
  return { seeds, call: call(isOptional ? "optional" : "required"), origin: declaration?.type ?? declaration, input }
}

/** The declaration of `run`, if it says all there is to its type. The members beside it then have no bearing. */
function standalone(run: TsSymbol, exported: Node[]): Node[] | undefined {
  const [member] = declarationsOf(run)
  if (!member || !ast.isObjectLiteralExpression(member.parent) || run.checkFlags & ts.CheckFlags.Mapped)
    return undefined
  if (member.getSourceFile() !== exported[0]?.getSourceFile()) return undefined
  // Inside a generic function or class, the caller fills in a part.
  for (let node: Node | undefined = member.parent; node; node = node.parent) {
    if ((node as { typeParameters?: unknown }).typeParameters) return undefined
  }
  return [member]
}

function notATool(message: string, help: string, node?: Node): Problem {
  return { kind: "notATool", message, help, span: node && spanOf(node) }
}

export function declarationsOf(symbol: TsSymbol): Node[] {
  return symbol.declarations.flatMap((handle) => handle.resolve() ?? [])
}
