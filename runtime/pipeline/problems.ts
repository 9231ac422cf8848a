// Turns a validator's trace into the few lines that a model needs to correct its call.

import type { OutputUnit } from "@cfworker/json-schema"

/** One fault in a call's arguments. It has the shape of a Standard Schema issue. */
export interface Problem {
  readonly path: readonly (string | number)[]
  readonly message: string
}

const MAX_LINES = 8

/** These only say that something beneath them failed. */
const WRAPPERS = new Set(["properties", "patternProperties", "items", "prefixItems", "allOf", "anyOf", "$ref", "false"])

export function problemsOf(errors: readonly OutputUnit[]): Problem[] {
  const causes = errors.filter((error, index) => {
    const isExtraKey = ["additionalProperties", "unevaluatedProperties", "additionalItems"].includes(error.keyword)
    return isExtraKey ? errors[index + 1]?.keyword === "false" : !WRAPPERS.has(error.keyword)
  })
  const unions = errors.filter((error) => error.keyword === "anyOf")
  const intended = unions.reduce(withoutUnintendedBranches, causes)
  // A list of values says more than their type does.
  const listed = new Set(intended.filter(({ keyword }) => keyword === "enum").map((error) => error.keywordLocation))
  const relevant = intended.filter(
    ({ keyword, keywordLocation }) => keyword !== "type" || !listed.has(keywordLocation.replace(/type$/, "enum")),
  )
  const problems = (relevant.length > 0 ? relevant : errors).map((error) => ({
    path: pathOf(error.instanceLocation),
    message: error.error
      .replace(/^Instance does not have required property (.*)\.$/s, "the required field $1 is missing")
      .replace(/^Property (.*) does not match additional properties schema\.$/s, "there is no field $1")
      .replace(/^Instance type "(\w+)" is invalid\. Expected "(.*)"\.$/, "expected $2, got $1")
      .replace(/^Instance does not match any of (.*)\.$/s, "expected one of $1"),
  }))
  return withAlternativesJoined(problems)
}

/** Each branch of a union expects something else of a field. On lines of their own, they would read as contradictions. */
function withAlternativesJoined(problems: readonly Problem[]): Problem[] {
  const fields = new Map<string, { path: Problem["path"]; expected: Set<string>; got: string }>()
  const others = problems.filter(({ path, message }) => {
    const [, expected, got = ""] = /^expected (.*?)(, got \w+)?$/s.exec(message) ?? []
    if (expected === undefined) return true
    const field = fields.get(JSON.stringify(path)) ?? { path, expected: new Set(), got }
    fields.set(JSON.stringify(path), { path, expected: field.expected.add(expected), got: field.got || got })
    return false
  })
  const joined = [...fields.values()].map(({ path, expected, got }) => ({
    path,
    message: `expected ${[...expected].join(" or ").replaceAll("] or one of [", ",")}${got}`,
  }))
  return [...joined, ...others]
}

/** Drops the branches of another type or another tag, if that leaves one that the model can have meant. */
function withoutUnintendedBranches(causes: readonly OutputUnit[], union: OutputUnit): OutputUnit[] {
  const prefix = `${union.keywordLocation}/`
  const depth = pathOf(union.instanceLocation).length
  const branchOf = ({ keywordLocation, instanceLocation }: OutputUnit): string | undefined =>
    keywordLocation.startsWith(prefix) && `${instanceLocation}/`.startsWith(`${union.instanceLocation}/`)
      ? keywordLocation.slice(prefix.length).split("/")[0]
      : undefined
  const below = (cause: OutputUnit): number => pathOf(cause.instanceLocation).length - depth
  const isOtherType = (cause: OutputUnit): boolean => cause.keyword === "type" && below(cause) === 0
  const isOtherTag = (cause: OutputUnit): boolean => ["enum", "const"].includes(cause.keyword) && below(cause) === 1

  return [isOtherType, isOtherTag].reduce<OutputUnit[]>(
    (kept, isUnintended) => {
      const inside = kept.filter((cause) => branchOf(cause) !== undefined)
      const unintended = new Set(inside.filter(isUnintended).map(branchOf))
      const anyLeft = inside.some((cause) => !unintended.has(branchOf(cause)))
      return kept.filter((cause) => !unintended.has(branchOf(cause)) || (!anyLeft && isUnintended(cause)))
    },
    [...causes],
  )
}

function pathOf(pointer: string): (string | number)[] {
  return pointer
    .split("/")
    .slice(1)
    .map((step) => decodeURI(step).replaceAll("~1", "/").replaceAll("~0", "~"))
    .map((step) => (/^(0|[1-9]\d*)$/.test(step) ? Number(step) : step))
}

export function describeProblems(toolName: string, problems: readonly Problem[]): string {
  const lines = problems.map(({ path, message }) => {
    const field = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`)).join("")
    return `- input${field}: ${message}`
  })
  return [`Invalid arguments for ${toolName}:`, ...[...new Set(lines)].slice(0, MAX_LINES)].join("\n")
}
