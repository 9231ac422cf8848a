// Tool files that only the checker can answer. Each follows `PRELUDE`, whose functions have overloads for that.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are TypeScript source

export const PRELUDE = `import { z } from "zod"
import * as v from "valibot"
import { client, type Context, type Gone, gone } from "not-installed"
import { type Cracked, type Far, takes, wrap } from "../../../lib.js"
`

export const SUPPORT = {
  "src/lib.ts": `export type { Far } from "./barrel.js"
export type { Cracked } from "cracked"
export declare function takes<T>(): (input: T) => void
export declare function takes(overload: 0): void
export declare function wrap(): void
export declare function wrap<A extends unknown[], R>(run: (...args: A) => R): (...args: A) => R`,
  "src/barrel.ts": `export type { Far } from "./nowhere.js"`,
  "node_modules/cracked/package.json": "{}",
  "node_modules/cracked/index.d.ts": `import type { Base } from "absent-peer"
export interface Cracked extends Base { own: string }`,
}

const takes = (type: string, before = "") => `${before}\nexport default takes<${type}>()`
const infers = (schema: string, before = "") => `${before}\nconst S = ${schema}\n${takes("z.infer<typeof S>")}`

/** A tool, and a plain type that must give the same schema. */
export const EXACT: Record<string, [tool: string, plain: string]> = {
  "zod with docs": [
    infers("z.object({\n/** Größe 😀. @minimum 1 */\nsize: z.number(), /** of size */\nb: z.string().optional() })"),
    "{\n/** Größe 😀. @minimum 1 */\nsize: number\nb?: string }",
  ],
  "zod brands": [infers(`z.object({ id: z.string().brand("Id") }).brand("All")`), "{ id: string }"],
  "zod unknown": [
    infers("z.looseObject({ a: z.unknown(), b: z.record(z.string(), z.any()) })"),
    "{ a: unknown; b: Record<string, unknown>; [key: string]: unknown }",
  ],
  "zod template": [infers(`z.object({ a: z.templateLiteral([z.number(), "px"]) })`), "{ a: `${number}px` }"],
  "zod tuple": [infers("z.object({ a: z.tuple([z.string()], z.number()) })"), "{ a: [string, ...number[]] }"],
  valibot: [
    takes(
      "v.InferInput<typeof S>",
      "const S = v.object({ a: v.pipe(v.string(), v.maxLength(9)), b: v.optional(v.any()) })",
    ),
    "{\n/** @maxLength 9 */\na: string; b?: any }",
  ],
  "wrapped run object": [
    "declare const make: <T>(run: T) => { run: T }\nexport default make((input: { a: 1 }) => {})",
    "{ a: 1 }",
  ],
  "instance with run": ["class Job { run(input: { a: 1 }) {} }\nexport default wrap(() => new Job())()", "{ a: 1 }"],
  "wrapped without input": ["export default wrap(() => 1)", "{}"],
  "wrapped optional input": ["export default wrap((input?: { a?: 1 }) => 1)", "{ a?: 1 }"],
  overloads: [
    "declare const make: () => { (input: { a: 1 }): 1; (input: { b: 2 }): 2 }\nexport default make()",
    "{ a: 1 }",
  ],
  "generic tool": ["export default wrap(<T extends { a: string }>(input: T) => input)", "{ a: string }"],
  "fields of a constraint": [
    `export default <T extends { a: 1; b: 2 }>(input: Omit<T, "a"> & { c: Partial<T> }) => input`,
    "{ b: 2; c: { a?: 1; b?: 2 } }",
  ],
  "computed enum": [takes("{ a: E }", `enum E { A = "a".length }`), "{ a: number }"],
  "number that needs every digit": [takes("{ a: 0.30000000000000004 | 1e21 }"), "{ a: 0.30000000000000004 | 1e21 }"],
  "interface that extends an array": [takes("{ a: L }", "interface L extends Array<1> {}"), "{ a: 1[] }"],
  "branded array": [takes(`{ a: 1[] & { __brand: "x" } }`), "{ a: 1[] }"],
  "non-empty arrays": [takes("{ a: 1[] & { 0: 1 }; b: [1, ...1[]] & number[] }"), "{ a: [1, ...1[]]; b: [1, ...1[]] }"],
  "element after a like rest": [takes("{ a: [0, ...1[], 1] }"), "{ a: [0, 1, ...1[]] }"],
  "checked type in its own branch": [
    takes("{ a: A extends Record<string, unknown> ? A : never }", "type A = { b: 1 }"),
    "{ a: { b: 1 } }",
  ],
  "branded key": [takes("{ a: Record<string & { b: 1 }, 1> }"), "{ a: Record<string, 1> }"],
  "class of fields": [
    takes("C", "class C { static s = 1; a = 1; constructor(public b?: 2) {} }"),
    "{ a: number; b?: 2 }",
  ],
  "missing SDK in the context, the body and the result": [
    "export default wrap(async (input: { a: unknown }, context: Context): Promise<Gone> => client.send(input))",
    "{ a: unknown }",
  ],
  "missing SDK in the handler beside a schema": [
    `declare function define<S extends z.ZodType>(s: S, run: (input: z.output<S>, c: Context) => unknown): (input: z.input<S>, c: Context) => Gone
export default define(z.object({ a: z.unknown() }), (input, c: Context) => client.send(input))`,
    "{ a: unknown }",
  ],
  "missing SDK in the result type of an alias": [
    "type Tool<I, O> = (input: I) => O\nconst S = z.object({ a: z.null() })\nconst t: Tool<z.infer<typeof S>, Gone> = gone\nexport default t",
    "{ a: null }",
  ],
  "missing SDK beside run": [
    "const S = z.object({ a: z.null() })\nexport default { client, run: wrap((input: z.infer<typeof S>) => {}) }",
    "{ a: null }",
  ],
  "missing values that leave the type alone": [
    infers("z.object({ a: z.string().describe(gone).default(client.name).refine((text) => gone(text)) })"),
    "{ a: string }",
  ],
  "broken member that is not picked": [takes(`Pick<U, "a">`, "interface U { a: unknown; b: Gone }"), "{ a: unknown }"],
  "type error elsewhere": [takes("{ a: any }", `const n: number = "text"`), "{ a: any }"],
}

