// The npm package's `toolc` command, which hands over to the binary.

import { spawn } from "node:child_process"
import { once } from "node:events"
import { constants } from "node:os"
import { cannotRun, findBinary } from "./binary.js"

/** Returns the exit status. */
export async function main(args: readonly string[]): Promise<number> {
  const binary = findBinary()
  try {
    const child = spawn(binary, args, { stdio: "inherit" })
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal))
    await once(child, "exit")
    return child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? 1)
  } catch (error) {
    throw cannotRun(binary, (error as NodeJS.ErrnoException).code ?? String(error))
  }
}
