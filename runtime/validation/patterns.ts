// Matches `pattern` in time proportional to the text.
//
// JavaScript's engine backtracks: the pattern for `${string}/${string}/${string}.ts` takes cubic time on a run of
// slashes. So where that could be slow, the pattern is run as an automaton.

import type { Matcher } from "./automaton.js"
import { automatonOf, runnerOf } from "./automaton.js"

const MAX_ENGINE_PATHS = 10_000

const ATOM = /\\[pPu]\{[^}]*\}|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\x\w\w|\\c\w|\\.|\[(?:\\.|[^\]\\])*\]/
const GROUP = /\((?:\?(?:<?[=!]|<[^>]*>|[a-z-]*:))?/
const QUANTIFIER = /[*+?]\??|\{\d+(?:,\d*)?\}\??/
const TOKEN = new RegExp([ATOM.source, GROUP.source, QUANTIFIER.source, "."].join("|"), "gsu")

/** A text longer than `safeLength` goes to the automaton. */
export function matcherOf(pattern: string, safeLength?: number): Matcher {
  const native = nativeOf(pattern)
  if (!native.unicode) return (text) => native.test(text)
  const tokens = pattern.match(TOKEN) ?? []
  const limit = safeLength ?? lengthSafeForEngine(tokens)
  let automaton: Matcher | undefined
  return (text) => {
    if (text.length <= limit) return native.test(text)
    automaton ??= runnerOf(automatonOf(tokens)) ?? ((long) => native.test(long))
    return automaton(text)
  }
}

/** Zod and written-out schemas pass on patterns that are valid only without the Unicode flag. */
function nativeOf(pattern: string): RegExp {
  try {
    return new RegExp(pattern, "u")
  } catch {
    return new RegExp(pattern)
  }
}

/**
 * The engine is several times quicker where it cannot backtrack far. Each loop multiplies its paths by the text's length
 * at most, as does a start that is not anchored, and each choice doubles them. A loop around a group has no such bound.
 */
function lengthSafeForEngine(tokens: readonly string[]): number {
  if (tokens.some((token, at) => /^[*+{]/.test(token) && tokens[at - 1] === ")")) return -1
  const count = (kind: RegExp): number => tokens.filter((token) => kind.test(token)).length
  const loops = count(/^(?:[*+]|\{\d+,)/) + (tokens[0] === "^" && !tokens.includes("|") ? 0 : 1)
  const paths = MAX_ENGINE_PATHS / 2 ** count(/^[?|]/)
  if (paths < 1) return -1
  return loops <= 1 ? Number.POSITIVE_INFINITY : paths ** (1 / loops)
}
