// Random schemas that hold no others, each with values on both sides of its bounds.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are TypeScript source

import type { Random } from "../../support/random.js"
import { ADDRESSES, EMAILS, NUMBERS, type Sample, ULIDS, UUIDS, using, WORDS } from "../sample.js"
import { type Dialect, withChecks, withMethod } from "./dialects.js"

const INSTANTS = [
  ...["2024-02-29T12:30:00Z", "2023-02-29T12:30:00Z", "2024-01-01T12:30:00.123Z", "2024-01-01T12:30:00+02:00"],
  ...["2024-01-01T12:30:00", "2024-01-01", "2024-01-01T24:00:00Z", "2024-01-01t12:30:00z"],
  ...["2024-01-01T12:30", "2024-01-01T12:30Z", "2024-01-01T12:30:00+0200"],
]

/** A format as zod 3 and zod 4 call it, and texts to try. */
const FORMATS: [three: string | undefined, four: string | undefined, texts: string[]][] = [
  ["email()", "email()", EMAILS],
  ["url()", "url()", ["https://example.com/a?b=c", "mailto:a@example.com", "example.com", "/a"]],
  ["uuid()", "uuid()", UUIDS],
  [undefined, "uuidv4()", UUIDS],
  [undefined, "guid()", UUIDS],
  ["datetime()", "iso.datetime()", INSTANTS],
  ["datetime({ offset: true })", "iso.datetime({ offset: true })", INSTANTS],
  ["datetime({ precision: 3 })", "iso.datetime({ precision: 3 })", INSTANTS],
  ["datetime({ local: true })", "iso.datetime({ local: true })", INSTANTS],
  ["date()", "iso.date()", ["2024-02-29", "2023-02-29", "2000-02-29", "1900-02-29", "2024-04-31", "2024-1-1"]],
  ["time()", "iso.time()", ["12:30", "12:30:59", "12:30:59.5", "24:00", "12:30:00Z"]],
  ["duration()", "iso.duration()", ["P1D", "PT1H30M", "P1W", "P", "PT", "1D"]],
  [`ip({ version: "v4" })`, "ipv4()", ADDRESSES],
  [`ip({ version: "v6" })`, "ipv6()", ADDRESSES],
  ["ip()", undefined, ADDRESSES],
  [`cidr({ version: "v4" })`, "cidrv4()", ADDRESSES],
  ["base64()", "base64()", ["", "YQ==", "YWI=", "YWJj", "YQ", "YQ=", "a b"]],
  ["ulid()", "ulid()", ULIDS],
  ["cuid2()", "cuid2()", ["tz4a98xxat96iws9zmbrgj3a", "Tz4", "4a", ""]],
  ["cuid()", "cuid()", ["cabcdef", "cab_defghijk", "cjld2cjxh0000qzrmn831i7rn", "a"]],
  ["base64url()", "base64url()", ["YQ==", "YQ", "Y", "a-b_"]],
  ["nanoid()", "nanoid()", ["V1StGXR8_Z5jdHi6B-myT", "V1StGXR8"]],
  ["emoji()", "emoji()", ["😀", "😀👍🏽", "1", "a", ""]],
  [undefined, "e164()", ["+14155552671", "14155552671", "+04155552671"]],
  [undefined, "hostname()", ["example.com", "a-b.c", "-a.com", "a_b"]],
  [undefined, `hash("md5")`, ["d41d8cd98f00b204e9800998ecf8427e", "d41d8cd9"]],
]

export type Kind = "string" | "number" | "boolean"

export function leaf(random: Random, dialect: Dialect, kind: Kind): Sample {
  const of = (code: string, values: unknown[]): Sample => ({ code, value: () => random.pick(values) })
  const lenient = (code: string, values: unknown[]): Sample => ({ ...of(code, values), takesMore: true })
  const isMini = dialect === "mini"
  const ifFour = dialect === "three" ? 0 : 1

  const text = (): Sample => {
    const [least, most] = [random.below(3), 3 + random.below(3)]
    const checks = random.some(
      [
        random.pick([`${isMini ? "minLength" : "min"}(${least})`, `${isMini ? "minLength" : "min"}(1, "Say more")`]),
        `${isMini ? "maxLength" : "max"}(${most})`,
        random.pick([
          "regex(/^[a-z]+$/)",
          "regex(/\\d/)",
          "regex(/^ab?$/i)",
          "regex(/^a.b$/s)",
          "regex(/^[a\\u00e0-\\u00ff]$/i)",
          `regex(new RegExp("b$"))`,
        ]),
        random.pick([`startsWith("a")`, `endsWith("a")`, `includes("b")`, `includes(".")`]),
      ],
      0,
      2,
    )
    return of(withChecks(dialect, "z.string()", random.chance(8) ? ["length(2)"] : checks), WORDS)
  }
  const format = (): Sample => {
    const [three, four, texts] = random.pick(FORMATS.filter((it) => it[dialect === "three" ? 0 : 1]))
    return of(dialect === "three" ? `z.string().${three}` : `z.${four}`, texts)
  }
  const choice = (): Sample => ({ ...of(`z.enum(["ab", "a", "é"])`, WORDS.slice(0, 4)), valid: `"é"` })
  const number = (): Sample => {
    const least = random.pick([`gte(${random.below(3) - 1})`, "gt(0.5)", "positive()", "nonnegative()"])
    const most = random.pick(["lte(10)", "lt(5)", isMini ? "maximum(4)" : "max(4)", "lte(2 * 50)"])
    const integer = dialect === "three" ? ["z.number().int()"] : ["z.int()", "z.int32()", "z.uint32()"]
    const checks = random.some([least, most, random.pick(["multipleOf(2)", "multipleOf(0.5)"])], 0, 3)
    return of(withChecks(dialect, random.chance(40) ? random.pick(integer) : "z.number()", checks), NUMBERS)
  }

  if (kind === "boolean") {
    return random.weighted([
      [4, () => ({ ...of("z.boolean()", [true, false]), valid: "() => true" })],
      [1, () => of("z.literal(true)", [true, false])],
    ])
  }
  if (kind === "number") {
    return random.weighted([
      [10, number],
      [1, () => of("z.literal(2)", [2, 3])],
      [1, () => of(`z.${dialect === "three" ? "nativeEnum" : "enum"}({ One: 1, Two: 2 })`, [1, 2, 3, "One"])],
      [ifFour, () => of("z.literal([1, 2])", [1, 2, 3])],
      [1, () => lenient(withChecks(dialect, "z.coerce.number()", ["lte(5)"]), [...NUMBERS, "1"])],
    ])
  }
  return random.weighted([
    [10, text],
    [5, format],
    [3, choice],
    [isMini ? 0 : 1, () => of(`z.enum(["a", "ab", "abc"]).${random.pick(["extract", "exclude"])}(["a"])`, ["a", "ab"])],
    [1, () => of(`z.literal("a")`, ["a", "b"])],
    [ifFour, () => of(`z.templateLiteral(["a.", z.int(), z.enum(["x", "y"])])`, ["a.1x", "a.-2y", "ab1x", "a.1.5x"])],
    [1, () => lenient(withChecks(dialect, "z.string()", ["trim()", isMini ? "minLength(2)" : "min(2)"]), WORDS)],
    [
      2,
      () =>
        using(random.pick([text, format, choice])(), (next) => ({
          ...next,
          code: withMethod(dialect, "z.string()", "pipe", next.code),
        })),
    ],
    [1, () => lenient("z.coerce.date()", INSTANTS)],
  ])
}
