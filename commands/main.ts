// `toolc mcp`, `toolc call` and `toolc build --target`, once the binary has read their flags.

import { statusOf } from "./exit.js"
import type { Settings } from "./settings.js"

/** Returns the exit status. */
export function run(settings: Settings): Promise<number> {
  return statusOf(async (ending) => {
    if (settings.command === "mcp") await (await import("./mcp.js")).runMcp(settings, ending)
    else if (settings.command === "call") await (await import("./call.js")).runCall(settings, ending.signal)
    else await (await import("./build.js")).runBuild(settings, ending.signal)
  })
}
