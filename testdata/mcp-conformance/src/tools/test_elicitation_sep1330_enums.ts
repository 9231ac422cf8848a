import type { ToolContext } from "toolc"

const plain = { type: "string", enum: ["a", "b"] }
const titled = plain.enum.map((value) => ({ const: value, title: value.toUpperCase() }))
const properties = {
  untitledSingle: plain,
  titledSingle: { type: "string", oneOf: titled },
  legacyEnum: { ...plain, enumNames: ["A", "B"] },
  untitledMulti: { type: "array", items: plain },
  titledMulti: { type: "array", items: { anyOf: titled } },
}

/** Show a form with each kind of enum. */
export default (_input: Record<string, never>, { mcp }: ToolContext) =>
  mcp?.elicit({ message: "Choose.", requestedSchema: { type: "object", properties } })
