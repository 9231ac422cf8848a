import type { ToolContext } from "toolc"

/** Report progress three times. */
export default (_input: Record<string, never>, { progress }: ToolContext) => {
  for (const done of [0, 50, 100]) progress({ progress: done, total: 100 })
  return { result: "Done." }
}
