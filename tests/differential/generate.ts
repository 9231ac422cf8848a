// Random programs: ambient files, a module of declarations, and a tool file that uses them and declares more.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are TypeScript source

import { Random } from "../support/random.js"
import { ambientFiles, augmentation } from "./ambient.js"
import { type Code, list, print, text } from "./code.js"
import { CONSTRAINTS, type Named, type Sort, Types } from "./types.js"

const SORTS: Sort[] = ["any", "any", "object", "object", "object", "string", "array"]

/** Generic types of the kinds that libraries publish. `$` stands for the type's own name. */
const IDIOMS: [parameters: Sort[], result: Sort, body: string][] = [
  [["any"], "any", "T0 extends object ? { [K in keyof T0]?: $<T0[K]> } : T0"],
  [["any"], "any", "T0 extends (infer I)[] ? $<I>[] : T0 extends object ? { [K in keyof T0]-?: $<T0[K]> } : T0"],
  [["any"], "any", "{ [K in keyof T0]: T0[K] } & {}"],
  [["any"], "any", "{ [K in keyof T0]: T0[K] | null }"],
  [["any"], "any", "(T0 extends unknown ? (value: T0) => void : never) extends (value: infer I) => void ? I : never"],
  [["any"], "any", "T0 extends readonly (infer I)[] ? $<I> : T0"],
  [["any"], "any", "T0 | $<T0>[] | { [key: string]: $<T0> }"],
  [["any"], "object", "{ value: T0; children?: $<T0>[] }"],
  [["any", "any"], "any", "(<G>() => G extends T0 ? 1 : 2) extends <G>() => G extends T1 ? 1 : 2 ? true : false"],
  [["any"], "any", "0 extends 1 & T0 ? true : [T0] extends [never] ? null : false"],
  [["object"], "any", "{ [K in keyof T0]-?: {} extends Pick<T0, K> ? never : K }[keyof T0]"],
  [["object"], "any", "{ [K in keyof T0]-?: Required<Pick<T0, K>> & Partial<Omit<T0, K>> }[keyof T0]"],
  [["object", "string"], "object", "T0 extends unknown ? Omit<T0, T1> : never"],
  [["object", "object"], "object", "Omit<T0, keyof T1> & T1"],
  [["object", "object"], "object", "T0 & { [K in Exclude<keyof T1, keyof T0>]?: never }"],
  [["string"], "array", "T0 extends `${infer I}-${infer J}` ? [I, ...$<J>] : [T0]"],
  [["string"], "string", "T0 extends `${infer I}-${infer J}` ? `${I}${Capitalize<$<J>>}` : T0"],
  [["array"], "array", "T0 extends readonly [infer I, ...infer J] ? [...$<J>, I] : []"],
]

/** Types of a real library, by the sorts of their parameters and result. `keys` takes some keys of its first argument. */
const LIBRARY: [parameters: Sort[] | "keys", result: Sort, names: string][] = [
  [["any"], "any", "Simplify SimplifyDeep PartialDeep RequiredDeep ReadonlyDeep WritableDeep Jsonify IsNever IsUnion"],
  [["any"], "any", "UnionToIntersection KeysOfUnion Arrayable LiteralToPrimitive IsLiteral CamelCasedProperties"],
  [["object"], "any", "OptionalKeysOf RequiredKeysOf ValueOf OmitIndexSignature PickIndexSignature Writable Paths"],
  [["object"], "any", "SnakeCasedPropertiesDeep AllUnionFields SharedUnionFields NonEmptyObject ExclusifyUnion"],
  [["object", "object"], "any", "Merge MergeDeep MergeExclusive Spread"],
  [["object", "any"], "any", "ConditionalPick ConditionalExcept ConditionalKeys Schema IsEqual"],
  [["object", "string"], "any", "Get OmitDeep"],
  [["string"], "any", "CamelCase KebabCase SnakeCase PascalCase Trim Words"],
  [["array"], "any", "ArrayTail LastArrayElement TupleToUnion TupleToObject"],
  ["keys", "any", "SetOptional SetRequired SetReadonly SetNonNullable Except DistributedOmit DistributedPick"],
  ["keys", "any", "RequireAtLeastOne RequireExactlyOne RequireAllOrNone RequireOneOrNone"],
]

/** Aliases whose tags are sure to apply. */
const BOUNDED: [sort: Sort, comment: string, body: string][] = [
  ["any", "A count. @minimum 0", "number"],
  ["any", "@maximum 9 @maxLength 5", "number | string | null"],
  ["string", "An address. @format email", "string"],
  ["string", "@maxLength 2", `string & { __brand: "x" }`],
  ["array", "A set. @uniqueItems", "string[]"],
]

/** Ways to write a tool, as the text before and after its input type. */
const TOOLS: [before: string, after: string][] = [
  ["export default async function (input: ", ", context?: { signal: Date }) {}"],
  ["export default (input?: ", ") => {}"],
  ["export default (...[input]: [", "]) => {}"],
  ["export default { async run(input: ", ") {} }"],
  ["const tool: (input: ", ") => void = () => {}\nexport { tool as default }"],
  ["export default ((input) => {}) satisfies (input: ", ") => void"],
  ["export default <T extends ", ">(input: T) => {}"],
]

