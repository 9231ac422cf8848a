// Asks TypeScript whether sample values are assignable to each tool's input. Unlike a comparison of the engines, this
// finds the faults that they share.
//
// It passes over what differs by design: bounds, unknown fields, brands, the members of string enums, and fields that
// can only be `undefined`. The numbers of a damaged value have literal types, because TypeScript assigns a plain
// `number` to any numeric enum.

import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Ajv2020 } from "ajv/dist/2020.js"
import type { Diagnostic } from "typescript/sync"
import { writeFiles } from "../support/files.js"
import { Random } from "../support/random.js"
import { type Options, programOf, typeErrors } from "./app.js"
import { Sampler, type Schema } from "./samples.js"
import { KEYS } from "./types.js"

export interface ValueVerdicts {
  /** Values that both the schema and TypeScript took, and that both refused. */
  taken: number
  refused: number
  /** By the index of the program. */
  differences: Map<number, string>
}

interface Sample {
  json: string
  code: string
  fits: boolean
}

const TRIES = 6

/** `marked` gives a primitive every brand that the generator can write, since no JSON value has one of its own. */
const HEADER = `import tool from "./tools/subject.js"
type Input = Parameters<typeof tool extends { run: infer Run extends (input: any) => unknown } ? Run : Extract<typeof tool, Function>>[0]
type Marks = Record<"__brand" | "kind" | "e" | "f" | "g" | ${KEYS.map((key) => JSON.stringify(key.replaceAll('"', ""))).join(" | ")}, never>
declare function marked<const T extends string | number | boolean>(value: T): T & Marks
declare let input: Input
`

/** `typegen` must have run in `app`. Programs without a schema are passed over. */
export function judgeValues(app: string, programs: string[], options: Options): ValueVerdicts {
  const samples = new Map<number, Sample[]>()
  for (const [index, program] of programs.entries()) {
    const manifest = join(app, `.b4/routes/p${index}/tools.json`)
    if (!existsSync(manifest)) continue
    const own = samplesOf(JSON.parse(readFileSync(manifest, "utf8")).subject.parameters, program, options)
    samples.set(index, own)
    writeFiles(app, { [`src/app/p${index}/values.ts`]: HEADER + own.map(({ code }) => `input = ${code}\n`).join("") })
  }

  const errors = typeErrors(app, "/values.ts").map((error) => ({ ...error, program: programOf(error.fileName ?? "") }))
  const verdicts: ValueVerdicts = { taken: 0, refused: 0, differences: new Map() }
  for (const [index, own] of samples) {
    const ownErrors = errors.filter(({ program }) => program === index)
    let end = HEADER.length
    for (const { json, code, fits } of own) {
      const start = end
      end += `input = ${code}\n`.length
      const error = ownErrors.find(({ pos }) => start <= pos && pos < end)
      if (fits === !error) verdicts[fits ? "taken" : "refused"]++
      else if (!error) verdicts.differences.set(index, `The schema refuses ${json}, which TypeScript takes.`)
      else if (!isByDesign(wording(error), programs[index] as string)) {
        verdicts.differences.set(index, `The schema takes ${json}, but: ${wording(error)}`)
      }
    }
  }
  return verdicts
}

function wording({ text, messageChain = [] }: Diagnostic): string {
  return [text, ...messageChain.map(wording)].join(" ")
}

/** Whether TypeScript's `objection` to a value is to something that a schema takes on purpose. */
function isByDesign(objection: string, program: string): boolean {
  const mayLackUndefined =
    /missing|^Type '\{\}'|\. Type '\{\}'/.test(objection) && /undefined|void|\?: never/.test(program)
  const asksForUndefined = mayLackUndefined || /(: |to type ')(undefined|void)[;']/.test(objection)
  const asksForBrandedText = program.includes("__brand") && /\$\{|only specify known properties/.test(objection)
  const isNarrowing = /\b(name|role)\b/.test(objection)
  const asksForOtherBrand =
    !isNarrowing && /\]\)? & | & \(?(readonly )?[^ ]*\[|missing in type '\w+ & Marks'/.test(objection)
  return asksForUndefined || asksForBrandedText || asksForOtherBrand
}

function samplesOf(schema: Schema, program: string, options: Options): Sample[] {
  // A mapped type has made fields of the methods of a branded primitive, and every object inherits some of those.
  if (JSON.stringify(schema).includes(`"valueOf"`)) return []
  const sampler = new Sampler(new Random(0), schema)
  const members = Array.from({ length: TRIES }, () => sampler.member()).filter((value) => value !== undefined)
  const mayFit = new Ajv2020({ strict: false, meta: false, validateSchema: false, ownProperties: true }).compile(
    widened(schema),
  )
  const damaged = [...members, ...members].map((value) => JSON.stringify(sampler.damaged(value)))
  const outsiders = damaged
    .filter((json) => !mayFit(JSON.parse(json)))
    .map((json) => ({ json, code: withExactNumbers(json), fits: false }))
  // A schema takes the values of an enum of strings, and TypeScript only its members.
  if (/enum \w+ \{ A = "/.test(program)) return outsiders
  // TypeScript wants a field of the type `T | undefined` to be there, and under this option an optional one not to be.
  const absent = options.exactOptionalPropertyTypes ? "undefined as never" : "undefined"
  return [...members.map((it) => ({ json: JSON.stringify(it), code: spelled(it, absent), fits: true })), ...outsiders]
}

/** Beside a member that takes any `number`, `7.5` is typed as a `number`, which TypeScript assigns to every numeric enum. */
function withExactNumbers(json: string): string {
  return json.replace(/"(?:\\.|[^"\\])*"|-?\d[\d.e+-]*/g, (token) =>
    token.startsWith('"') ? token : `${token} as const`,
  )
}

function spelled(value: unknown, absent: string): string {
  if (value === undefined) return absent
  if (value === null) return "null"
  if (Array.isArray(value)) return `[${value.map((part) => spelled(part, absent)).join(", ")}]`
  if (typeof value !== "object") return `marked(${JSON.stringify(value)})`
  const fields = Object.entries(value).map(([key, part]) => `${JSON.stringify(key)}: ${spelled(part, absent)}`)
  return `{ ${fields.join(", ")} }`
}

const TAG_KEYWORDS = ["minimum", "maximum", "maxLength", "format", "uniqueItems"]

/** `schema` without what it refuses by design and TypeScript does not: broken bounds, unknown fields, and non-objects. */
function widened(schema: Schema): Schema {
  // At the root, a union also lists the fields of all its members.
  const root = schema.anyOf ? { ...schema, properties: {} } : schema
  return JSON.parse(JSON.stringify(root), (key, value) => {
    if (TAG_KEYWORDS.includes(key) || (key === "additionalProperties" && value === false)) return undefined
    // A string or an array can have all the fields that such an object asks for.
    const asksLittle = value?.type === "object" && (value.required ?? []).every((name: string) => name === "0")
    return asksLittle ? { ...value, type: ["object", "array", "string", "number", "boolean"] } : value
  })
}
