// The part of `check-install` that starts servers: the MCP example's bundle, and the Workers and Next.js examples.

import assert from "node:assert/strict"
import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { setTimeout } from "node:timers/promises"

export interface Installation {
  /** The folder that has `node_modules`, and a copy of each example. */
  readonly top: string
  readonly env: NodeJS.ProcessEnv
}

const PATIENCE_MS = 120_000

/** The file runs in a folder from which no `node_modules` can be reached. */
export async function checkMcpBundle({ top, env }: Installation): Promise<void> {
  const cwd = mkdtempSync(join(tmpdir(), "toolc server-"))
  process.on("exit", () => rmSync(cwd, { recursive: true, force: true }))
  copyFileSync(join(top, "mcp/.b4/mcp/server.mjs"), join(cwd, "server.mjs"))
  await withServer(cwd, { ...env, READING_LIST_TOKEN: "made-up" }, ["server.mjs", "--http", "0"], async (url) => {
    assert.match(await listTools(new URL("/mcp", url), { authorization: "Bearer made-up" }), /addBooks/)
    assert.doesNotMatch(await listTools(new URL("/mcp", url)), /addBooks/)
  })
}

export async function checkWorkers({ top, env }: Installation): Promise<void> {
  const cwd = join(top, "workers")
  execFileSync(process.execPath, ["build.js"], { cwd, env })
  assert.doesNotMatch(readFileSync(join(cwd, "dist/worker.js"), "utf8"), /Waived for/)
  await withServer(cwd, { ...env, PORT: "0" }, ["serve.js"], async (url) => {
    assert.match(await text(url), /cents\W+1400/)
    assert.match(await listTools(new URL("/mcp", url)), /quoteShipping/)
  })
}

/** `isQuick` leaves out the slowest of the four modes, the dev server on webpack. */
export async function checkNext({ top, env }: Installation, isQuick: boolean): Promise<void> {
  const next = join(top, "node_modules/next/dist/bin/next")
  const listening = ["--hostname", "127.0.0.1", "--port", "0"]
  const write = (path: string, content: string): void => {
    mkdirSync(dirname(join(top, "next", path)), { recursive: true })
    writeFileSync(join(top, "next", path), content)
  }
  // `next dev` asks the registry for its latest version. This one keeps that on the machine.
  const registry = createServer((_request, response) => response.writeHead(404).end())
    .listen(0, "127.0.0.1")
    .unref()
  await once(registry, "listening")
  const offline = { ...env, npm_config_registry: `http://127.0.0.1:${(registry.address() as AddressInfo).port}/` }
  // Each command runs from outside the project's folder, which is the harder case.
  for (const bundler of ["--turbopack", "--webpack"]) {
    execFileSync(process.execPath, [next, "build", "next", bundler], { cwd: top, env, encoding: "utf8" })
    const server = join(top, "next/.next/server")
    const scripts = readdirSync(server, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".js"))
    assert(!scripts.some((file) => readFileSync(join(server, file), "utf8").includes("Rerouted to")))
    await withServer(top, env, [next, "start", "next", ...listening], async (url) => {
      assert.match(await text(url), /trackParcel: Say where a parcel is/)
      assert.match(await text(new URL("/api/chat", url), { method: "POST", body: "Where?" }), /the depot in Leeds/)
      assert.match(await listTools(new URL("/api/mcp", url)), /trackParcel/)
    })

    if (isQuick && bundler === "--webpack") continue
    await withServer(top, offline, [next, "dev", "next", bundler, ...listening], async (url) => {
      await shows(url, /trackParcel/)
      write("src/tools/weigh.ts", "/** Weigh. */\nexport default (input: { at: Date }) => input")
      await shows(url, /error\[not-json\].*weigh\.ts:2/s)
      write("src/tools/weigh.ts", "/** Weigh. */\nexport default (input: { at: string }) => input")
      await shows(url, /weigh: Weigh/)
      rmSync(join(top, "next/src/tools/weigh.ts"))
      await shows(url, /^(?!.*weigh).*<li>trackParcel/s)
    })
  }
}

/** Starts a script that prints its URL, and ends it after `use`. */
async function withServer(
  cwd: string,
  env: NodeJS.ProcessEnv,
  args: string[],
  use: (url: URL) => Promise<void>,
): Promise<void> {
  const child = spawn(process.execPath, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] })
  const exited = once(child, "exit")
  let output = ""
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk
    })
  }
  try {
    const url = await eventually(
      () => /http:\/\/127\.0\.0\.1:\d+(?=\D)/.exec(output)?.[0] ?? assert.fail("It gave no URL."),
    )
    await use(new URL(url))
  } catch (error) {
    console.error(`${args.join(" ")} printed:\n${output}`)
    throw error
  } finally {
    child.kill()
    await exited
  }
}

async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await setTimeout(200)) {
    try {
      return await check()
    } catch (error) {
      if (Date.now() > deadline) throw error
    }
  }
}

const shows = (url: URL, pattern: RegExp): Promise<void> =>
  eventually(async () => assert.match(await text(url), pattern))

const text = async (url: URL, init?: RequestInit): Promise<string> => (await fetch(url, init)).text()

function listTools(url: URL, more: Record<string, string> = {}): Promise<string> {
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream", ...more }
  return text(url, { method: "POST", headers, body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }) })
}
