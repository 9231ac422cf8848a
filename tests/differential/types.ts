// Random types. Each is made to fit a sort, so that most uses of it satisfy TypeScript's constraints.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are TypeScript source

import type { Random } from "../support/random.js"
import { type Code, list, text, type } from "./code.js"

export type Sort = "any" | "object" | "string" | "array"

export const CONSTRAINTS: Record<Sort, string> = {
  any: "",
  object: " extends object",
  string: " extends string",
  array: " extends readonly unknown[]",
}

export interface Named {
  name: string
  sort: Sort
  parameters: Sort[]
}

/** Few, so that types often share a key or a value. */
export const KEYS = ["a", "b", "c", "d", "a", "b", `"a-b"`, "0", "id"]
const STRINGS = [`"a"`, `"b"`, `"c"`, `"d"`, `"a"`, `"b"`, `"a-b"`, `"Ab"`, `""`, `"1"`, `"é.ß"`]
const LEAVES = `string string string number number boolean boolean null undefined true false 0 1 2 -1.5 "a" "b" "c"`
const RARE_LEAVES = "any unknown never {} object void unknown never"
const DOCS = [
  "/** One. */ ",
  "\n/** Two. */\n",
  "\n/**\n * Three\n * lines.\n * @deprecated\n */\n",
  "/** Left. */\n",
  "/** Bounded. @minimum 1 @maxLength 3 */ ",
]

export class Types {
  constructor(
    private readonly random: Random,
    /** The declarations and type parameters in scope. */
    private readonly names: Named[],
    /** Names that may be used only inside an object, where TypeScript resolves them late. */
    private readonly recursive: Named[] = [],
  ) {}

  with(...names: Named[]): Types {
    return new Types(this.random, [...this.names, ...names, ...names], this.recursive)
  }

  of(sort: Sort, depth: number): Code {
    const fitting = this.names.filter((named) => sort === "any" || named.sort === sort)
    const usable = fitting.filter(({ parameters }) => depth >= 0 || parameters.length === 0)
    if (usable.length > 0 && this.random.chance(depth > 0 ? 30 : 50)) return this.use(this.random.pick(usable), depth)
    if (depth > 0 && this.random.chance(14)) return this.conditional(sort, depth - 1)
    return this[sort](depth - 1)
  }

  use({ name, parameters }: Named, depth: number): Code {
    const args = parameters.map((sort) => this.of(sort, depth - 1))
    return args.length > 0 ? type`${name}<${list(args, ", ")}>` : type`${name}`
  }

  /** A doc comment, `percent` times in a hundred. */
  doc(percent: number): Code {
    return list(this.random.chance(percent) ? [this.random.pick(DOCS)] : [], "")
  }

  members(depth: number, least = 0): Code {
    const { random } = this
    const inner = new Types(random, [...this.names, ...this.recursive])
    const members = random.some([...new Set(random.some(KEYS, 4, 4))], least, 3).map((key) => {
      const doc = this.doc(25)
      const modifier = list(random.chance(8) ? ["readonly "] : [], "")
      return text`${doc}${modifier}${key}${list(random.chance(35) ? ["?"] : [], "")}: ${inner.of("any", depth)}`
    })
    if (random.chance(4)) members.push(text`[key: ${random.pick(["string", "`x${string}`"])}]: unknown`)
    return list(members, "; ")
  }

  /** For the right side of `extends`. */
  private stringPattern(first: string, second: string): string {
    const glue = this.random.pick(["-", "", "b", "."])
    return `\`${this.random.pick(["", "", "a"])}\${infer ${first}}${glue}\${infer ${second}}\``
  }

  private any(depth: number): Code {
    const { random } = this
    const leaf = (): Code => type`${random.pick((random.chance(15) ? RARE_LEAVES : LEAVES).split(" "))}`
    if (depth < 0) return leaf()
    const of = (sort: Sort = "any"): Code => this.of(sort, depth)
    return random.weighted<Code>([
      [5, leaf],
      [7, () => this.object(depth)],
      [3, () => this.string(depth)],
      [4, () => this.array(depth)],
      [6, () => this.joined("any", " | ", depth)],
      [2, () => this.joined("any", " & ", depth)],
      [2, () => type`(keyof ${of("object")})`],
      [2, () => twice(of("object"), (object) => type`${object}[keyof ${object}]`)],
      [2, () => twice(of("object"), (object) => type`${object}[keyof ${object} & ${of("string")}]`)],
      [1, () => type`(${of("object")} & { a: ${of()} })["a"]`],
      [2, () => type`${of("array")}[${random.pick(["number", "number", `"length"`, "0"])}]`],
      [3, () => type`${random.pick(["Exclude", "Extract"])}<${this.joined("any", " | ", depth)}, ${of()}>`],
      [2, () => type`${random.pick(["NonNullable", "Partial", "Required", "Awaited", "NoInfer"])}<${of()}>`],
      [1, () => random.pick([type`Awaited<Promise<${of()}>>`, type`ReturnType<() => ${of()}>`])],
      [1, () => type`(${random.pick(["string", "number"])} & ${random.pick(["{}", `{ __brand: "x" }`])})`],
      [2, () => this.narrowing(depth)],
    ])
  }

