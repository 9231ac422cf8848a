// `toolc mcp` and `toolc call`, once the binary has read their flags.

import { messageOf } from "../../values.js"
import { runCall } from "./call.js"
import { runMcp } from "./mcp.js"
import { Exit, type Settings } from "./settings.js"

/** Returns the exit status. */
export async function run(settings: Settings): Promise<number> {
  const ending = new AbortController()
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => ending.abort())
  try {
    await (settings.command === "mcp" ? runMcp(settings, ending) : runCall(settings, ending.signal))
    return 0
  } catch (error) {
    if (messageOf(error)) console.error(`error: ${messageOf(error)}`)
    return error instanceof Exit ? error.status : 1
  }
}
