// Finds the function that a tool file exports, and the types of what goes in and comes out.

import type { Node, ParameterDeclaration } from "typescript/ast"
import type { Project, Signature, Symbol as TsSymbol, Type } from "typescript/sync"
import { declarationsOf } from "./declarations.js"
import type { RawFault } from "./fault.js"
import { spanOf } from "./places.js"
import type { Call, SchemaKind } from "./protocol.js"
import { readSchema, type Schema, typeAt } from "./schemas.js"
import { ast, isError, type Task, ts } from "./typescript.js"
import type { Root } from "./walk.js"

export interface ToolExport {
  /** The syntax that decides the input type. */
  seeds: Node[]
  /** Absent if the file exports no tool. */
  call?: Omit<Call, "origin">
  /** Where the input type is written. */
  origin?: Node | undefined
  /** Absent if there is no parameter. */
  input?: Root | undefined
  /** Absent if the tool has no `schema`. */
  schema?: SchemaKind
  /** Absent unless it is wanted. */
  output?: { schema?: SchemaKind | undefined; root: Root | undefined }
  /** The first overload. */
  signature?: Signature | undefined
  /** Why the file exports no tool. */
  fault?: RawFault
  /** TypeScript could not tell what is exported, so `fault` is only a symptom. */
  isUntyped?: boolean
}

const EXPORT_HELP = "export the tool as `export default async (input: { … }) => …`"
const LANGCHAIN_HELP =
  "export the function that `tool()` wraps, or call it: " +
  "`export default (input: z.input<typeof wrapped.schema>) => wrapped.invoke(input)`"

const AI_SDK_HELP = "default-export the call of `tool({ … })` itself, so that all its settings can be read"

export function* findToolExport(project: Project, path: string, wantsOutput: boolean): Task<ToolExport> {
  const { checker } = project
  const module = yield* checker.getSymbolOfSourceFile.gen(path)
  const exported = module && (yield* checker.getMemberInModuleExports.gen(module, "default"))
  if (!exported) return { seeds: [], fault: noTool("this file has no default export") }
  const type = yield* checker.getTypeOfSymbol.gen(exported)
  const tool = yield* findFunction(project, type, declarationsOf(exported))

  /** The export of that name, or else that member of the object that has `run`. */
  function* schemaCalled(name: string, side: "input" | "output"): Task<(Schema & { seeds: Node[] }) | undefined> {
    const named = module && (yield* checker.getMemberInModuleExports.gen(module, name))
    const isValue = named && (yield* checker.getSymbolFlags.gen(named)) & ts.SymbolFlags.Value
    const member = tool.call?.isRunObject ? yield* checker.getPropertyOfType.gen(type, name) : undefined
    const symbol = isValue || (named && named.flags & ts.SymbolFlags.Alias && !member) ? named : member
    if (!symbol || (symbol === member && symbol.flags & ts.SymbolFlags.Optional)) return undefined
    const schema = yield* readSchema(checker, yield* checker.getTypeOfSymbol.gen(symbol), side)
    return { ...schema, seeds: declarationsOf(symbol) }
  }

  const schema = tool.call && (yield* schemaCalled("schema", "input"))
  const stated = yield* schemaCalled("outputSchema", "output")
  if (stated || wantsOutput) {
    tool.output = { schema: stated?.kind, root: stated?.root ?? (yield* resultOf(project, type, tool.signature)) }
  }
  if (!schema) return tool
  if (schema.root) return { ...tool, schema: schema.kind, input: schema.root, seeds: schema.seeds }
  return { ...tool, schema: schema.kind, seeds: [...tool.seeds, ...schema.seeds] }
}