  /** A union that an intersection narrows to its object. No other type has these keys, so no brand does. */
  private narrowing(depth: number): Code {
    const { random } = this
    const field = random.pick(["name: string", `role: "customer"`, "name: string | null"])
    const object = type`{ ${field}; ${this.members(depth - 1)} }`
    const others = list(random.some(["string", "number", "boolean", "string[]", "[1]", `"a"`, "null"], 1, 2), " | ")
    return random.pick([type`((${others} | ${object}) & ${object})`, type`(${object} & (${object} | ${others}))`])
  }

  private object(depth: number): Code {
    const { random } = this
    const literal = (): Code => type`{ ${this.members(depth, random.chance(90) ? 1 : 0)} }`
    if (depth < 0) return literal()
    const of = (sort: Sort = "object"): Code => this.of(sort, depth)
    return random.weighted<Code>([
      [9, literal],
      [3, () => this.joined("object", " | ", depth)],
      [4, () => this.joined("object", " & ", depth)],
      [4, () => type`${random.pick(["Partial", "Required", "Readonly"])}<${of()}>`],
      [2, () => type`Omit<${of()}, ${of("string")}>`],
      [2, () => twice(of(), (object) => type`Pick<${object}, Extract<keyof ${object}, ${of("string")}>>`)],
      [2, () => type`Record<${random.chance(15) ? "number" : of("string")}, ${of("any")}>`],
      [6, () => this.mapped(depth)],
      [
        1,
        () =>
          type`(${list(
            ["a", "b"].map((tag) => type`{ kind: "${tag}"; ${this.members(depth)} }`),
            " | ",
          )})`,
      ],
    ])
  }

  private mapped(depth: number): Code {
    const { random } = this
    const key = this.fresh("K")
    const source = random.chance(70) ? this.of("object", depth) : undefined
    const keys = source ? text`keyof ${source}` : this.of("string", depth)
    const inner = this.with({ name: key, sort: source ? "any" : "string", parameters: [] })
    const own = source ? type`${source}[${key}]` : type`${key}`
    const wrappers = this.names.filter(({ parameters }) => parameters.join() === "any")
    const value = random.weighted<Code>([
      [4, () => own],
      [2, () => type`(${own} | ${inner.of("any", depth - 1)})`],
      [1, () => random.pick([type`${own}[]`, type`{ a: ${own} }`, type`NonNullable<${own}>`])],
      [2, () => type`(${own} extends ${this.of("any", depth - 1)} ? ${key} : ${inner.of("any", depth - 1)})`],
      [wrappers.length > 0 ? 2 : 0, () => type`${random.pick(wrappers).name}<${own}>`],
      [2, () => inner.of("any", depth)],
    ])
    const name = random.weighted<Code[]>([
      [10, () => []],
      [1, () => [text` as Exclude<${key}, ${this.of("string", 0)}>`]],
      [1, () => [` as \`on\${Capitalize<${key} & string>}\``]],
      [1, () => [text` as ${own} extends ${this.of("any", depth - 1)} ? ${key} : never`]],
      [1, () => [text` as ${inner.of("string", depth - 1)}`]],
    ])
    const modifier = list(random.some(["?", "-?", "+?"], 0, 1), "")
    return type`{ ${random.pick(["", "", "readonly ", "-readonly "])}[${key} in ${keys}${list(name, "")}]${modifier}: ${value} }`
  }

