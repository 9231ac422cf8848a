// What a provider would refuse in a converted schema, and what a conversion could not keep.

import type { JsonSchema } from "../facts.js"
import {
  admitsNull,
  branchesOf,
  entriesAt,
  isNever,
  isUntyped,
  listAt,
  literalsOf,
  targetOf,
  typesOf,
  without,
} from "../schemas/keywords.js"
import { leanSchema } from "../schemas/lean.js"
import { summarisesBranches } from "../schemas/unions.js"
import { isRecord } from "../values.js"
import { needsWrapper, openApiFormOf, WRAPPER } from "./convert.js"
import { refusedFeature } from "./patterns.js"
import { childrenOf, type PathStep, type Place, placesOf } from "./places.js"
import { withKeysListed } from "./records.js"
import type { Rules, StrictRules } from "./rules.js"

export interface Finding {
  readonly rule: "name" | "root" | "keyword" | "recursion" | "size" | "tool-count" | "absence" | "defer"
  /** An error would fail the whole request. */
  readonly severity: "error" | "warning"
  /** Absent where the fault is in the list as a whole. */
  readonly tool?: string
  /** From the tool's input to the field concerned. */
  readonly path: readonly PathStep[]
  readonly message: string
  readonly help: string
}

export function toolFindings(rules: Rules, tool: string, original: JsonSchema, converted: JsonSchema): Finding[] {
  const isWrapped = needsWrapper(rules, original)
  const places = placesOf(converted)
  const inConverted = [
    ...places.flatMap((place) => fieldNameFindings(rules, place)),
    ...places.flatMap((place) => (rules.strict ? strictFindings(rules, rules.strict, converted, place) : [])),
    ...recursionFindings(rules, converted, places),
    ...sizeFindings(rules, places),
    ...(rules.isOpenApi ? encodingFindings(rules, original) : []),
  ]
  const findings = [
    ...toolNameFindings(rules, tool),
    ...rootFindings(rules, original, converted),
    ...inConverted.map((finding) => (isWrapped ? { ...finding, path: finding.path.slice(1) } : finding)),
    ...absenceFindings(rules, original),
    ...patternFindings(rules, original),
  ]
  // The branches of a union often share a field.
  const distinct = new Map(findings.map((finding) => [JSON.stringify(finding), { ...finding, tool }]))
  return [...distinct.values()]
}

export function listFindings(rules: Rules, converted: readonly JsonSchema[]): Finding[] {
  const help = "withhold some with `tools: { deny: [...] }`, or move them to a subagent"
  const findings: Finding[] = []
  if (converted.length > (rules.maxTools ?? Number.POSITIVE_INFINITY)) {
    const message = `${rules.title} takes at most ${rules.maxTools} tools in a request, and there are ${converted.length}`
    findings.push(error("tool-count", [], message, help))
  }
  const limits = rules.strict?.perRequest
  if (!limits) return findings
  const fields = converted.flatMap(placesOf).filter((place) => isRecord(place.step))
  const isUnion = ({ schema }: Place): boolean =>
    isRecord(schema) && (branchesOf(schema).length > 1 || typesOf(schema).length > 1)
  const counts = [
    ["optional fields", fields.filter((place) => place.optional).length, limits.optionalFields],
    ["fields of union type", fields.filter(isUnion).length, limits.unionFields],
  ] as const
  for (const [what, count, limit] of counts.filter(([, count, limit]) => count > limit)) {
    const message = `${rules.title} takes at most ${limit} ${what} in a request, and these tools have ${count}`
    findings.push(error("size", [], message, "simplify the inputs, offer fewer tools, or use the non-strict format"))
  }
  return findings
}

export function deferralFindings({ title, toolSearch }: Rules, tools: readonly { deferred?: boolean }[]): Finding[] {
  if (toolSearch || !tools.some(({ deferred }) => deferred)) return []
  const message = `this format of ${title} has no search for tools, so those in \`tools.defer\` are sent whole`
  return [warning("defer", [], message, "the formats `anthropic` and `openai-responses` have one")]
}

function error(rule: Finding["rule"], path: readonly PathStep[], message: string, help: string): Finding {
  return { rule, severity: "error", path, message, help }
}

