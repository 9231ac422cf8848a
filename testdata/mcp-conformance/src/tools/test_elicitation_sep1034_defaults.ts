import type { ToolContext } from "toolc"

const properties = {
  name: { type: "string", default: "John Doe" },
  age: { type: "integer", default: 30 },
  score: { type: "number", default: 95.5 },
  status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
  verified: { type: "boolean", default: true },
}

/** Show a form in which each field has a default. */
export default (_input: Record<string, never>, { mcp }: ToolContext) =>
  mcp?.elicit({ message: "Check these.", requestedSchema: { type: "object", properties } })
