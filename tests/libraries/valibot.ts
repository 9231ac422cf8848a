// Random valibot schemas.

import {
  ADDRESSES,
  EMAILS,
  Generator,
  KEYS,
  list,
  made,
  NUMBERS,
  type Sample,
  STRAYS,
  shape,
  ULIDS,
  UUIDS,
  using,
  WORDS,
} from "./sample.js"

const TIMES = [
  "12:30",
  "12:30:59",
  "24:00",
  "2024-01-31",
  "2024-13-01",
  "2024-01-01T12:30",
  "2024-01-01T12:30:00",
  "2024-W53",
]
const DIGITS = ["12", "-1.5", ".5", "1.", "0o17", "18", "0xfF", "#abc", "#abcde", ""]
const FORMATS: [actions: string[], texts: string[]][] = [
  [["email()", "rfcEmail()"], EMAILS],
  [["url()"], ["https://example.com/a?b=c", "example.com", "/a"]],
  [["uuid()"], UUIDS],
  [["ulid()"], ULIDS],
  [["ip()", "ipv4()", "ipv6()"], ADDRESSES],
  [["isoDate()", "isoTime()", "isoTimeSecond()", "isoDateTime()", "isoWeek()"], TIMES],
  [["isoTimestamp()"], ["2024-01-01T12:30:00Z", "2024-01-01T12:30:00.123+02:00", ...TIMES]],
  [["digits()", "decimal()", "octal()", "hexadecimal()", "hexColor()"], DIGITS],
  [
    ["slug()", "cuid2()", "nanoid()", "base64()"],
    [...WORDS, "a-b", "a--b", "YQ=="],
  ],
  [
    ["mac()", "mac48()", "mac64()"],
    ["b6:05:20:67:f9:58", "b6-05-20-67-f9-58-00-01", "b605.2067.f958", "b6:05-20:67:f9:58"],
  ],
  [[`hash(["md5", "crc32"])`], ["d41d8cd98f00b204e9800998ecf8427e", "d41d8cd9", "d41d8cd9a"]],
]

export class Valibot extends Generator {
  protected object(depth: number, least = 0): Sample {
    const { random } = this
    const fields = this.fields(random.some(KEYS, least, 3), depth)
    const plain = this.withFields(`v.object(${shape(fields)})`, fields)
    const first = `[${fields.slice(0, 1).map(([key]) => `"${key}"`)}]`
    const masked = (name: string) => ({ ...plain, code: `v.${name}(${[plain.code, ...random.some([first], 0, 1)]})` })
    const more = () => this.fields(random.some(KEYS, 1, 2), depth)
    const joined = (code: (added: string) => string) =>
      using(more(), (added) => this.withFields(code(shape(added)), [...new Map([...fields, ...added])]))
    const ifAny = fields.length > 0 ? 1 : 0
    return random.weighted<Sample>([
      [12, () => plain],
      [1, () => ({ ...plain, code: `v.strictObject(${shape(fields)})` })],
      [1, () => this.withOtherKey({ ...plain, code: `v.looseObject(${shape(fields)})` }, this.text())],
      [
        1,
        () =>
          using(this.number(), (rest) =>
            this.withOtherKey({ ...plain, code: `v.objectWithRest(${shape(fields)}, ${rest.code})` }, rest),
          ),
      ],
      [2 * ifAny, () => masked("partial")],
      [ifAny, () => masked("required")],
      [ifAny, () => this.withFields(`v.pick(${plain.code}, ${first})`, fields.slice(0, 1))],
      [ifAny, () => this.withFields(`v.omit(${plain.code}, ${first})`, fields.slice(1))],
      [1, () => joined((added) => `v.object({ ...${plain.code}.entries, ...${added} })`)],
      [1, () => joined((added) => `v.object(v.entriesFromObjects([${plain.code}, v.object(${added})]))`)],
    ])
  }

  protected field(depth: number): Sample {
    const { random } = this
    const wrappers = ["optional", "exactOptional", "nullable", "nullish", "undefinedable", "nonNullable", "fallback"]
    return random.some(wrappers, 0, 2).reduce((inner, name): Sample => {
      const fallback = inner.valid && (name === "fallback" || random.chance(50)) ? `, ${inner.valid}` : ""
      if (name === "fallback" && !fallback) return inner
      const code = `v.${name}(${inner.code}${name === "nonNullable" ? "" : fallback})`
      const wrapped = this.or(code, inner, random.pick([null, undefined]))
      return { ...wrapped, takesMore: inner.takesMore || name === "fallback" }
    }, this.any(depth))
  }

  private any(depth: number): Sample {
    const { random } = this
    const recoded = (change: (code: string) => string) =>
      using(this.plain(depth), (it) => ({ ...it, code: change(it.code) }))
    return random.weighted<Sample>([
      [20, () => this.plain(depth)],
      [
        3,
        () =>
          using([this.text(), this.plain(depth - 1)], (members) => this.oneOf(`v.union(${list(members)})`, members)),
      ],
      [2, () => recoded((code) => this.declare((name) => `const ${name} = ${code}`))],
      [1, () => recoded((code) => `v.lazy(() => ${code})`)],
      [2, () => recoded((code) => `v.pipe(${code}, v.description("Text."))`)],
      [1, () => recoded((code) => `v.pipe(${code}, v.check(() => true))`)],
      [1, () => recoded((code) => `v.pipe(${code}, v.transform((it) => [it]), v.length(1))`)],
      [1, () => using(this.plain(0), (it) => ({ ...it, code: `v.pipe(v.unknown(), ${it.code})` }))],
      [1, () => this.leaf(random.pick(["v.unknown()", "v.any()"]), STRAYS)],
    ])
  }