function warning(rule: Finding["rule"], path: readonly PathStep[], message: string, help: string): Finding {
  return { rule, severity: "warning", path, message, help }
}

function toolNameFindings({ title, toolName }: Rules, tool: string): Finding[] {
  if (toolName.pattern.test(tool)) return []
  return [error("name", [], `${title} refuses the tool name \`${tool}\``, `rename the file: use ${toolName.inWords}`)]
}

function rootFindings(rules: Rules, original: JsonSchema, converted: JsonSchema): Finding[] {
  if (converted.type !== "object") {
    return [error("root", [], `${rules.title} takes only an object as a tool's input`, "put the value in a field")]
  }
  if (!needsWrapper(rules, original)) return []
  const message = `${rules.title} refuses a union at the root, so it is sent under a field named \`${WRAPPER}\``
  const help = "toolc's adapters and `restoreArguments` undo this; for any other caller, put the union in a field"
  return [warning("root", [], message, help)]
}

function fieldNameFindings({ title, fieldName }: Rules, { step, path }: Place): Finding[] {
  if (!fieldName || typeof step !== "object" || fieldName.pattern.test(step.field)) return []
  // The providers state the rule for parameters, and are silent on fields inside them.
  const isParameter = path.length === 1
  const message = `${title} ${isParameter ? "refuses" : "may refuse"} the field name \`${step.field}\``
  const help = `rename the field: use ${fieldName.inWords}`
  return [isParameter ? error("name", path, message, help) : warning("name", path, message, help)]
}

function strictFindings(rules: Rules, strict: StrictRules, root: JsonSchema, place: Place): Finding[] {
  const { schema, path } = place
  const refuses = (what: string, help: string): Finding =>
    error("keyword", path, `${rules.title} refuses ${what}`, `${help}, or use the non-strict format`)
  // The map that holds it is reported instead.
  if (place.step === "entry" && isUntyped(schema)) return []
  if (isNever(schema)) return [refuses("a type with no values", "remove the field")]
  if (typeof schema === "boolean" || isUntyped(schema)) {
    return [refuses("a value of no stated type, such as `unknown` or `any`", "give it a type")]
  }

  const findings = strict.refusedKeywords
    .filter((keyword) => schema[keyword] !== undefined)
    .map((keyword) => refuses(`the keyword \`${keyword}\``, "check that inside the tool"))
  const isMap = schema.additionalProperties !== false || schema.patternProperties || schema.propertyNames
  if (typesOf(schema).includes("object")) {
    const declared = new Set(entriesAt(schema, "properties").map(([name]) => name))
    if (isMap || listAt<string>(schema, "required").some((name) => !declared.has(name))) {
      findings.push(refuses("an object with open keys", "list the keys, take an array of `{ key, value }`"))
    } else if (schema.anyOf !== undefined) {
      findings.push(refuses("an object that is also a union", "write each branch as a whole object"))
    }
  }
  if (schema.prefixItems !== undefined || Array.isArray(schema.items)) {
    findings.push(refuses("a tuple of mixed types", "take an object with a field for each element"))
  } else if (typesOf(schema).includes("array") && schema.items === undefined) {
    findings.push(refuses("an array of no stated type", "give its elements a type"))
  }
  if (schema.$ref !== undefined && targetOf(root, schema) === undefined) {
    findings.push(refuses("a reference to another document", "write the type in place"))
  }
  if (Number(schema.minItems) > (strict.maxMinItems ?? Number.POSITIVE_INFINITY)) {
    findings.push(refuses(`\`minItems\` above ${strict.maxMinItems}`, "check the length inside the tool"))
  }
  const [values, limit] = [listAt<unknown>(schema, "enum"), strict.longEnum]
  if (limit && values.length > limit.values && values.join("").length > limit.characters) {
    const what = `an enum of over ${limit.values} values that has over ${limit.characters} characters`
    findings.push({ ...refuses(what, "take a string and check it inside the tool"), rule: "size" })
  }
  return findings
}

