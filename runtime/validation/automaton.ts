// Runs a pattern as an automaton, whose paths advance together, and so never backtracks. Only the pattern's structure is
// parsed here. JavaScript's engine still judges each character class, escape and assertion.

export type Matcher = (text: string) => boolean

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

const MATCHED: State = { next: [] }

/** Nothing for what no small automaton can do: a back reference, a group with flags, or a huge count. */
export function automatonOf(tokens: readonly string[]): State | undefined {
  if (tokens.some((token) => /^(?:\\[1-9k]|\(\?[a-z-])/.test(token))) return undefined
  let at = 0
  let size = 0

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
      } else {
        for (let count = min; count < max && size++ < MAX_STATES; count++) state = { next: [part(state), next] }
      }
      for (let count = 0; count < min && size++ < MAX_STATES; count++) state = part(state)
      return state
    }
  }

  const start = alternatives()(MATCHED)
  return size > MAX_STATES ? undefined : start
}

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

export function runnerOf(start: State | undefined): Matcher | undefined {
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
