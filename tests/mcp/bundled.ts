// The file of `toolc build --target mcp`, as it is deployed: alone, and far from its app.

import { readFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { expect } from "vitest"
import type { Files } from "../support/files.js"
import { tempApp, toolc } from "../support/toolc.js"
import { connect } from "./client.js"

/** Gives the path of the copy, which has only `beside` around it. */
export function deploy(root: string, beside: Files = {}): string {
  const { status, stderr } = toolc(root, "build", "--target", "mcp")
  expect(status, stderr).toBe(0)
  const code = readFileSync(join(root, ".b4/mcp/server.mjs"), "utf8")
  return join(tempApp({ ...beside, "server.mjs": code }), "server.mjs")
}

export function overStdio(file: string, options = {}, env = {}) {
  const started = { command: process.execPath, args: [file], cwd: tmpdir(), env, stderr: "ignore" }
  return connect(new StdioClientTransport(started), options)
}
