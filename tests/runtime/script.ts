// A model's script travels in the user's message, so one stateless model serves every
// test, in any process, and a subagent gets a script of its own as its input.

export type Call = readonly [name: string, args?: unknown]

/** A closing text, or the calls of one turn. */
export type Turn = string | readonly Call[]

export const script = (...turns: Turn[]): string => JSON.stringify(turns)

export const dispatch = (subagent: string, ...turns: Turn[]): Call => ["task", { subagent, input: script(...turns) }]

/** Past the end of its script, the model repeats the last result. A call's id is like `pay-1-0`: turn, then place. */
export function nextReply(messages: readonly { role: string; text: string }[]) {
  const start = messages.findLastIndex(({ role }) => role === "user")
  const replies = (from: number) => messages.slice(from).filter(({ role }) => role === "assistant").length
  const turn: Turn = JSON.parse(messages[start].text)[replies(start)] ?? messages.at(-1).text
  if (typeof turn === "string") return { text: turn, calls: [] }
  return {
    text: "",
    calls: turn.map(([name, args = {}], at) => ({ id: `${name}-${replies(0) + 1}-${at}`, name, args })),
  }
}
