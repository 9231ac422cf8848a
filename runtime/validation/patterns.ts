// Matches `pattern` in time proportional to the text.
//
// JavaScript's engine backtracks: the pattern for `${string}/${string}/${string}.ts` takes cubic time on a run of
// slashes. So where that could be slow, the pattern is run as an automaton, whose paths advance together. Only its
// structure is parsed here. The engine still judges each character class, escape and assertion.

type Matcher = (text: string) => boolean

/** Adds the states of a part of the pattern, which lead on to `next`, and gives the first. */
type Part = (next: State) => State

interface State {
  /** Whether the text at a position passes. Absent in a fork. */
  readonly test?: (text: string, at: number) => boolean
  readonly consumes?: boolean
  readonly next: State[]
  /** The step that last reached it. */
  mark?: number
}

const MAX_STATES = 20_000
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

/** Nothing for what no small automaton can do: a back reference, a group with flags, or a huge count. */
function automatonOf(tokens: readonly string[]): State | undefined {
  if (tokens.some((token) => /^(?:\\[1-9k]|\(\?[a-z-])/.test(token))) return undefined
  let [at, size] = [0, 0]

  function alternatives(): Part {
    const options: Part[][] = [[]]
    while (at < tokens.length && tokens[at] !== ")") {
      if (tokens[at] === "|") {
        options.push([])
        at++
      } else options.at(-1)?.push(repeated(single()))
    }
    return (next) => ({ next: options.map((parts) => parts.reduceRight((state, part) => part(state), next)) })
  }

  function single(): Part {
    const start = at
    const token = tokens[at++] ?? ""
    if (token.startsWith("(")) {
      const group = alternatives()
      at++
      if (!/^\(\?<?[=!]/.test(token)) return group
    }
    const consumes = !/^(?:[(^$]|\\[bB])/.test(token)
    const test = testOf(tokens.slice(start, at).join(""), consumes)
    return (next) => ({ test, consumes, next: [next] })
  }

  function repeated(part: Part): Part {
    const [min, max] = boundsOf(tokens[at] ?? "") ?? []
    if (min === undefined || max === undefined) return part
    at++
    return (next) => {
      let state = next
      if (max === Number.POSITIVE_INFINITY) {
        state = { next: [next] }
        state.next.push(part(state))
      } else for (let count = min; count < max && size++ < MAX_STATES; count++) state = { next: [part(state), next] }
      for (let count = 0; count < min && size++ < MAX_STATES; count++) state = part(state)
      return state
    }
  }

  const start = alternatives()(MATCHED)
  return size > MAX_STATES ? undefined : start
}

const MATCHED: State = { next: [] }

function boundsOf(token: string): [min: number, max: number] | undefined {
  const [, min, comma, max] = /^\{(\d+)(,?)(\d*)/.exec(token) ?? []
  if (min !== undefined) return [Number(min), Number(comma ? max || Number.POSITIVE_INFINITY : min)]
  if (!/^[*+?]/.test(token)) return undefined
  return [token.startsWith("+") ? 1 : 0, token.startsWith("?") ? 1 : Number.POSITIVE_INFINITY]
}

function testOf(source: string, isOneCharacter: boolean): (text: string, at: number) => boolean {
  const regex = new RegExp(source, "uy")
  const test = (text: string, at: number): boolean => {
    regex.lastIndex = at
    return regex.test(text)
  }
  if (!isOneCharacter) return test
  const ascii = Array.from({ length: 128 }, (_, code) => test(String.fromCharCode(code), 0))
  return (text, at) => ascii[text.charCodeAt(at)] ?? test(text, at)
}

function runnerOf(start: State | undefined): Matcher | undefined {
  if (!start) return undefined
  let step = 0
  return (text) => {
    let reached: State[] = []
    for (let at = 0; at <= text.length; at += (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1) {
      // A match may start anywhere.
      const pending = reached
      pending.push(start)
      reached = []
      step++
      for (let state = pending.pop(); state; state = pending.pop()) {
        if (state === MATCHED) return true
        if (state.mark === step) continue
        state.mark = step
        if (state.test && !state.test(text, at)) continue
        for (const next of state.next) (state.consumes ? reached : pending).push(next)
      }
    }
    return false
  }
}