function patternFindings(rules: Rules, original: JsonSchema): Finding[] {
  const help = "toolc's adapters still enforce it; any other caller must validate the arguments"
  return (rules.refusedInPatterns ? placesOf(leanSchema(original)) : []).flatMap(({ schema, path }) => {
    const feature = isRecord(schema) && refusedFeature(rules, schema.pattern)
    const message = `${rules.title} refuses ${feature} in a pattern, so the pattern is sent in the description`
    return feature ? [warning("keyword", path, message, help)] : []
  })
}

function encodingFindings(rules: Rules, original: JsonSchema): Finding[] {
  const help = "toolc's adapters and `restoreArguments` undo this"
  return openApiFormOf(rules, original).encodings.map(({ path, how }) =>
    warning("keyword", path, `${rules.title} is sent ${how}`, help),
  )
}

function recursionFindings({ title, recursion }: Rules, root: JsonSchema, places: readonly Place[]): Finding[] {
  if (recursion === "any") return []
  const findings: Finding[] = []
  const paths = new Map(places.toReversed().map((place) => [place.schema, place.path]))
  const states = new Map<JsonSchema, "open" | "done">()
  const search = (schema: JsonSchema): void => {
    states.set(schema, "open")
    for (const child of childrenOf(root, schema)) {
      if (typeof child.schema === "boolean" || (recursion === "optional" && child.optional)) continue
      if (!states.has(child.schema)) search(child.schema)
      else if (states.get(child.schema) === "open") {
        const [what, help] =
          recursion === "none"
            ? ["a recursive type", "unroll it to a fixed depth, or use the non-strict format"]
            : ["recursion through required fields alone", "make the field optional"]
        findings.push(error("recursion", paths.get(schema) ?? [], `${title} refuses ${what}`, help))
      }
    }
    states.set(schema, "done")
  }
  for (const { schema } of places) if (typeof schema !== "boolean" && !states.has(schema)) search(schema)
  return findings
}

function sizeFindings({ title, strict }: Rules, places: readonly Place[]): Finding[] {
  const limits = strict?.perTool
  if (!limits) return []
  const valuesOf = ({ schema }: Place): readonly unknown[] => (isRecord(schema) ? literalsOf(schema) : [])
  const nameOf = ({ step }: Place): string[] => (typeof step === "object" ? [step.field] : [])
  const measures: [string, number, (place: Place) => number][] = [
    ["fields", limits.fields, (place) => nameOf(place).length],
    ["enum values", limits.enumValues, (place) => valuesOf(place).length],
    [
      "characters of names and values",
      limits.characters,
      (place) => [nameOf(place), valuesOf(place)].flat().join("").length,
    ],
  ]
  const findings: Finding[] = []
  for (const [what, limit, measure] of measures) {
    const total = places.reduce((sum, place) => sum + measure(place), 0)
    if (total <= limit) continue
    const largest = places.reduce((a, b) => (measure(b) > measure(a) ? b : a))
    const path = measure(largest) > total / 2 ? largest.path : []
    const message = `${title} takes at most ${limit} ${what} in a tool, and this one has ${total}`
    findings.push(error("size", path, message, "narrow the input type, or use the non-strict format"))
  }
  const tooDeep = places.find(
    ({ schema, level }) => level >= limits.levels && isRecord(schema) && typesOf(schema).includes("object"),
  )
  if (tooDeep) {
    const message = `${title} takes at most ${limits.levels} levels of objects`
    findings.push(error("size", tooDeep.path, message, "flatten the input type, or use the non-strict format"))
  }
  return findings
}

function absenceFindings({ title, strict }: Rules, original: JsonSchema): Finding[] {
  if (!strict?.nullForAbsent) return []
  // A field that one branch lacks is optional in the root's summary, and need not be so in any branch.
  const listed = withKeysListed(original)
  const root = summarisesBranches(listed) ? without(listed, "properties") : listed
  const message = `${title} cannot leave out a field that also takes \`null\`, so the tool always gets a value or \`null\``
  const help = "if absent and `null` mean different things to the tool, give `null`'s meaning a field of its own"
  return placesOf(root)
    .filter(
      ({ step, optional, schema }) => isRecord(step) && optional && !isUntyped(schema) && admitsNull(root, schema),
    )
    .map(({ path }) => warning("absence", path, message, help))
}
