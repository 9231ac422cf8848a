// What one type is in JSON terms, with its parts left as types.

import type { ModifierLike, Node } from "typescript/ast"
import type {
  Checker,
  IntersectionType,
  TemplateLiteralType,
  Symbol as TsSymbol,
  TupleTypeReference,
  Type,
  TypeReference,
} from "typescript/sync"
import { type Comment, commentsOf, declarationsOf } from "./declarations.js"
import { wellFormed } from "./places.js"
import type { Decoration, Hole, Leaf } from "./protocol.js"
import { ast, isBuiltIn, isError, type Task, ts } from "./typescript.js"

export type Description = Form & { decorated?: Decorated | undefined }

/** What object types ask of the primitive or the array that they are intersected with. */
interface Decorated {
  name: string
  members: Decoration[]
}

type Form =
  | { kind: "leaf"; leaf: Leaf }
  | { kind: "array"; element: Type }
  | { kind: "tuple"; elements: Type[]; required: number; rest?: Type | undefined }
  | { kind: "object"; members: Member[]; indexes: { key: Type; value: Type }[] }
  | { kind: "union"; types: readonly Type[] }
  /** It has JSON values, but no schema says exactly which. */
  | { kind: "inexact"; name: string }
  /** TypeScript gave up on it. */
  | { kind: "error" }

export interface Member {
  name: string
  optional: boolean
  type: Type
  declarations: Node[]
  comments: Comment[]
}

const leaf = (value: Leaf): Description => ({ kind: "leaf", leaf: value })

export function* describe(checker: Checker, type: Type): Task<Description> {
  const { TypeFlags } = ts
  const is = (flags: number): boolean => (type.flags & flags) !== 0
  if (isError(type)) return { kind: "error" }
  if (is(TypeFlags.AnyOrUnknown)) return leaf("any")
  if (is(TypeFlags.Never)) return leaf("never")
  if (is(TypeFlags.VoidLike)) return leaf("undefined")
  if (is(TypeFlags.Null)) return leaf("null")
  if (is(TypeFlags.Boolean)) return leaf("boolean")
  if (is(TypeFlags.String)) return leaf("string")
  if (is(TypeFlags.NonPrimitive)) return leaf("nonPrimitive")
  if (type.isUnionType()) return { kind: "union", types: yield* type.getTypes.gen() }
  // An enum or a member whose value is computed stands for any number.
  if (is(TypeFlags.Number | TypeFlags.Enum)) return leaf("number")
  if (type.isBooleanLiteralType()) return leaf({ booleanLiteral: type.value })
  if (type.isNumberLiteralType() && Number.isFinite(type.value)) return leaf({ numberLiteral: `${type.value}` })
  if (type.isStringLiteralType() && isText(type.value)) return leaf({ stringLiteral: type.value })
  if (type.isTemplateLiteralType()) return yield* describeTemplate(checker, type)
  if (type.isIntersectionType()) return yield* describeIntersection(checker, type)
  if (type.isTupleType()) return yield* describeTuple(checker, type)
  if (yield* hasUnknownKeys(checker, type)) return yield* inexact(checker, type)
  if (type.isObjectType()) return yield* describeObject(checker, type)
  // In `A extends B ? A : never`, the second `A` is noted to be a `B`. That adds no fields to it.
  if (type.isSubstitutionType()) return { kind: "union", types: [yield* type.getBaseType.gen()] }
  if (is(TypeFlags.InstantiableNonPrimitive | TypeFlags.Index)) {
    // The tool is generic, and takes whatever its constraints allow.
    const constraint = yield* checker.getBaseConstraintOfType.gen(type)
    if (constraint && constraint !== type) return { kind: "union", types: [constraint] }
    return type.isTypeParameter() ? leaf("any") : yield* inexact(checker, type)
  }
  return yield* is(TypeFlags.StringLike) ? inexact(checker, type) : notJson(checker, type)
}

function* describeTemplate(checker: Checker, type: TemplateLiteralType): Task<Description> {
  const holes: Hole[] = []
  for (const part of yield* type.getTypes.gen()) {
    if (isError(part)) return { kind: "error" }
    const [primitive, ...others] = part.isIntersectionType() ? primitivesOf(yield* part.getTypes.gen()) : [part]
    const flags = others.length > 0 ? 0 : (primitive?.flags ?? 0)
    if (flags & (ts.TypeFlags.String | ts.TypeFlags.Any)) holes.push("string")
    else if (flags & ts.TypeFlags.Number) holes.push("number")
    else if (flags & ts.TypeFlags.BigInt) holes.push("bigInt")
    else return yield* inexact(checker, type)
  }
  return type.texts.every(isText)
    ? leaf({ template: { texts: [...type.texts], holes } })
    : yield* inexact(checker, type)
}

