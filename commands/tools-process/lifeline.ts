// Ends the tools' process once the server has gone. This runs on the thread of the module hooks, since a tool may be
// blocking the main one.

import { Socket } from "node:net"
import { killTree } from "../../runtime/capabilities/process-tree.js"
import { LIFELINE_FD } from "./messages.js"

/** It is longer than the process takes to end by itself, unless it is blocked. */
const KILL_AFTER_MS = 1500

export function holdLifeline(): void {
  const end = (): void => {
    killTree(process.pid)
    process.kill(process.pid, "SIGKILL")
  }
  new Socket({ fd: LIFELINE_FD, readable: true })
    .on("error", () => {})
    .on("close", () => setTimeout(end, KILL_AFTER_MS))
    .resume()
}
