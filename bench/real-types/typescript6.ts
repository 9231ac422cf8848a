// The part of TypeScript 6's API that the reference uses. It shares no code with the checker that toolc runs.
// The suite installs it outside the checkout, where its `tsc` can't take the place of ours.

export interface TypeScript6 {
  readonly TypeFlags: Record<TypeFlag, number>
  readonly SymbolFlags: Record<"Optional", number>
  convertCompilerOptionsFromJson(options: object, folder: string): { options: object }
  createProgram(files: string[], options: object): { getTypeChecker(): Checker; getSourceFile(file: string): object }
}

type TypeFlag =
  | "Any"
  | "Unknown"
  | "Never"
  | "BooleanLiteral"
  | "String"
  | "Number"
  | "Null"
  | "Undefined"
  | "Object"
  | "Intersection"

export interface Checker {
  getAliasedSymbol(alias: Member): Member
  getDeclaredTypeOfSymbol(symbol: Member): Type
  getExportsOfModule(module: Member): Member[]
  getSymbolAtLocation(node: object): Member
  getTypeArguments(array: Type): [Type]
  getTypeOfSymbol(symbol: Member): Type
  isArrayLikeType(type: Type): boolean
  isArrayType(type: Type): boolean
}

/** TypeScript's `Symbol`. */
export interface Member {
  readonly name: string
  readonly flags: number
  getJsDocTags(checker: Checker): { name: string }[]
}

export interface Type {
  readonly id: number
  readonly flags: number
  readonly intrinsicName?: string
  getCallSignatures(): unknown[]
  getNumberIndexType(): Type | undefined
  getProperties(): Member[]
  getStringIndexType(): Type | undefined
  isIntersection(): this is { types: Type[] }
  isNumberLiteral(): this is { value: number }
  isStringLiteral(): this is { value: string }
  isUnion(): this is { types: Type[] }
}
