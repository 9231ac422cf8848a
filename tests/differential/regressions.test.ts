// Minimal programs on which the engines once disagreed: a tool's parameter, and the declarations before it.

import { expect, test } from "vitest"
import { binary } from "../support/files.js"
import { judge } from "./judge.js"

const SIMPLIFY = "type Simplify<T> = { [K in keyof T]: T[K] } & {}"
const ENUM = `enum E { A = "a", B = "b" }`
const EQUAL = "type Equal<A, B> = (<G>() => G extends A ? 1 : 2) extends <G>() => G extends B ? 1 : 2 ? true : false"
const EVERY = "type Every<T> = (T extends unknown ? (it: T) => void : never) extends (it: infer I) => void ? I : never"

const REGRESSIONS: [parameter: string, declarations?: string][] = [
  ["input: { it: Simplify<null> }", SIMPLIFY],
  ["input: { it: Simplify<1 | undefined> }", SIMPLIFY],
  [`input: { it: { b: 1 }["b" & E] }`, ENUM],
  [`input: { a: E } & { a: "a" }`, ENUM],
  [`input: { [K in keyof ({ kind: "a"; 0: 1 } | { kind: "b"; 0: 1 })]: K }`],
  ["input: Keys<{ 0: 1 } & { 0: {} }>", "type Keys<T> = { [K in keyof T]: K }"],
  ["input: { it: One<1> }", "type One<T> = Extract<T | number, 1>"],
  ["input: { it: Both<{}> }", "type Both<T extends object> = T & 1"],
  ["input: { it: A extends Record<string, unknown> ? A : never }", "type A = {}"],
  ["input: { it: Parameters<(first: void, second?: 2) => void> }"],
  ["input: { [K in never as 1]: 1 }"],
  [`input?: { a: 1 } & { a: "a" }`],
  ["input: { it: [{}, any] extends 1[] ? 0 : 1 }"],
  ["input: { it: Both<{}> }", "type Both<T extends object> = 1 & T & {}"],
  ["input: { it: Both<{ b: 1 }> }", `type Both<T extends object> = ({ a?: "x" } & { a: T })["a"]`],
  ["input: Clash<1>", `type Clash<T> = Omit<{ a: "a" } & { a: T }, 1>`],
  ["input: { it: Extract<any, never> }"],
  ["input: { it: Equal<Box<{}>, Box<never>> }", `${EQUAL}\ninterface Box<T> { c: Equal<T, 1> }`],
  ["input: { it: Required<Parameters<(first: 1, second?: 1) => void>>[number] }"],
  [`input: { it: { a: { c?: 1 }["c"] } extends { a?: infer I } ? 0 : 1 }`],
  ["input: { it: Required<void[]> extends (infer I)[] ? (I extends 1 ? 0 : 1) : 2 }"],
  ["input: { it: { id: 1 } | Partial<{ a: 2 }> extends Record<string, infer I> ? 0 : 1 }"],
  [`input: { it: import("type-fest").Spread<{ a: "a" } & { a: 1 }, {}> }`],
  ["input: Both<1>", `interface Both<T> { a: any & T & "a" }`],
  ["input: { it: Ones<{ b: 1 } | {}> }", "type Ones<T> = { [K in keyof (T & T)]: 1 }"],
  ["input: { it: { b?: 1 } extends { b: 1 } | { b: {} } ? 0 : 1 }"],
  ["input: { it: object extends Partial<Record<string, 1>> ? 0 : 1 }"],
  ["input: { it: Empty extends Partial<{ [key: number]: unknown }> ? 0 : 1 }", "interface Empty {}"],
  ["input: { it: Every<{ [K in keyof A]?: 1 } | A> }", `${EVERY}\ninterface A { 0: { a?: 1 }[keyof { a: 1 } & {}] }`],
  ["input: { it: Both<{}> }", `type Both<T extends object> = ({ a: 1 } & { a: T })["a"]`],
  ["input: { it: Both<{}> }", `type Both<T extends object> = (T | "c") & 1`],
  ["input: { it: Both<{}> }", "type And<A, B> = A & B\ntype Both<T extends object> = And<T, 1>"],
  ["input: { it: {} extends Record<string, unknown> ? { [K in keyof {}]: 1 } : 1 }"],
  [`input: { it: (1 & "a") extends 1 ? { [K in 0 extends 1 ? 1 : never]: 1 } : 1 }`],
  ["input: { it: A extends 1 | A ? {} & A : 1 }", "type A = {}"],
  ["input: { it: A extends {} ? Pick<A, Extract<keyof A, 1>> : never }", "interface A { b: 1 }"],
  ["input: { it: [A] extends [{}] ? Keys<A> : 1 }", "interface A { b: 1 }\ntype Keys<T> = keyof T"],
  ["input: { it: keyof (A extends object ? A : 1) }", "interface A { b: 1 }"],
  ["input: { it: Box<1> extends {} ? keyof Box<1> : 1 }", "interface Box<T> { b: T }"],
  ["input: { it: Box<undefined> extends Box<string> ? 1 : 2 }", "interface Box<T> { a?: T }"],
  ["input: { it: Field<{ a?: 1 }> }", `type Field<T extends { a?: unknown }> = (T | { a: 2 })["a"]`],
  [`input: { it: Record<"a", string> & 1[] }`],
  ["input: { it: never extends {} ? { [K in keyof ({ a: 1 } | { b: 1 })]?: 1 } : 1 }"],
  ["input: Self", `interface Self { a: import("type-fest").OmitDeep<Self, "b"> }`],
  [`input: { it: boolean | { /** One. */ a: true }["a"] }`],
  [`input: { it: Id | "none" }`, `/** @maxLength 2 */\ntype Id = string & { __brand: "x" }`],
  ["input: { it: NonNullable<void | string> }"],
  ["input: { it: Exclude<Own<{ b: 1 }> | 0, Own<{ a?: 1 }>> }", `type Own<T> = { [K in "a"]: K extends T ? K : K }`],
  ["input: { it: (A & { b?: never }) | { a?: never; b: 1 } }", "/** One. */\ninterface A { a: 1 }"],
  ["input: { it: (boolean | [1] | A) & A }", `type A = { role: "customer"; 0?: string }`],
  ["input: { it: Parameters<(a: 1, b?: 2) => void> extends [1, (infer I)?] ? 0 : 1 }"],
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the string is TypeScript source
  ["input: { [K in `x${string}` as never]: 1 }"],
  ["input: { it: Record<1, undefined> | 1 }"],
  [
    `input: { a: 0; "a-b": E } | ({ d: 1; a: E; id: 0 } & { [K in "a" | "b"]: K | E } & { "a-b": number })`,
    "enum E { A, B, C = 5 }",
  ],
  ["input: { a: string | number; b?: string } & Record<string, number>"],
  ["input: Record<number, 1> & { 0: {} }"],
  ["input: { a: string; b?: 1 } & { a: any; b?: any }"],
  ["input: { it: Nest<Nest<[], { id?: 1 }>, {}> }", "type Nest<A, B> = A | [/** One. */ 1, B] | [A]"],
]

test.each([false, true])("past differences stay fixed (exact optionals: %s)", (exactOptionalPropertyTypes) => {
  const programs = REGRESSIONS.map(([parameter, before = ""]) => `${before}\nexport default (${parameter}) => {}`)
  const { invalid, differences, compared } = judge(binary, programs, { exactOptionalPropertyTypes })
  expect([...invalid].map((index) => programs[index])).toEqual([])
  expect([...differences].map(([index, difference]) => `${programs[index]}\n${difference}`)).toEqual([])
  // Some were fixed by declining them, which must not become the way to pass.
  expect(compared).toBeGreaterThanOrEqual(18)
})
