// toolc's MCP servers, beside one that is written with the SDK and zod, and beside xmcp.
//   npm run build && tsx bench/mcp.ts BINARY [--tools 20] [--runs 5] [--no-xmcp]
//   npm run build && tsx bench/mcp.ts BINARY --soak      100,000 calls of the bundle from 50 clients, with its memory

import assert from "node:assert/strict"
import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { rmSync, statSync } from "node:fs"
import { join, resolve } from "node:path"
import { parseArgs } from "node:util"
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { tempFolder } from "../tests/support/files.js"
import { call, callsPerSecond, hangUp } from "./mcp-load.js"
import { ownServers, PORT, type Server, xmcpServer } from "./mcp-servers.js"

type Row = Record<string, number>

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    tools: { type: "string", default: "20" },
    runs: { type: "string", default: "5" },
    "no-xmcp": { type: "boolean" },
    soak: { type: "boolean" },
  },
})
const env = {
  TOOLC_BINARY: resolve(positionals[0] ?? assert.fail("usage: tsx bench/mcp.ts BINARY")),
  XMCP_TELEMETRY_DISABLED: "true",
}
Object.assign(process.env, env)
const names = Array.from({ length: Number(flags.tools) }, (_, index) => `find${index}`)

function timeBuild(cwd: string, { build, file }: Server): Row {
  if (!build || !file) return {}
  const started = performance.now()
  execFileSync(process.execPath, build, { cwd, stdio: "pipe" })
  return { buildMs: performance.now() - started, kb: statSync(join(cwd, file)).size / 1024 }
}

async function timeToList(cwd: string, { stdio }: Server): Promise<Row> {
  const client = new Client({ name: "bench", version: "1" })
  const started = performance.now()
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [...stdio], cwd, env, stderr: "ignore" }),
  )
  const { tools } = await client.listTools()
  const listMs = performance.now() - started
  await client.close()
  assert.equal(tools.length, names.length)
  return { listMs }
}

async function whileListening(cwd: string, { http }: Server, work: (pid: number) => Promise<Row>): Promise<Row> {
  const started = performance.now()
  const child = spawn(process.execPath, http, { cwd })
  const exited = once(child, "exit")
  // xmcp first tries the port with a listener that answers nothing, so a client can't just knock.
  const listening = new Promise<true>((resolve) => {
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => String(text).includes(`:${PORT}`) && resolve(true))
  })
  try {
    assert.equal(await Promise.race([listening, exited]), true, "the server did not start")
    await call()
    return { firstCallMs: performance.now() - started, ...(await work(Number(child.pid))) }
  } finally {
    hangUp()
    child.kill()
    await exited
  }
}

async function load(): Promise<Row> {
  await callsPerSecond(16, 100)
  return { callsPerSecond: await callsPerSecond(16, 200) }
}

async function soak(pid: number): Promise<Row> {
  const row: Row = {}
  for (let calls = 20_000; calls <= 100_000; calls += 20_000) {
    await callsPerSecond(50, 400)
    row[`mbAfter${calls}`] = Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024
  }
  return row
}

function report(server: string, rows: readonly Row[]): void {
  const median = (key: string): number =>
    Math.round(rows.map((row) => Number(row[key])).toSorted((a, b) => a - b)[rows.length >> 1] ?? 0)
  console.log(
    JSON.stringify({ server, ...Object.fromEntries(Object.keys(rows[0] ?? {}).map((key) => [key, median(key)])) }),
  )
}

const root = tempFolder("toolc-bench-")
try {
  const [own, theirs] = [join(root, "own"), join(root, "xmcp")]
  const servers = ownServers(own, names)
  if (flags.soak) {
    const bundle = servers.bundle as Server
    report("bundle", [{ ...timeBuild(own, bundle), ...(await whileListening(own, bundle, soak)) }])
  } else {
    if (!flags["no-xmcp"]) servers.xmcp = xmcpServer(theirs, names)
    const measured = Object.entries(servers).map(([name, server]) => ({ name, server, rows: [] as Row[] }))
    // In turns, so that a busy moment of the machine hits them alike.
    for (let run = 0; run < Number(flags.runs); run++) {
      for (const { name, server, rows } of measured) {
        console.error(`run ${run + 1}: ${name}`)
        const cwd = name === "xmcp" ? theirs : own
        const built = timeBuild(cwd, server)
        rows.push({ ...built, ...(await timeToList(cwd, server)), ...(await whileListening(cwd, server, load)) })
      }
    }
    for (const { name, rows } of measured) report(name, rows)
  }
} finally {
  rmSync(root, { recursive: true })
}
