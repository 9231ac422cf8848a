import { messageOf } from "../values.js"

const FOREIGN_FRAME = /^\s+at .*(node:|node_modules|[\\/]dist[\\/](?:runtime|commands)[\\/]|<anonymous>\)$)/
const MAX_CAUSES = 5

/** An error and its causes for the log, with the frames of the app's own code and none of Node's or a package's. */
export function stackOf(error: unknown, depth = 0): string {
  if (!(error instanceof Error)) return messageOf(error)
  const lines = (error.stack || String(error)).split("\n")
  const own = lines.filter((line) => !FOREIGN_FRAME.test(line))
  // An error from a package's own callback has no frame of the app's.
  const hasOwnFrame = own.some((line) => /^\s+at /.test(line))
  const text = (hasOwnFrame || "code" in error ? own : lines).join("\n")
  if (error.cause === undefined || depth === MAX_CAUSES) return text
  return `${text}\ncaused by ${stackOf(error.cause, depth + 1)}`
}
