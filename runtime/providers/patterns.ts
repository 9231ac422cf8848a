// The patterns that a provider's own engine cannot compile.

import type { JsonSchema } from "../facts.js"
import { listAt, without } from "../schemas/keywords.js"
import { isRecord } from "../values.js"
import { withNotes } from "./notes.js"
import type { PatternFeature, Rules } from "./rules.js"

const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\(\?<?[=!]/gs

const IS_FEATURE: Readonly<Record<PatternFeature, (token: string) => boolean>> = {
  lookaround: (token) => token.startsWith("("),
  "a back reference": (token) => /^\\[1-9k]/.test(token),
  "a word boundary": (token) => /^\\[bB]/.test(token),
  // It may stand in a class too.
  "a Unicode property": (token) => token.match(/\\./gs)?.some((it) => /p/i.test(it)) === true,
}

export function refusedFeature({ refusedInPatterns }: Rules, pattern: unknown): PatternFeature | undefined {
  const tokens = (typeof pattern === "string" && pattern.match(TOKEN)) || []
  return refusedInPatterns?.find((feature) => tokens.some(IS_FEATURE[feature]))
}

/** A string with several patterns has them in `allOf`. Where that keyword is refused, one stays as `pattern`. */
export function withoutRefusedPatterns(rules: Rules, node: JsonSchema): JsonSchema {
  const parts = listAt(node, "allOf")
  const isPattern = (part: unknown): part is JsonSchema =>
    isRecord(part) && Object.keys(without(part, "type")).join() === "pattern"
  const mustFold = rules.strict?.refusedKeywords.includes("allOf") && parts.length > 0 && parts.every(isPattern)
  const patterns = [node, ...(mustFold ? parts.filter(isPattern) : [])].flatMap(({ pattern }) => pattern ?? [])
  const kept = patterns.find((pattern) => !refusedFeature(rules, pattern))
  const moved = patterns.filter((pattern) => pattern !== kept).map((pattern) => ["pattern", pattern] as const)
  if (moved.length === 0 && !mustFold) return node
  const bare = without(node, "pattern", ...(mustFold ? ["allOf"] : []))
  return withNotes(kept === undefined ? bare : { ...bare, pattern: kept }, moved)
}
