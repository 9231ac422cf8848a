// Random zod schemas.

import { type Fields, Generator, KEYS, list, made, type Sample, STRAYS, shape, using } from "../sample.js"
import { type Dialect, withChecks, withMethod } from "./dialects.js"
import { type Kind, leaf } from "./leaves.js"

type Sort = Kind | "array" | "object"

const SORTS: Sort[] = ["string", "string", "string", "number", "number", "boolean", "array", "object", "object"]

export class Zod extends Generator {
  private takesAnything = false

  constructor(
    seed: number,
    private readonly dialect: Dialect,
  ) {
    super(seed)
  }

  protected object(depth: number, least = 0): Sample {
    const { random, dialect } = this
    const fields = this.fields(random.some(KEYS, least, 3), depth)
    const plain = this.objectOf(fields)
    const derived = (name: string, ...args: string[]) => ({
      ...plain,
      code: withMethod(dialect, plain.code, name, ...args),
    })
    const chosen = fields.slice(0, 1)
    const mask = `{ ${chosen.map(([key]) => `"${key}": true`)} }`
    const more = () => this.fields(random.some(KEYS, 1, 2), depth)
    const overlaid = (code: string, added: Fields) => ({ ...this.objectOf([...new Map([...fields, ...added])]), code })
    return random.weighted<Sample>([
      [12, () => plain],
      [1, () => ({ ...plain, code: `z.strictObject(${shape(fields)})` })],
      [2, () => derived("partial", ...random.some([mask], 0, 1))],
      [1, () => derived("required", ...random.some([mask], 0, 1))],
      [1, () => ({ ...this.objectOf(chosen), code: derived("pick", mask).code })],
      [1, () => ({ ...this.objectOf(fields.slice(1)), code: derived("omit", mask).code })],
      [2, () => using(more(), (added) => overlaid(derived("extend", shape(added)).code, added))],
      [1, () => using(more(), (added) => overlaid(`z.object({ ...${plain.code}.shape, ...${shape(added)} })`, added))],
      [1, () => using(this.of("number", 0), (rest) => this.withOtherKey(derived("catchall", rest.code), rest))],
      [1, () => this.withOtherKey(this.loose(plain, fields), this.of("string", 0))],
    ])
  }

  private loose(plain: Sample, fields: Fields): Sample {
    return {
      ...plain,
      code: this.dialect === "three" ? `${plain.code}.passthrough()` : `z.looseObject(${shape(fields)})`,
    }
  }

  private objectOf(fields: Fields): Sample {
    return this.withFields(`z.object(${shape(fields)})`, fields)
  }

