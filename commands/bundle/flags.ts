// A bundle's command line: the flags of `toolc mcp` that need no compiler.

import { parseArgs } from "node:util"
import { type Format, rulesOf } from "../../runtime/providers/rules.js"
import type { HttpSettings } from "../server/listen.js"

export const USAGE = `Serves MCP over stdio, or with --http over HTTP.

  --http PORT          Serve Streamable HTTP at /mcp, behind the app's auth and middleware. Port 0 picks a free one
  --host ADDRESS       With --http: the address to listen on. The default is 127.0.0.1
  --allow-host NAME    With --http: also take requests whose Host or Origin has this name. It can be repeated
  --no-auth            With --http: serve other machines though the app has no auth and no middleware
  --provider NAME      List the schemas as this model API takes them
  --cwd FOLDER         The folder that the tools run in, and that has the workspace and the saved permissions`

export interface Flags {
  readonly http: HttpSettings | null
  readonly provider: Format
  readonly cwd?: string
  readonly help?: boolean
}

/** Throws on bad usage. */
export function readFlags(args: string[]): Flags {
  const { values } = parseArgs({
    args,
    options: {
      http: { type: "string" },
      host: { type: "string" },
      "allow-host": { type: "string", multiple: true },
      "no-auth": { type: "boolean" },
      provider: { type: "string" },
      cwd: { type: "string" },
      help: { type: "boolean", short: "h" },
    },
  })
  const { http, provider: name = "mcp", cwd, help, ...ofHttp } = values
  const provider = name as Format
  rulesOf(provider)
  if (http === undefined) {
    for (const flag of Object.keys(ofHttp)) throw new Error(`--${flag} needs --http`)
    return { http: null, provider, cwd, help }
  }
  if (!/^\d+$/.test(http) || Number(http) > 65_535) throw new Error(`${JSON.stringify(http)} is not a port`)
  const { host = "127.0.0.1", "allow-host": allowedHosts = [], "no-auth": noAuth = false } = ofHttp
  // An unset shell variable must not come to mean every address.
  if ([host, ...allowedHosts].some((given) => given.trim() === "")) throw new Error("a host name is empty")
  return { http: { port: Number(http), host, allowedHosts, noAuth }, provider, cwd, help }
}