/** Functions that make a tool of a function. Each has its declaration, and the text before and after its argument. */
const WRAPPERS: [declaration: string, before?: string, after?: string][] = [
  ["declare function $<I, R>(run: (input: I) => R, tries?: number): (input: I) => R"],
  ["declare function $<I, R>(run: (input: I) => Promise<R>): (input: I) => Promise<R | null>"],
  ["const $ = <F extends (...all: never[]) => unknown>(name: string, run: F): F => run", `"name", `],
  ["declare function $<A extends unknown[], R>(run: (...all: A) => R): (...all: A) => Promise<Awaited<R>>"],
  ["declare function $<F extends (input: any) => any>(run: F): (...all: Parameters<F>) => ReturnType<F>"],
  [
    "declare function $<I>(run: (input: I, context: { signal: Date }) => unknown): (input: I & { key?: string }) => Promise<void>",
  ],
  ["declare function $<I extends object>(run: (input: I) => unknown): (input: Partial<I>) => Promise<void>"],
  ["declare function $<I>(run: (input: { it: I }) => unknown): (input: { it: I[] }) => Promise<void>"],
  [
    "declare function $<I>(run: (input: { it?: I | null }) => unknown): (input: { it: I extends string ? [I] : I }) => Promise<void>",
  ],
  [
    "declare function $<I>(run: (input: I) => unknown, test: (input: I) => boolean): (input: I) => Promise<void>",
    "",
    ", () => true",
  ],
  [
    "declare function $<I>(run: (input: I) => unknown, test: (input: I) => boolean): (input: I) => Promise<void>",
    "",
    ", (it: {}) => true",
  ],
  [
    "declare function $<I, N extends string>(name: N, run: (input: I) => unknown): (input: { it: I; name: N }) => Promise<void>",
    `"a", `,
  ],
  ["type $T<I, R> = (input: I) => R\ndeclare function $<I, R>(run: $T<I, R>): $T<I, R> & { tag?: 1 }"],
  ["interface $T<I, R> { run(input: I): R }\nconst $ = <I, R>(tool: $T<I, R>) => tool.run", "{ run: ", " }"],
  ["function $<I, R>(run: (input: I) => R) { return async (input: I) => run(input) }"],
  ["function $<I>(tool: { run: (input: I) => unknown }) { if (!tool.run) throw 0; return tool }", "{ run: ", " }).run"],
  ["const $ = <T extends { run: (input: any) => unknown }>(tool: T) => ({ ...tool }).run", "{ run: ", " }"],
  ["const $ = (name: string) => <I>(run: (input: I) => unknown) => run", `"name")(`],
]

const WRAPPED: [before: string, after: string][] = [
  ["async (input: ", ") => input"],
  ["async ({}: ", ") => {}"],
  ["async (...[input]: [", "]) => 1"],
  ["async (input: ", ", context?: { signal: Date }) => {}"],
  ["async function (input?: ", "): Promise<void> {}"],
  ["async <T extends ", ">(input: T) => {}"],
]

/** Types that are worked out from values. Each declares `Made`. */
const MADE = [
  "const two = 2\nenum Made { A = two << 1, B, C = A | 8, D = C ** 2 }",
  `const make = (n: number) => ({ n, s: "s", all: [n] })\ntype Made = ReturnType<typeof make>`,
  `const make = <T>(it: T) => ({ it })\nconst made = make<"a" | 1>(1)\ntype Made = typeof made`,
]

/** A tool inside one to three wrappers. */
function wrapped(random: Random, type: Code): Code {
  const made = random.chance(20) ? [random.pick(MADE)] : []
  const input = made.length > 0 ? text`{ it: ${type}; made: Made }` : type
  const [before, after] = random.pick(WRAPPED)
  const wrappers = random.times(1, random.pick([1, 2, 3]), () => random.pick(WRAPPERS))
  const call = wrappers.reduce((inner, [, before = "", after = ""], at) => {
    return text`wrap${`${at}`}(${before}${inner}${after.includes(").") ? after : `${after})`}`
  }, text`${before}${input}${after}`)
  const declarations = wrappers.map(([declaration], at) => declaration.replaceAll("$", `wrap${at}`))
  return text`${list([...made, ...declarations], "\n")}\nexport default ${call}`
}