  private plain(depth: number): Sample {
    const { random } = this
    const ifDeep = depth > 0 ? 1 : 0
    // valibot takes an array for an object, and a tuple with too many elements.
    const lenient = (sample: Sample): Sample => ({ ...sample, takesMore: true })
    const element = () => this.any(depth - 1)
    const sides = () =>
      [["a", "b"], ["c"]].map((keys) =>
        using(this.fields(keys, depth), (it) => this.withFields(`v.object(${shape(it)})`, it)),
      )
    return random.weighted<Sample>([
      [8, () => this.text()],
      [6, () => this.number()],
      [2, () => ({ ...this.leaf("v.boolean()", [true, false]), valid: "() => true" })],
      [
        3 * ifDeep,
        () =>
          using(element(), (it) =>
            this.withElements(piped(`v.array(${it.code})`, random.some(["nonEmpty()", "maxLength(2)"], 0, 2)), it),
          ),
      ],
      [ifDeep, () => lenient(this.tuple(random.times(1, 2, element)))],
      [5 * ifDeep, () => this.object(depth)],
      [2 * ifDeep, () => this.record(element())],
      [ifDeep, () => this.variant(depth)],
      [ifDeep, () => using(sides(), (it) => this.allOf(`v.intersect(${list(it)})`, it))],
      [ifDeep, () => this.tree(element())],
    ])
  }

  private text(): Sample {
    const { random } = this
    const checks = [
      random.pick([`minLength(${random.below(3)})`, `nonEmpty("Say more")`]),
      `maxLength(${3 + random.below(3)})`,
      random.pick([
        "regex(/^[a-z]+$/)",
        "regex(/^ab?$/i)",
        `startsWith("a")`,
        `endsWith("a")`,
        `includes(".")`,
        `excludes("b")`,
      ]),
    ]
    return random.weighted<Sample>([
      [10, () => this.leaf(piped("v.string()", random.some(checks, 0, 3)), WORDS)],
      [
        5,
        () =>
          using(random.pick(FORMATS), ([actions, texts]) =>
            this.leaf(piped("v.string()", [random.pick(actions)]), texts),
          ),
      ],
      [3, () => ({ ...this.leaf(`v.picklist(["é", "a", "ab"])`, WORDS.slice(0, 4)), valid: `"é"` })],
      [1, () => this.leaf(`v.keyof(v.object({ a: v.null(), ab: v.null() }))`, WORDS.slice(0, 4))],
      [1, () => this.leaf(piped("v.string()", [`values(["a", "ab"])`]), WORDS.slice(0, 4))],
      [1, () => this.leaf(piped("v.string()", [`picklist(["a", "ab"])`]), WORDS.slice(0, 4))],
      [1, () => ({ ...this.leaf(piped("v.string()", ["trim()", "minLength(2)"]), WORDS), takesMore: true })],
    ])
  }

  private number(): Sample {
    const { random } = this
    const least = random.pick([`minValue(${random.below(3) - 1})`, "gtValue(0.5)"])
    const checks = [
      least,
      random.pick(["maxValue(10)", "ltValue(5)"]),
      random.pick(["integer()", "multipleOf(0.5)", "finite()"]),
    ]
    return random.weighted<Sample>([
      [10, () => this.leaf(piped("v.number()", random.some(checks, 0, 3)), NUMBERS)],
      [1, () => ({ ...this.leaf("v.literal(2)", [2, 3]), valid: "2" })],
      [1, () => this.leaf("v.picklist([2, 1])", [1, 2, 3, "1"])],
      [1, () => this.leaf("v.enum({ One: 1, Two: 2 })", [1, 2, 3, "One"])],
    ])
  }

  private tuple(elements: Sample[]): Sample {
    const name = this.random.pick(["tuple", "strictTuple", "looseTuple", "tupleWithRest"])
    const code = `v.${name}(${list(elements)}${name === "tupleWithRest" ? ", v.number()" : ""})`
    return made(code, elements, () => [...elements.map((it) => it.value()), ...this.random.some([1, "a"], 0, 1)])
  }

  private record(values: Sample): Sample {
    const key = this.random.pick(["v.string()", `v.picklist(["a", "b"])`, piped("v.string()", ["regex(/^a/)"])])
    const code = piped(`v.record(${key}, ${values.code})`, this.random.chance(20) ? ["readonly()"] : [])
    return this.withEntries(code, ["a", "b", "a", "b", "c"], values)
  }

  private variant(depth: number): Sample {
    const members = ["x", "y"].map((tag) => {
      const kind = this.random.pick([`v.literal("${tag}")`, `v.optional(v.literal("${tag}"), "${tag}")`])
      const fields = this.fields(this.random.some(KEYS, 0, 2), depth)
      fields.unshift(["kind", this.leaf(kind, [tag, tag, undefined])])
      return this.withFields(`v.object(${shape(fields)})`, fields)
    })
    return this.oneOf(`v.variant("kind", ${list(members)})`, members)
  }

  private tree(label: Sample): Sample {
    const fields = (name: string) => `{ label: ${label.code}, children: v.optional(v.array(v.lazy(() => ${name}))) }`
    return this.withChildren(
      this.declare((name) => `const ${name} = v.object(${fields(name)})`),
      label,
    )
  }
}

function piped(code: string, actions: string[]): string {
  return actions.length === 0 ? code : `v.pipe(${code}, ${actions.map((action) => `v.${action}`).join(", ")})`
}
