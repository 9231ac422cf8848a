import { stackOf } from "../runtime/mcp/stack.js"

/** For a process that runs tools, where one's stray promise must not fail the calls of the others. */
export function logUnhandledRejections(): void {
  process.on("unhandledRejection", (error) =>
    console.error(`toolc: a promise was rejected, and nothing handled it: ${stackOf(error)}`),
  )
  // Once the log's reader has gone, logging the failed write would fail again, without end.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {})
}
