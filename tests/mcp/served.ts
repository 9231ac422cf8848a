// `toolc mcp` as a client meets it, on each transport.

import { spawn } from "node:child_process"
import { once } from "node:events"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { expect, onTestFinished, vi } from "vitest"
import { binary, repository } from "../support/files.js"
import { connect, PROTOCOLS } from "./client.js"

export const launcher = join(repository, "bin/toolc.js")

/** Each transport on each protocol. */
export const WAYS = ["stdio", "HTTP"].flatMap((via) => PROTOCOLS.map(([protocol, mode]) => ({ via, protocol, mode })))

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 })

function follow(stderr) {
  let text = ""
  stderr.on("data", (chunk) => {
    text += chunk
  })
  return { log: () => text, logged: (part) => eventually(() => expect(text).toMatch(part)) }
}

export function listen(root, args = [], port = 0) {
  return listenWith([launcher, "mcp", "--cwd", root], args, port)
}

export async function listenWith(program, args = [], port = 0) {
  const child = spawn(process.execPath, [...program, "--http", String(port), ...args])
  const exited = once(child, "exit")
  onTestFinished(() => child.kill() && exited)
  const { log, logged } = follow(child.stderr)
  await Promise.race([logged(/http:\S+\n/), exited])
  const [url] = /http:\S+/.exec(log()) ?? expect.unreachable(log())
  return { child, exited, url: new URL(url), log, logged }
}

export function overHttp(url, headers = {}) {
  return new StreamableHTTPClientTransport(url, { requestInit: { headers } })
}

export async function serve(root, args = [], { via = "stdio", ...options } = {}) {
  const write = (path, text) => writeFileSync(join(root, path), text)
  const edit = (path, from, to) => write(path, readFileSync(join(root, path), "utf8").replace(from, to))
  if (via === "HTTP") {
    const server = await listen(root, args)
    return { ...server, write, edit, ...(await connect(overHttp(server.url), options)) }
  }
  const transport = new StdioClientTransport({ command: binary, args: ["mcp", "--cwd", root, ...args], stderr: "pipe" })
  return { ...follow(transport.stderr), write, edit, ...(await connect(transport, options)) }
}

export function isRunning(pid) {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}