const MISSING = "Cannot find module 'not-installed'"

/** A tool, and what its error must say. */
export const REFUSED: Record<string, [tool: string, message: string]> = {
  "union member": [takes("{ a: string | Gone }"), MISSING],
  "undeclared name": [takes("{ a: Prodcut[] }"), "Cannot find name 'Prodcut'"],
  base: [takes("A", "interface A extends Gone { a: 1 }"), MISSING],
  "base of a base": [takes("Partial<B>", "interface A extends Gone {}\ninterface B extends A { b: 1 }"), MISSING],
  "base class": [takes("C", "class C extends gone { a = 1 }"), MISSING],
  "base in a package": [takes("Cracked"), "Cannot find module 'absent-peer'"],
  "base that is a union": [takes("A", "type U = { a: 1 } | { b: 1 }\ninterface A extends U { c: 1 }"), "TS2312"],
  "circular base": [takes("A", "interface A extends B { a: 1 }\ninterface B extends A {}"), "TS2310"],
  keyof: [takes("{ a: Record<keyof Gone, 1> }"), MISSING],
  "keyof a member": [takes(`{ a: Record<keyof U["b"], 1> }`, "interface U { b: Gone }"), MISSING],
  "keyof no member": [takes(`{ a: Record<keyof U["c"], 1> }`, "interface U { b: 1 }"), "TS2339"],
  "mapped type": [takes("Partial<Gone>"), MISSING],
  "omitted keys": [takes("Omit<{ a: 1 }, Gone>"), MISSING],
  "picked key that does not exist": [takes(`Pick<{ a: 1 }, "b">`), "TS2344"],
  condition: [takes("{ a: Gone extends string ? 1 : 2 }"), MISSING],
  "member of a condition": [takes("Exclude<{ k: 1 } | { k: 2 }, { k: Gone }>"), MISSING],
  template: [takes("{ a: `x${Gone}` }"), MISSING],
  "computed key": [takes("A", "interface A { a: 1; [gone]: 2 }"), MISSING],
  "enum value": [takes("{ a: E }", "enum E { A = gone }"), MISSING],
  "type arguments": [takes("{ a: B }", "interface B<T> { b: T }"), "TS2314"],
  "re-export": [takes("{ a: Far }"), "Cannot find module './nowhere.js'"],
  "import type": [takes(`{ a: Record<keyof import("./none.js").X, 1> }`), "Cannot find module './none.js'"],
  "silenced import": [takes("Partial<X>", `// @ts-ignore\nimport type { X } from "./none.js"`), "`X` does not resolve"],
  "silenced name": [takes("Partial<A>", "// @ts-ignore\ntype A = { a: 1 } & Prodcut"), "Prodcut"],
  "zod field": [infers("z.object({ a: gone })"), MISSING],
  "zod shorthand": [infers("z.object({ gone })"), MISSING],
  "zod spread": [infers("z.object({ a: z.string(), ...gone.shape })"), MISSING],
  "zod enum": [infers("z.object({ a: z.enum(gone) })"), MISSING],
  "zod mask": [infers("z.object({ a: z.string() }).omit(gone)"), MISSING],
  "zod misspelling": [infers("z.object({ a: z.strng() })"), "strng"],
  "zod transform": [infers("z.object({ a: z.string().transform((text) => gone(text)) })"), MISSING],
  "zod helper": [infers("z.object({ a: id() })", "function id() { return gone.uuid() }"), MISSING],
  "zod date": [infers("z.object({ a: z.array(z.date()) })"), "Date"],
  "inferred result": [takes("ReturnType<typeof f>", "const f = () => ({ a: gone() })"), MISSING],
  "missing wrapper": ["export default gone((input: { a: 1 }) => {})", 'cannot find the module "not-installed"'],
  "wrapped input": ["export default wrap((input: Omit<Gone, 'a'>) => {})", MISSING],
  "class with a private member": [takes("{ a: Secret }", "class Secret { a = 1; #b = 2 }"), "Secret"],
  "rest in the middle": [takes("{ a: [...string[], number] }"), "no JSON Schema accepts exactly"],
  "keys that a caller chooses": [
    "export default <K extends string>(input: { a: Record<K, 1> }) => {}",
    "values of `Record<K, 1>`",
  ],
  "some keys that a caller chooses": [
    `export default <K extends string>(input: Record<K | "a", 1> & { b: 1 }) => {}`,
    "no JSON Schema accepts exactly",
  ],
  "fields of a union that a caller chooses": [
    "export default <T extends { k: 1; a: 1 } | { k: 2 }>(input: Partial<T>) => {}",
    "no JSON Schema accepts exactly the values of `Partial<T>`",
  ],
  "upper case": [takes("{ a: Uppercase<string> }"), "Uppercase<string>"],
  "endless depth": [takes("N<1>", "type N<T> = { next: N<[T]> }"), "expands without end"],
  "endless breadth": [takes("N<1>", "type N<T> = { a: N<[T]>; b: N<T[]> }"), "expands without end"],
  "endless evaluation": [takes("{ a: L<[]> }", "type L<T extends 1[]> = T extends 0 ? 0 : L<[...T, 1]>"), "TS2589"],
  "LangChain tool": [
    `import { Tool } from "@langchain/core/tools"\ndeclare class Search extends Tool {}\nexport default new Search()`,
    "wrapped.invoke(input)",
  ],
  "no function": ["export default wrap(() => 1)()", "neither a function nor an object"],
}