  protected field(depth: number): Sample {
    const { random, dialect } = this
    let field = this.any(depth)
    for (const wrapper of random.some(["optional", "nullable", "nullish", "default", "describe", "catch"], 0, 2)) {
      const inner = field
      const method = (...args: string[]) => withMethod(dialect, inner.code, wrapper, ...args)
      // zod 3 parses a default, so one that is not in the schema would fail a call that leaves the field out.
      // A default that is too short gets a warning, and a named part may have such a bound.
      const needsValid =
        dialect === "three" || inner.takesMore || /\b(min|minLength|length|nonempty)\(|\bpart\d/.test(inner.code)
      const fallback = inner.valid ?? (needsValid ? undefined : `"a"`)
      if (wrapper === "describe") field = { ...inner, code: this.described(inner.code) }
      else if (wrapper === "nullable" || wrapper === "nullish") field = this.or(method(), inner, null)
      else if (wrapper === "optional") field = this.or(method(), inner, undefined)
      else if (fallback && (wrapper === "default" || random.chance(20))) {
        const takesMore = inner.takesMore || wrapper === "catch"
        field = { ...this.or(method(fallback), inner, undefined), takesMore }
      }
    }
    return field
  }

  private described(code: string): string {
    const text = JSON.stringify(`Text "${this.random.below(100)}".`)
    const isMeta = this.dialect !== "three" && this.random.chance(40)
    return withChecks(this.dialect, code, [isMeta ? `meta({ description: ${text} })` : `describe(${text})`])
  }

  private any(depth: number): Sample {
    const { random, dialect } = this
    const some = () => this.of(random.pick(SORTS), depth)
    const recoded = (change: (code: string) => string) => using(some(), (it) => ({ ...it, code: change(it.code) }))
    const transformed = (code: string) =>
      dialect === "mini" ? `z.pipe(${code}, z.transform((it) => [it]))` : `${code}.transform((it) => [it])`
    return random.weighted<Sample>([
      [20, some],
      [3, () => this.union(random.some([...new Set(SORTS)], 2, 3).map((sort) => this.of(sort, depth - 1)))],
      [2, () => recoded((code) => this.declare((name) => `const ${name} = ${code}`))],
      [1, () => recoded((code) => `${this.declare((name) => `const ${name} = (inner) => inner`)}(${code})`)],
      [1, () => recoded((code) => `z.lazy(() => ${code})`)],
      [1, () => recoded(transformed)],
      [1, () => recoded((code) => withChecks(dialect, code, ["refine(() => true)"]))],
      [1, () => recoded((code) => withMethod(dialect, code, "readonly"))],
      [1, () => this.anything()],
    ])
  }

  private anything(): Sample {
    this.takesAnything = true
    return { code: this.random.pick(["z.unknown()", "z.any()"]), value: () => this.random.pick(STRAYS) }
  }

  private of(sort: Sort, depth: number): Sample {
    const { random } = this
    if (sort !== "array" && sort !== "object") return leaf(random, this.dialect, sort)
    if (sort === "array") return random.chance(75) ? this.array(depth) : this.tuple(depth)
    if (depth <= 0) return this.record(depth)
    return random.weighted<Sample>([
      [8, () => this.object(depth)],
      [2, () => this.record(depth)],
      [2, () => this.tagged(depth)],
      [1, () => this.intersection(depth)],
      [1, () => this.tree(depth)],
    ])
  }

  private element(depth: number): Sample {
    return depth > 0 ? this.any(depth - 1) : leaf(this.random, this.dialect, this.random.pick(["string", "number"]))
  }

  private array(depth: number): Sample {
    const { random, dialect } = this
    const element = this.element(depth)
    const bounds =
      dialect === "mini" ? ["minLength(1)", "maxLength(2)"] : [random.pick(["min(1)", "nonempty()"]), "max(2)"]
    // In zod 3, a later bound of an array replaces the earlier one.
    const checks = random.some(dialect === "mini" ? bounds : [...bounds, "max(3)"], 0, 2)
    const code = withChecks(dialect, withMethod(dialect, element.code, "array"), checks)
    const array = this.withElements(code, element)
    return checks.length === 0 ? { ...array, valid: "[]" } : array
  }

  private tuple(depth: number): Sample {
    const { random } = this
    const elements = random.times(1, 2, () => this.element(depth))
    const rest = random.times(0, 1, () => this.element(depth))
    const listed = list(elements)
    const tail = rest.map(({ code }) => (this.dialect === "three" ? `).rest(${code}` : `, ${code}`))
    const value = () =>
      [...elements, ...rest, ...elements].slice(0, random.below(2) + elements.length).map((it) => it.value())
    return made(`z.tuple(${listed}${tail})`, [...elements, ...rest], value)
  }

  private record(depth: number): Sample {
    const { random, dialect } = this
    const values = this.element(depth)
    const key = random.pick([
      "z.string()",
      "z.string()",
      `z.enum(["a", "b"])`,
      withChecks(dialect, "z.string()", ["regex(/^a/)"]),
    ])
    const isNumeric = dialect !== "three" && random.chance(20)
    const name = dialect === "three" ? "record" : random.pick(["record", "record", "partialRecord", "looseRecord"])
    const record = isNumeric
      ? this.withEntries(
          `z.record(${withChecks(dialect, "z.int()", ["gte(2)"])}, ${values.code})`,
          ["1", "2", "30", "2.5"],
          values,
        )
      : this.withEntries(`z.${name}(${key}, ${values.code})`, ["a", "b", "a", "b", "c"], values)
    // zod 4 then lets a listed key be missing, though its own JSON Schema requires it.
    return { ...record, takesMore: record.takesMore || this.takesAnything }
  }

  private union(members: Sample[], tag?: string): Sample {
    return this.oneOf(tag ? `z.discriminatedUnion("${tag}", ${list(members)})` : `z.union(${list(members)})`, members)
  }

  private tagged(depth: number): Sample {
    const member = (tag: string) => {
      const literal = `z.literal("${tag}")`
      const code = this.random.chance(30) ? withMethod(this.dialect, literal, "default", `"${tag}"`) : literal
      const kind = this.leaf(code, [tag, tag, tag, undefined])
      return this.objectOf([["kind", kind], ...this.fields(this.random.some(KEYS, 0, 2), depth)])
    }
    return this.union(["x", "y"].map(member), this.random.chance(70) ? "kind" : undefined)
  }

  private intersection(depth: number): Sample {
    const sides = [["a", "b"], ["c"]].map((keys) => this.objectOf(this.fields(keys, depth)))
    return this.allOf(`z.intersection(${sides.map(({ code }) => code)})`, sides)
  }

  private tree(depth: number): Sample {
    const { random, dialect } = this
    const label = this.element(depth - 1)
    const children = (name: string) => withMethod(dialect, `z.array(${name})`, "optional")
    const code = this.declare((name) =>
      dialect === "three" || random.chance(50)
        ? `const ${name} = z.lazy(() => z.object({ label: ${label.code}, children: ${children(name)} }))`
        : `const ${name} = z.object({ label: ${label.code}, get children() { return ${children(name)} } })`,
    )
    return this.withChildren(code, label)
  }
}