  private string(depth: number): Code {
    const { random } = this
    const literals = (): Code => type`(${list(random.some(STRINGS, 1, 3), " | ")})`
    if (depth < 0) return random.chance(10) ? type`string` : literals()
    const of = (): Code => this.of("string", depth)
    const hole = (): Code => (random.chance(30) ? random.pick(["number", "string", "boolean", "1 | null"]) : of())
    return random.weighted<Code>([
      [6, literals],
      [2, () => this.joined("string", " | ", depth)],
      [1, () => this.joined("string", " & ", depth)],
      [2, () => type`\`${random.pick(["", "a", "x."])}\${${hole()}}${random.pick(["", "b", "-"])}\``],
      [1, () => type`\`\${${hole()}}-\${${hole()}}\``],
      [1, () => type`${random.pick(["Uppercase", "Lowercase", "Capitalize", "Uncapitalize"])}<${of()}>`],
      [2, () => type`(keyof ${this.of("object", depth)} & string)`],
      [2, () => type`${random.pick(["Exclude", "Extract"])}<${of()}, ${of()}>`],
    ])
  }

  private array(depth: number): Code {
    const { random } = this
    const of = (sort: Sort = "any"): Code => this.of(sort, depth)
    const tuple = (): Code => {
      const required = random.times(0, 2, () => text`${this.doc(10)}${of()}`)
      const optional = random.chance(30) ? [text`(${of()})?`] : []
      const rest = random.chance(30) ? [text`...${of()}[]`] : []
      return type`[${list([...required, ...optional, ...rest], ", ")}]`
    }
    const nested = depth < 0 ? 0 : 1
    return random.weighted<Code>([
      [4, () => type`${of()}[]`],
      [
        1,
        () =>
          random.pick([type`(readonly ${of()}[])`, type`ReadonlyArray<${of()}>`, type`Array<${this.doc(50)}${of()}>`]),
      ],
      [5, tuple],
      [nested * 2, () => type`[${list([...random.times(0, 1, () => of()), text`...${of("array")}`], ", ")}]`],
      [nested, () => type`[...${tuple()}, ...${of("array")}]`],
      [nested, () => this.joined("array", " | ", depth)],
      [nested * 2, () => type`${random.pick(["Partial", "Required", "Readonly"])}<${of("array")}>`],
      [nested, () => type`Parameters<(first: ${of()}, second?: ${of()}) => void>`],
    ])
  }

  private conditional(sort: Sort, depth: number): Code {
    const { random } = this
    const [first, second] = [this.fresh("I"), this.fresh("J")]
    const named = (name: string, sort: Sort): Named => ({ name, sort, parameters: [] })
    const one = [named(first, "any")]
    const compared = random.pick<Sort>(["any", "any", "object", "string", "array"])
    const [checked, pattern, inferred] = random.weighted<[Sort, Code, Named[]]>([
      [10, () => [compared, this.of(compared, depth), []]],
      [3, () => ["any", random.pick(["object", "unknown", "unknown[]", "{}", "Record<string, unknown>"]), []]],
      [2, () => ["array", `${random.pick(["", "readonly "])}(infer ${first})[]`, one]],
      [2, () => ["array", `readonly [infer ${first}, ...infer ${second}]`, [...one, named(second, "array")]]],
      [1, () => ["array", `[...infer ${second}, infer ${first}]`, [...one, named(second, "array")]]],
      [2, () => ["object", `{ ${random.pick(KEYS)}${random.pick(["", "?"])}: infer ${first} }`, one]],
      [1, () => ["object", `{ a: infer ${first}; b: infer ${first} }`, one]],
      [1, () => ["object", `Record<string, infer ${first}>`, one]],
      [1, () => ["any", `(infer ${first} extends string)`, [named(first, "string")]]],
      [2, () => ["string", this.stringPattern(first, second), [named(first, "string"), named(second, "string")]]],
    ])
    const variables = this.names.filter(({ name }) => /^[TI]/.test(name))
    // A bare type parameter makes the type distribute.
    const check = variables.length > 0 && random.chance(55) ? random.pick(variables).name : this.of(checked, depth)
    const test = random.chance(12) ? text`[${check}] extends [${pattern}]` : text`${check} extends ${pattern}`
    const otherwise = random.chance(20) ? "never" : this.of(sort, depth)
    return type`(${test} ? ${this.with(...inferred, ...inferred).of(sort, depth)} : ${otherwise})`
  }

  private joined(sort: Sort, operator: string, depth: number): Code {
    const members = this.random.times(2, 3, () => this.of(sort, depth))
    return type`(${list(members, operator)})`
  }

  private fresh(letter: string): string {
    return `${letter}${this.names.length}`
  }
}

/** Names `code`, so that it can stand in two places. */
function twice(code: Code, use: (code: Code) => Code): Code {
  return use(code)
}
