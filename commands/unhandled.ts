import { stackOf } from "../runtime/mcp/stack.js"

/** For a process that runs tools, where one's stray promise must not fail the calls of the others. */
export function logUnhandledRejections(): void {
  process.on("unhandledRejection", (error) =>
    console.error(`toolc: a promise was rejected, and nothing handled it: ${stackOf(error)}`),
  )
  // Nobody reads the log any more. To log that would never end.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {})
}
