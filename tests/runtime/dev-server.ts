// `langgraph dev` on loopback, with analytics, tracing and the browser off.

import { spawn } from "node:child_process"
import { once } from "node:events"
import { copyFileSync } from "node:fs"
import { type AddressInfo, createServer } from "node:net"
import { join } from "node:path"
import { vi } from "vitest"
import { repository } from "../support/files.js"

const QUIET = {
  LANGGRAPH_CLI_NO_ANALYTICS: "1",
  LANGSMITH_TRACING: "false",
  LANGSMITH_TRACING_V2: "false",
  LANGCHAIN_TRACING: "false",
  LANGCHAIN_TRACING_V2: "false",
}

async function freePort(): Promise<number> {
  const probe = createServer()
  await once(probe.listen(0, "127.0.0.1"), "listening")
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), "close")
  return port
}

export async function startDevServer(root: string, env: Record<string, string>) {
  copyFileSync(join(root, ".b4/build/langgraph.json"), join(root, "langgraph.json"))
  const port = await freePort()
  const flags = ["--no-browser", "--no-reload", "--host", "127.0.0.1", "--port", String(port)]
  // The command starts the server as a child, so the two get a process group that can be ended whole.
  const command = spawn(join(repository, "node_modules/.bin/langgraphjs"), ["dev", ...flags], {
    cwd: root,
    env: { ...process.env, ...QUIET, ...env },
    detached: true,
  })
  const closed = once(command, "close")
  let log = ""
  for (const stream of [command.stdout, command.stderr]) stream.on("data", (chunk) => (log += chunk))

  async function stop(signal = "SIGKILL"): Promise<void> {
    if (command.exitCode === null && command.signalCode === null) process.kill(-command.pid, signal)
    await closed
  }

  try {
    await vi.waitUntil(() => log.includes("Server running at"), 100_000)
  } catch {
    await stop()
    throw new Error(`langgraph dev did not start:\n${log}`)
  }
  return { url: `http://127.0.0.1:${port}`, stop }
}
