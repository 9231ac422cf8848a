import type { ToolContext } from "toolc"

/** Ask the client's model. */
export default (input: { prompt: string }, { mcp }: ToolContext) =>
  mcp?.sample({ messages: [{ role: "user", content: { type: "text", text: input.prompt } }], maxTokens: 100 })
