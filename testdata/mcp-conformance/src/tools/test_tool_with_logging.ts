import type { ToolContext } from "toolc"

/** Log three messages. */
export default (_input: Record<string, never>, { mcp }: ToolContext) => {
  for (const stage of ["started", "working", "done"]) mcp?.log("info", stage)
  return { result: "Logged." }
}