function* describeIntersection(checker: Checker, type: IntersectionType): Task<Description> {
  const [reduced, parts] = yield* ts.all(type.getReducedType.gen(), type.getTypes.gen())
  if (reduced.flags & ts.TypeFlags.Never) return leaf("never")
  // TypeScript keeps `void & {}`, though no value has that type.
  if (parts.some((part) => part.flags & ts.TypeFlags.Void)) return leaf("never")
  if (parts.some((part) => part.flags & ts.TypeFlags.InstantiableNonPrimitive)) {
    const constraint = yield* checker.getBaseConstraintOfType.gen(type)
    if (constraint && constraint !== type) return { kind: "union", types: [constraint] }
  }
  const primitives = primitivesOf(parts)
  if (primitives.length > 1) return yield* inexact(checker, type)
  if (primitives[0]) return yield* describeDecorated(checker, type, primitives[0], parts)
  for (const part of parts) if (yield* hasUnknownKeys(checker, part)) return yield* inexact(checker, type)

  const object = yield* describeObject(checker, type)
  for (const member of object.kind === "object" ? object.members : []) {
    const held = member.type.flags & ts.TypeFlags.Any ? yield* besideAny(checker, parts, member) : member.type
    if (!held) return yield* inexact(checker, type)
    member.type = held
  }
  const isEmpty = object.kind === "object" && object.members.length + object.indexes.length === 0
  return isEmpty && parts.some((part) => part.flags & ts.TypeFlags.NonPrimitive) ? leaf("nonPrimitive") : object
}

/** In `{ a: string } & { a: any }`, `a` is read as `any`. What is written there must still fit each side. */
function* besideAny(checker: Checker, parts: readonly Type[], member: Member): Task<Type | undefined> {
  const sides = new Set<Type>()
  for (const part of parts) {
    const property = yield* checker.getPropertyOfType.gen(part, member.name)
    const side = property && (yield* checker.getTypeOfSymbol.gen(property))
    if (side && !(side.flags & ts.TypeFlags.AnyOrUnknown)) sides.add(side)
  }
  const [only = member.type, ...others] = sides
  if (others.length > 0) return undefined
  const alternatives = only.isUnionType() ? yield* only.getTypes.gen() : [only]
  return member.optional || !alternatives.some(({ flags }) => flags & ts.TypeFlags.Undefined) ? only : undefined
}

/** `value` is one of `parts`. Whether the others are a brand or rule it out is for the parent to say. */
function* describeDecorated(checker: Checker, type: Type, value: Type, parts: readonly Type[]): Task<Description> {
  const members: Decoration[] = []
  for (const part of parts) {
    if (part === value || (yield* checker.isTypeAssignableTo.gen(value, part))) continue
    const [properties, infos, calls] = yield* ts.all(
      part.getProperties.gen(),
      part.getIndexInfos.gen(),
      part.getCallSignatures.gen(),
    )
    members.push(...(yield* decorations(checker, properties)))
    if (infos.length + calls.length > 0) members.push({ name: calls.length > 0 ? "()" : "[key]", isTag: false })
  }
  return { kind: "union", types: [value], decorated: yield* decorate(checker, type, members) }
}

function* decorations(checker: Checker, properties: readonly TsSymbol[]): Task<Decoration[]> {
  const { Unit, Never, Void, ESSymbolLike } = ts.TypeFlags
  const required = properties.filter((it) => !(it.flags & ts.SymbolFlags.Optional) && !isSymbolKeyed(it))
  const types = required.length > 0 ? yield* checker.getTypeOfSymbol.gen(required) : []
  const isTag = (type: Type | undefined): boolean => ((type?.flags ?? 0) & (Unit | Never | Void | ESSymbolLike)) !== 0
  const text = (type: Type | undefined): string | undefined =>
    type?.isStringLiteralType() ? wellFormed(type.value) : undefined
  return required.map(({ name }, at) => ({ name: wellFormed(name), isTag: isTag(types[at]), text: text(types[at]) }))
}

function* decorate(checker: Checker, type: Type, members: Decoration[]): Task<Decorated | undefined> {
  return members.length > 0 ? { name: wellFormed(yield* checker.typeToString.gen(type)), members } : undefined
}

