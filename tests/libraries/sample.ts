// What the generators of all libraries share.

import { Random } from "../support/random.js"

/** A random schema, as source text that is both TypeScript and JavaScript. */
export interface Sample {
  code: string
  /** A random value that is in the schema or near it. `undefined` leaves a field out. */
  value(): unknown
  /** The code of a value that is surely in the schema. */
  valid?: string
  /** The library takes values that no schema should invite, as a coercion does. */
  takesMore?: boolean
}

export interface Program extends Sample {
  /** Statements that `code` refers to. */
  declarations: string[]
}

export type Fields = [key: string, sample: Sample][]

export const KEYS = ["a", "b", "c", "d", "a-b", "größe"]
export const STRAYS = [null, undefined, "", "a", 0, 1.5, true, [], {}, ["a"]]
export const WORDS = [
  "",
  "a",
  "ab",
  "abc",
  "abcd",
  "abcdef",
  "Ab",
  "AB",
  "a1",
  "12",
  " a ",
  "  ",
  "b.a",
  "é",
  "É",
  "a\nb",
  "ba",
]
export const NUMBERS = [-5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 10, 11, 100, 2 ** 31, 2 ** 32]
export const UUIDS = ["123e4567-e89b-42d3-a456-426614174000", "123e4567-e89b-02d3-0456-426614174000", "123e4567"]
export const ADDRESSES = ["10.0.0.1", "10.0.0.256", "::1", "2001:db8::8a2e:370:7334", "1::2::3", "10.0.0.0/8", "::/64"]
export const EMAILS = ["a@b.co", "a.b+c@d-e.org", "a@b", ".a@b.co", "a..b@c.co", "a'b@c.co"]
export const ULIDS = ["01ARZ3NDEKTSV4RRFFQ69G5FAV", "81ARZ3NDEKTSV4RRFFQ69G5FAV", "01arz3ndektsv4rrffq69g5fav", "01AR"]

export abstract class Generator {
  protected readonly random: Random
  private readonly declarations: string[] = []

  constructor(seed: number) {
    this.random = new Random(seed)
  }

  program(): Program {
    return { ...this.object(3, 1), declarations: this.declarations }
  }

  /** It has at least `least` fields. */
  protected abstract object(depth: number, least?: number): Sample

  protected abstract field(depth: number): Sample

  protected leaf(code: string, values: unknown[]): Sample {
    return { code, value: () => this.random.pick(values) }
  }

  protected fields(keys: string[], depth: number): Fields {
    return keys.map((key) => [key, this.field(depth - 1)])
  }

  protected withFields(code: string, fields: Fields): Sample {
    const value = () => Object.fromEntries(fields.map(([key, it]) => [key, this.near(it)]))
    return made(code, Array.from(new Map(fields).values()), value)
  }

  protected withOtherKey(object: Sample, rest: Sample): Sample {
    return made(object.code, [object, rest], () => ({ ...(object.value() as object), other: rest.value() }))
  }

  protected withEntries(code: string, keys: string[], values: Sample): Sample {
    const value = () => Object.fromEntries(this.random.some(keys, 0, 3).map((key) => [key, this.near(values)]))
    return made(code, [values], value)
  }

  protected withElements(code: string, element: Sample): Sample {
    return made(code, [element], () => this.random.times(0, 3, () => this.near(element)))
  }

  protected oneOf(code: string, members: Sample[]): Sample {
    return made(code, members, () => this.random.pick(members).value())
  }

  protected allOf(code: string, sides: Sample[]): Sample {
    return made(code, sides, () => Object.assign({}, ...sides.map((side) => side.value())))
  }

  /** `inner` under a wrapper that also takes `other`. */
  protected or(code: string, inner: Sample, other: unknown): Sample {
    return { ...inner, code, value: () => (this.random.chance(30) ? other : inner.value()) }
  }

  /** `code` has the fields `label` and `children`, which holds more of its kind. */
  protected withChildren(code: string, label: Sample): Sample {
    const value = (): unknown => ({ label: this.near(label), children: this.random.chance(40) ? [value()] : undefined })
    return made(code, [label], value)
  }

  protected near(sample: Sample): unknown {
    return this.random.chance(6) ? this.random.pick(STRAYS) : sample.value()
  }

  /** Returns the name. */
  protected declare(statement: (name: string) => string): string {
    const name = `part${this.declarations.length}`
    this.declarations.push(statement(name))
    return name
  }
}

export function made(code: string, parts: Sample[], value: () => unknown): Sample {
  return { code, value, takesMore: parts.some((it) => it.takesMore) }
}

export function shape(fields: Fields): string {
  return `{ ${fields.map(([key, { code }]) => `"${key}": ${code}`).join(", ")} }`
}

export function list(samples: Sample[]): string {
  return `[${samples.map(({ code }) => code).join(", ")}]`
}

/** Names `value` inside an expression. */
export function using<T, R>(value: T, use: (value: T) => R): R {
  return use(value)
}
