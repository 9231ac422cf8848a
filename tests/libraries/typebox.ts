// Random TypeBox schemas, for either of its packages.

import { Generator, KEYS, list, made, NUMBERS, type Sample, STRAYS, shape, using, WORDS } from "./sample.js"

export class TypeBox extends Generator {
  constructor(
    seed: number,
    /** Whether it is `@sinclair/typebox`. */
    private readonly isOld: boolean,
  ) {
    super(seed)
  }

  protected object(depth: number, least = 0): Sample {
    const { random, isOld } = this
    const fields = this.fields(random.some(KEYS, least, 3), depth)
    const plain = this.withFields(this.call("Object", [shape(fields)], ["additionalProperties: false"]), fields)
    const first = `[${fields.slice(0, 1).map(([key]) => `"${key}"`)}]`
    const open = (rest: Sample) => ({
      ...plain,
      code: `Type.Object(${shape(fields)}, { additionalProperties: ${rest.code} })`,
    })
    const joined = (code: (added: string) => string) =>
      using(this.fields(["e", "f"], depth), (added) => this.withFields(code(shape(added)), [...fields, ...added]))
    const merged = (added: string) =>
      isOld ? `Type.Composite([${plain.code}, Type.Object(${added})])` : `Type.Interface([${plain.code}], ${added})`
    return random.weighted<Sample>([
      [12, () => plain],
      [1, () => using(this.number(), (rest) => this.withOtherKey(open(rest), rest))],
      [2, () => ({ ...plain, code: this.call("Partial", [plain.code]) })],
      [1, () => ({ ...plain, code: this.call("Required", [plain.code]) })],
      [1, () => this.withFields(this.call("Pick", [plain.code, first]), fields.slice(0, 1))],
      [1, () => this.withFields(this.call("Omit", [plain.code, first]), fields.slice(1))],
      [1, () => joined((added) => `Type.Object({ ...${plain.code}.properties, ...${added} })`)],
      [1, () => joined(merged)],
    ])
  }

  protected field(depth: number): Sample {
    return this.random.some(["Optional", "Readonly", "Null"], 0, 2).reduce((inner, name): Sample => {
      if (name === "Null") return this.or(this.call("Union", [`[${inner.code}, Type.Null()]`]), inner, null)
      return this.or(`Type.${name}(${inner.code})`, inner, undefined)
    }, this.any(depth))
  }

  private any(depth: number): Sample {
    const { random } = this
    const ifDeep = depth > 0 ? 1 : 0
    const element = () => this.any(depth - 1)
    const sides = () =>
      [["a", "b"], ["c"]].map((keys) =>
        using(this.fields(keys, depth), (it) => this.withFields(`Type.Object(${shape(it)})`, it)),
      )
    const tuple = (elements: Sample[]) =>
      made(`Type.Tuple(${list(elements)})`, elements, () => [
        ...elements.map((it) => it.value()),
        ...random.some([1], 0, 1),
      ])
    return random.weighted<Sample>([
      [8, () => this.text()],
      [6, () => this.number()],
      [2, () => this.leaf(this.call("Boolean", [], ["default: true"]), [true, false])],
      [1, () => this.leaf(random.pick(["Type.Unknown()", "Type.Any()"]), STRAYS)],
      [
        2,
        () =>
          using([this.number(), this.text()], (members) => this.oneOf(this.call("Union", [list(members)]), members)),
      ],
      [
        2 * ifDeep,
        () => using(element(), (it) => ({ ...it, code: this.declare((name) => `const ${name} = ${it.code}`) })),
      ],
      [
        3 * ifDeep,
        () =>
          using(element(), (it) =>
            this.withElements(this.call("Array", [it.code], ["minItems: 1", "maxItems: 2", "uniqueItems: true"]), it),
          ),
      ],
      [ifDeep, () => tuple(random.times(1, 2, element))],
      [5 * ifDeep, () => this.object(depth)],
      [2 * ifDeep, () => this.record(element())],
      [ifDeep, () => using(sides(), (it) => this.allOf(`Type.Intersect(${list(it)})`, it))],
      [ifDeep, () => this.tree(this.text())],
    ])
  }

  /** With some of `options`, and perhaps a description. */
  private call(name: string, args: string[], options: string[] = []): string {
    const chosen = this.random.some([...options, `description: "Text ${this.random.below(100)}."`], 0, 2)
    return `Type.${name}(${[...args, ...(chosen.length > 0 ? [`{ ${chosen.join(", ")} }`] : [])].join(", ")})`
  }

  private text(): Sample {
    const { random } = this
    const bounds = [
      `minLength: ${random.below(3)}`,
      "maxLength: 4",
      random.pick([`pattern: "^[a-z]+$"`, `pattern: "b"`]),
    ]
    const few = WORDS.slice(0, 4)
    return random.weighted<Sample>([
      [10, () => this.leaf(this.call("String", [], bounds), WORDS)],
      [3, () => this.leaf(this.call("Union", [`[Type.Literal("ab"), Type.Literal("a")]`], [`default: "a"`]), few)],
      [1, () => this.leaf(this.call("Enum", [this.isOld ? `{ A: "a", B: "ab" }` : `["a", "ab"]`]), few)],
      [1, () => this.leaf("Type.KeyOf(Type.Object({ a: Type.Null(), ab: Type.Null() }))", few)],
      [1, () => this.leaf(`Type.Index(Type.Object({ a: Type.String({ minLength: 2 }) }), ["a"])`, few)],
      [
        1,
        () =>
          this.leaf(
            `Type.TemplateLiteral([Type.Literal("a"), Type.Union([Type.Literal("b"), Type.Literal("bc")])])`,
            few,
          ),
      ],
      [1, () => this.leaf(`Type.Unsafe({ type: "string", enum: ["a", "ab"] })`, few)],
    ])
  }

  private number(): Sample {
    const { random } = this
    const least = random.pick([`minimum: ${random.below(3) - 1}`, "exclusiveMinimum: 0.5"])
    const bounds = [least, random.pick(["maximum: 10", "exclusiveMaximum: 5"]), "multipleOf: 2"]
    return random.weighted<Sample>([
      [10, () => this.leaf(this.call(random.pick(["Number", "Integer"]), [], bounds), NUMBERS)],
      [1, () => this.leaf(this.call("Literal", ["2"]), [2, 3])],
    ])
  }

  private record(values: Sample): Sample {
    const [key, keys] = this.random.pick<[string, string[]]>([
      ["Type.String()", ["a", "b"]],
      [`Type.String({ pattern: "^a" })`, ["a", "ab", "c"]],
      [`Type.Union([Type.Literal("a"), Type.Literal("b")])`, ["a", "b", "a", "b", "c"]],
      ["Type.Integer()", ["0", "12", "-1", "1.5", "a"]],
    ])
    const code = this.call("Record", [key, values.code], ["additionalProperties: false", "minProperties: 1"])
    // TypeBox passes over a key that is not the number it asks for.
    return { ...this.withEntries(code, keys, values), takesMore: values.takesMore || key.includes("Integer") }
  }

  private tree(label: Sample): Sample {
    const node = (self: string) => `Type.Object({ label: ${label.code}, children: Type.Optional(Type.Array(${self})) })`
    const make = (name: string) =>
      this.isOld
        ? `Type.Recursive((self) => ${node("self")})`
        : `Type.Cyclic({ ${name}: ${node(`Type.Ref("${name}")`)} }, "${name}")`
    return this.withChildren(
      this.declare((name) => `const ${name} = ${make(name)}`),
      label,
    )
  }
}
