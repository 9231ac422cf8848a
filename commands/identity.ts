// How a server introduces itself.

import { readFileSync } from "node:fs"
import { basename, join } from "node:path"
import type { ServerOptions } from "../runtime/mcp/server.js"

export function identityOf(appRoot: string): ServerOptions {
  const text = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined)
  const { name, version } = readManifest(appRoot)
  return { name: text(name) ?? basename(appRoot), version: text(version) }
}

/** An app needs no package.json, and what is wrong with one is for Node to say. */
function readManifest(appRoot: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(readFileSync(join(appRoot, "package.json"), "utf8").trim()) }
  } catch {
    return {}
  }
}
