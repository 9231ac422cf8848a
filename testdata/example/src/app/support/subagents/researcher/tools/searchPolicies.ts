import type { ToolDisplay } from "toolc"
import { policies } from "../../../../../lib/shop.js"

export const display = {
  icon: "search",
  running: ({ query }) => `Searching policies for “${query}”`,
  done: ({ query }) => `Searched policies for “${query}”`,
  sources: (found) => found.map(({ title }) => ({ title })),
} satisfies ToolDisplay<{ query: string }, typeof policies>

/** Search the shop's policies. */
export default async (input: {
  /** A word to look for. */
  readonly query: string
}) => policies.filter((policy) => policy.text.includes(input.query.toLowerCase()))