/** Whether `type` maps over keys that wait for a type argument. TypeScript then lists too few fields, or none. */
function* hasUnknownKeys(checker: Checker, type: Type): Task<boolean> {
  if (!type.isMappedType()) return false
  const { InstantiableNonPrimitive, Index, Instantiable } = ts.TypeFlags
  const keys = yield* type.getConstraintType.gen()
  if (keys.isUnionType()) {
    return (yield* keys.getTypes.gen()).some(({ flags }) => flags & (InstantiableNonPrimitive | Index))
  }
  const isPlainHole = ({ flags }: Type): boolean => (flags & (ts.TypeFlags.String | ts.TypeFlags.Number)) !== 0
  if (keys.isTemplateLiteralType() && (yield* keys.getTypes.gen()).every(isPlainHole)) return false
  const parts = keys.isIntersectionType() ? yield* keys.getTypes.gen() : [keys]
  if (!parts.some(({ flags }) => flags & Instantiable)) return false
  // Over `keyof T`, it takes the fields of the constraint of `T`. Of a union, those are only the common ones.
  const target = keys.isIndexType() ? yield* keys.getTarget.gen() : undefined
  // In `A extends B ? { [K in keyof A]: … }`, TypeScript also lists the keys of `B`, and then takes no value.
  if (target?.isSubstitutionType()) {
    return (yield* countKeys(type)) > (yield* countKeys(yield* target.getBaseType.gen()))
  }
  const source = target && (yield* checker.getBaseConstraintOfType.gen(target))
  if (source?.isUnionType()) return true
  return (yield* countKeys(type)) === 0
}

function* countKeys(type: Type): Task<number> {
  const [properties, infos] = yield* ts.all(type.getProperties.gen(), type.getIndexInfos.gen())
  return properties.length + infos.length
}

function* describeTuple(checker: Checker, type: TupleTypeReference): Task<Description> {
  const [{ elementFlags, fixedLength }, types] = yield* ts.all(type.getTarget.gen(), checker.getTypeArguments.gen(type))
  const variable = elementFlags.slice(fixedLength)
  // `[...T[], T]` is `[T, ...T[]]`. No other elements after a rest can be told by their position.
  const isUniform = types.slice(fixedLength).every((each) => each === types[fixedLength])
  if (!isUniform || variable.includes(ts.ElementFlags.Variadic)) return yield* inexact(checker, type)
  return {
    kind: "tuple",
    elements: types.slice(0, fixedLength + Math.max(0, variable.length - 1)),
    required: elementFlags.filter((flags) => flags & ts.ElementFlags.Required).length,
    rest: variable.length > 0 ? types[fixedLength] : undefined,
  }
}

function* describeObject(checker: Checker, type: Type): Task<Description> {
  if (type.isTypeReference() && (yield* checker.isArrayType.gen(type))) {
    const [element] = yield* checker.getTypeArguments.gen(type as TypeReference)
    if (element) return { kind: "array", element }
  }
  const [properties, infos, calls, constructs] = yield* ts.all(
    type.getProperties.gen(),
    type.getIndexInfos.gen(),
    type.getCallSignatures.gen(),
    type.getConstructSignatures.gen(),
  )
  if (calls.length + constructs.length > 0) return leaf({ notJson: { name: "function" } })
  const methods = properties.filter((property) => isMethod(property) && !(property.flags & ts.SymbolFlags.Optional))
  const method = methods.find((property) => !isSymbolKeyed(property)) ?? methods[0]
  if (method) {
    const isArrayLike = yield* checker.isArrayLikeType.gen(type)
    return yield* isArrayLike ? describeArrayLike(checker, type, properties) : notJson(checker, type, method)
  }
  // A symbol can't be a JSON key, so such a member is a brand.
  const named = properties.filter((property) => !isSymbolKeyed(property))
  const types = named.length > 0 ? yield* checker.getTypeOfSymbol.gen(named) : []
  const comments = yield* ts.all(...named.map((property) => commentsOf(checker, type, property)))
  const members = named.map((property, at): Member => {
    const optional = (property.flags & ts.SymbolFlags.Optional) !== 0
    const declarations = declarationsOf(property)
    return { name: property.name, optional, type: types[at] as Type, declarations, comments: comments[at] ?? [] }
  })
  if (named.some(isHidden)) return yield* notJson(checker, type)
  if (!members.every(({ name }) => isText(name))) return yield* inexact(checker, type)

  const indexes: { key: Type; value: Type }[] = []
  for (const { keyType, valueType } of infos) {
    const [key = keyType, ...others] = keyType.isIntersectionType() ? primitivesOf(yield* keyType.getTypes.gen()) : []
    if (others.length > 0) return yield* inexact(checker, type)
    if (!(key.flags & ts.TypeFlags.ESSymbolLike)) indexes.push({ key, value: valueType })
  }
  return { kind: "object", members, indexes }
}

