import type { ToolContext } from "toolc"

const properties = { username: { type: "string" }, email: { type: "string" } }

/** Ask the client's user. */
export default ({ message }: { message: string }, { mcp }: ToolContext) =>
  mcp?.elicit({ message, requestedSchema: { type: "object", properties, required: ["username", "email"] } })
