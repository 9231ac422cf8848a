// The npm package's `toolc` command, which hands over to the binary.

import { spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { constants } from "node:os"
import { binaryEnvironment, cannotRun, findBinary } from "../client/binary.js"

/** These run the app's code, which this process can do without starting another Node. */
const NODE_COMMANDS = ["mcp", "call"]

/** Returns the exit status. */
export async function main(args: readonly string[]): Promise<number> {
  const binary = findBinary()
  const command = args.find((arg, index) => !arg.startsWith("-") && args[index - 1] !== "--cwd")
  return NODE_COMMANDS.includes(command ?? "") ? runHere(binary, args) : runBinary(binary, args)
}

async function runBinary(binary: string, args: readonly string[]): Promise<number> {
  try {
    const child = spawn(binary, args, { stdio: "inherit", env: binaryEnvironment() })
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal))
    await once(child, "exit")
    return child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? 1)
  } catch (error) {
    throw cannotRun(binary, (error as NodeJS.ErrnoException).code ?? String(error))
  }
}

/** The binary reads the flags, and prints either the settings or its help. */
async function runHere(binary: string, args: readonly string[]): Promise<number> {
  const env = { ...process.env, TOOLC_PRINT_SETTINGS: "1" }
  const { error, status, stdout } = spawnSync(binary, args, {
    stdio: ["ignore", "pipe", "inherit"],
    env,
    encoding: "utf8",
  })
  if (error) throw cannotRun(binary, (error as NodeJS.ErrnoException).code ?? String(error))
  if (status === 0 && stdout.startsWith("{")) {
    return (await import("./main.js")).run(JSON.parse(stdout))
  }
  process.stdout.write(stdout)
  return status ?? 1
}