/** An interface that extends an array, or an intersection with one. */
function* describeArrayLike(checker: Checker, type: Type, properties: readonly TsSymbol[]): Task<Description> {
  const own = properties.filter(isOwn)
  const method = own.find(isMethod)
  if (method) return yield* notJson(checker, type, method)
  const isLayout = (property: TsSymbol): boolean => isPosition(property) || property.name === "length"
  const parts = type.isIntersectionType() ? yield* type.getTypes.gen() : []

  let form: Form | undefined
  if (!parts.some((part) => part.isTupleType())) form = yield* layoutOf(checker, type, properties)
  else if (!own.some(isLayout)) form = yield* narrowestTuple(checker, parts)
  if (!form) return yield* inexact(checker, type)
  // A mapped type can make a property that has no declaration.
  const others = properties.filter((it) => !isLayout(it) && (isOwn(it) || it.declarations.length === 0))
  return { ...form, decorated: yield* decorate(checker, type, yield* decorations(checker, others)) }
}

/** The tuple among `parts` that fits all the arrays among them. */
function* narrowestTuple(checker: Checker, parts: readonly Type[]): Task<Form | undefined> {
  const areArrays = yield* ts.all(...parts.map((part) => checker.isArrayLikeType.gen(part)))
  const arrays = parts.filter((_, at) => areArrays[at])
  for (const tuple of parts.filter((part) => part.isTupleType())) {
    const fits = yield* ts.all(...arrays.map((array) => checker.isTypeAssignableTo.gen(tuple, array)))
    if (fits.every(Boolean)) return { kind: "union", types: [tuple] }
  }
  return undefined
}

/** The array or tuple that the members `0`, `1` and `length` make of an array, as in `T[] & { 0: T }`. */
function* layoutOf(checker: Checker, type: Type, properties: readonly TsSymbol[]): Task<Form | undefined> {
  const positions = properties.filter(isPosition)
  const length = properties.find(({ name }) => name === "length")
  const element = yield* type.getNumberIndexType.gen()
  if (!element || !length) return undefined
  const [size, ...elements] = yield* checker.getTypeOfSymbol.gen([length, ...positions])
  const isFixed = size?.isNumberLiteralType() && size.value === positions.length
  const isOpen = size?.flags === ts.TypeFlags.Number && positions.every(isOwn)
  const fits = yield* ts.all(...elements.map((each) => checker.isTypeAssignableTo.gen(each, element)))
  const isPrefix = positions.every(({ name, flags }, at) => name === `${at}` && !(flags & ts.SymbolFlags.Optional))
  if (!(isFixed || isOpen) || !isPrefix || !fits.every(Boolean)) return undefined
  if (isOpen && positions.length === 0) return { kind: "array", element }
  return { kind: "tuple", elements, required: elements.length, rest: isOpen ? element : undefined }
}

function isOwn(property: TsSymbol): boolean {
  return property.declarations.some(({ path }) => !isBuiltIn(path))
}

function isPosition({ name }: TsSymbol): boolean {
  return /^\d+$/.test(name)
}

function primitivesOf(parts: readonly Type[]): Type[] {
  return parts.filter((part) => part.flags & ts.TypeFlags.Primitive)
}

function isSymbolKeyed(property: TsSymbol): boolean {
  return `${property.escapedName}`.startsWith("__@")
}

function isMethod(property: TsSymbol): boolean {
  return (property.flags & ts.SymbolFlags.Method) !== 0 || (property.checkFlags & ts.CheckFlags.SyntheticMethod) !== 0
}

/** Only an instance of the class itself can have a private or protected member. */
function isHidden(property: TsSymbol): boolean {
  const { PrivateKeyword, ProtectedKeyword, PropertyDeclaration, Parameter, GetAccessor, SetAccessor } = ast.SyntaxKind
  if (property.checkFlags & ts.CheckFlags.Mapped) return false
  return property.declarations.some((handle) => {
    if (![PropertyDeclaration, Parameter, GetAccessor, SetAccessor].includes(handle.kind)) return false
    const { name, modifiers = [] } = handle.resolve() as { name?: Node; modifiers?: readonly ModifierLike[] }
    if (name && ast.isPrivateIdentifier(name)) return true
    return modifiers.some(({ kind }) => kind === PrivateKeyword || kind === ProtectedKeyword)
  })
}

function isText(text: string): boolean {
  return wellFormed(text) === text
}

function* notJson(checker: Checker, type: Type, method?: TsSymbol): Task<Description> {
  const name = wellFormed(yield* checker.typeToString.gen(type))
  return leaf({ notJson: { name, method: method && !isSymbolKeyed(method) ? wellFormed(method.name) : undefined } })
}

function* inexact(checker: Checker, type: Type): Task<Description> {
  return { kind: "inexact", name: wellFormed(yield* checker.typeToString.gen(type)) }
}