function* resultOf({ checker }: Project, exported: Type, signature: Signature | undefined): Task<Root | undefined> {
  const execute = signature ? undefined : yield* typeAt(checker, exported, "execute")
  const [called] = execute ? yield* (yield* execute.getNonNullableType.gen()).getCallSignatures.gen() : [signature]
  if (!called) return undefined
  const result = yield* checker.getReturnTypeOfSignature.gen(called)
  // The AI SDK's `execute` returns `AsyncIterable<Output> | PromiseLike<Output> | Output`.
  for (const part of execute && result.isUnionType() ? yield* result.getTypes.gen() : []) {
    if (!part.isTypeReference() || (yield* part.getSymbol.gen())?.name !== "AsyncIterable") continue
    const [output] = yield* checker.getTypeArguments.gen(part)
    if (output) return { type: output }
  }
  return { type: (yield* checker.getAwaitedType.gen(result)) ?? result }
}

function* findFunction(project: Project, type: Type, seeds: Node[]): Task<ToolExport> {
  const { checker } = project
  const signatures = yield* type.getCallSignatures.gen()
  if (signatures.length > 0) return yield* readSignatures(project, signatures, seeds, false)

  const members = new Map((yield* type.getProperties.gen()).map((member) => [member.name, member]))
  if (["invoke", "name", "schema"].every((name) => members.has(name))) {
    return { seeds: [], fault: badTool("the default export is a LangChain tool", LANGCHAIN_HELP, seeds[0]) }
  }
  if (members.has("execute") && members.has("inputSchema") && !members.has("run")) {
    const message = "the default export is a tool of the AI SDK, but is known only when the code runs"
    return { seeds: [], fault: badTool(message, AI_SDK_HELP, seeds[0]) }
  }
  const run = members.get("run")
  const runType = run && (yield* checker.getTypeOfSymbol.gen(run))
  const runs = runType ? yield* runType.getCallSignatures.gen() : []
  const runSeeds = (run && standalone(run, seeds)) ?? seeds
  if (runs.length > 0) return yield* readSignatures(project, runs, runSeeds, true)

  const isUntyped = isError(runType ?? type) || ((runType ?? type).flags & ts.TypeFlags.Any) !== 0
  const fault = isUntyped
    ? badTool("the type of the default export is unknown", "give the tool's function a type", seeds[0])
    : noTool("the default export is neither a function nor an object with a `run` function", seeds[0])
  return { seeds: isUntyped ? runSeeds : [], fault, isUntyped }
}

function* readSignatures(
  { checker }: Project,
  signatures: readonly Signature[],
  exported: Node[],
  isRunObject: boolean,
): Task<ToolExport> {
  const call = (input: Call["input"]): Omit<Call, "origin"> => ({ isRunObject, input, signatures: signatures.length })
  const [signature] = signatures
  const [parameter] = signature ? yield* signature.getParameters.gen() : []
  if (!signature || !parameter) return { seeds: [], call: call("absent"), signature }

  let declaration = parameter.valueDeclaration?.resolve() as ParameterDeclaration | undefined
  // A wrapper or a generic alias fills in the type, so errors in the export's declaration matter too.
  const seeds = signature.target === undefined && declaration?.type ? [] : [...exported]
  if (declaration) seeds.push(declaration)
  let isOptional = Boolean(declaration?.questionToken ?? declaration?.initializer)

  if (signature.hasRestParameter && signature.parameters.length === 1) {
    const rest = yield* checker.getTypeOfSymbol.gen(parameter)
    const tuple = rest.isTupleType() ? yield* rest.getTarget.gen() : undefined
    if (tuple?.elementFlags.length === 0) return { seeds: [], call: call("absent"), signature }
    isOptional = tuple?.elementFlags[0] !== ts.ElementFlags.Required
    const label = tuple?.labeledElementDeclarations?.[0]?.resolve()
    if (label && ast.isParameterDeclaration(label)) declaration = label
  }
  const input = { type: yield* checker.getParameterType.gen(signature, 0) }
  const origin = declaration?.type ?? declaration
  return { seeds, call: call(isOptional ? "optional" : "required"), origin, input, signature }
}

/** The declaration of `run`, if that alone decides its type. Errors in the object's other members then don't matter. */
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

function noTool(message: string, node?: Node): RawFault {
  return { ...badTool(message, EXPORT_HELP, node), kind: "noTool" }
}

function badTool(message: string, help: string, node?: Node): RawFault {
  return { kind: "badTool", message, help, span: node && spanOf(node) }
}