/** A text archive, whose comment is the tool. */
export function generate(seed: number, wrappedPercent = 15): Code {
  const random = new Random(seed)
  const names: Named[] = []
  const files = random.chance(25) ? ambientFiles(random, names) : []
  const shared = random.times(0, 2, () => declare(random, names))
  const imported = names.map(({ name }) => name).filter((name) => name.startsWith("D"))
  const extensible = imported.filter((name) => print(list(shared, "\n")).includes(`interface ${name} `))
  if (extensible.length > 0 && random.chance(40)) files.push(augmentation(random, random.pick(extensible)))
  const imports = list([text`import type { ${list(imported, ", ")} } from "../shared.js"\n`], "")
  const own = random.times(0, 2, () => declare(random, names))

  const types = new Types(random, names)
  const last = names.at(-1)
  const subject = last && random.chance(60) ? types.use(last, 2) : types.of("any", 3)
  const input = random.chance(25) ? types.of("object", 3) : text`{ it: ${subject} }`
  const [before, after] = random.chance(15) ? random.pick(TOOLS) : ["export default (input: ", ") => {}"]
  const other = new Random(~seed)
  const exported = other.chance(wrappedPercent) ? wrapped(other, input) : text`${before}${input}${after}`
  const tool = text`${imports}${list(own, "\n")}\n${exported}\n`
  return text`${tool}-- shared.ts --\nexport {}\n${list(shared, "\n")}\n${list(files, "")}`
}

/** Makes a declaration, and adds it to `names`. */
function declare(random: Random, names: Named[]): Code {
  const name = `D${names.length}`
  const parameters = random.chance(50) ? random.times(1, 2, () => random.pick(SORTS)) : []
  const head = (sorts: Sort[]): string =>
    sorts.length > 0 ? `${name}<${sorts.map((sort, at) => `T${at}${CONSTRAINTS[sort]}`).join(", ")}>` : name
  const variables = parameters.map((sort, at): Named => ({ name: `T${at}`, sort, parameters: [] }))
  const inside = (sort: Sort): Types => {
    // With the same arguments, since any others make a type that expands without end.
    const self = variables.length > 0 ? `${name}<${variables.map((it) => it.name).join(", ")}>` : name
    const recursive = random.chance(30) ? [{ name: self, sort, parameters: [] }] : []
    return new Types(random, [...names], recursive).with(...variables)
  }

  const alias = (): [Named, Code] => {
    const sort = random.pick(SORTS)
    const types = inside(sort)
    return [{ name, sort, parameters }, text`${types.doc(40)}export type ${head(parameters)} = ${types.of(sort, 2)}`]
  }
  const anInterface = (): [Named, Code] => {
    const types = inside("object")
    const bases = random.chance(35) ? [text` extends Omit<${new Types(random, names).of("object", 0)}, "a" | "b">`] : []
    const plain = names.filter((it) => it.sort === "object" && it.parameters.length === 0)
    if (bases.length === 0 && plain.length > 0 && random.chance(60)) bases.push(` extends ${random.pick(plain).name}`)
    const parts = [
      text`${types.doc(25)}export interface ${head(parameters)}${list(bases, "")} { ${types.members(1, 1)} }`,
    ]
    if (random.chance(15))
      parts.push(text`export interface ${head(parameters)} { /** Merged. */ e?: ${types.of("any", 1)} }`)
    return [{ name, sort: "object", parameters }, list(parts, "\n")]
  }
  const idiom = (): [Named, Code] => {
    const [sorts, sort, body] = random.pick(IDIOMS)
    return [{ name, sort, parameters: sorts }, `export type ${head(sorts)} = ${body.replaceAll("$<", `${name}<`)}`]
  }
  const fromLibrary = (): [Named, Code] => {
    const [takes, sort, choices] = random.pick(LIBRARY)
    const sorts: Sort[] = takes === "keys" ? ["object", "string"] : takes
    const args = takes === "keys" ? "T0, Extract<keyof T0, T1>" : sorts.map((_, at) => `T${at}`).join(", ")
    const body = `import("type-fest").${random.pick(choices.split(" "))}<${args}>`
    return [{ name, sort, parameters: sorts }, `export type ${head(sorts)} = ${body}`]
  }
  const fromValue = (): [Named, Code] => {
    const [sort, declaration] = random.pick<[Sort, string]>([
      ["string", `export enum $ { A = "a", B = "b" }`],
      ["any", "export enum $ { A, B, C = 5 }"],
      ["string", `const v$ = ["b", "a"] as const\nexport type $ = (typeof v$)[number]`],
      ["object", `const v$ = { /** Value. */ a: 1, b: ["c"] } as const\nexport type $ = typeof v$`],
      ["object", `const v$ = { b: 1, a: { c: "c" } }\nexport type $ = typeof v$`],
      ["object", `export class $ { /** Field. */ b = 1; a?: string; readonly c = "c" }`],
    ])
    return [{ name, sort, parameters: [] }, declaration.replaceAll("$", name)]
  }
  const boundedAlias = (): [Named, Code] => {
    const [sort, tags, body] = random.pick(BOUNDED)
    return [{ name, sort, parameters: [] }, `/** ${tags} */\nexport type ${name} = ${body}`]
  }
  const [named, code] = random.weighted([
    [9, alias],
    [3, boundedAlias],
    [5, anInterface],
    [4, idiom],
    [2, fromLibrary],
    [2, fromValue],
  ])
  names.push(named)
  return code
}
