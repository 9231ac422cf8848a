// The HTTP server of `--http`.

import { once } from "node:events"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { hostname, networkInterfaces } from "node:os"
import { localhostAllowedHostnames } from "@modelcontextprotocol/server"
import type { OAuthSettings } from "../../runtime/authoring/oauth.js"
import { createHttpHandler } from "../../runtime/mcp/http.js"
import { METADATA_PATH } from "../../runtime/mcp/oauth.js"
import { errorResponse } from "../../runtime/mcp/responses.js"
import type { ServerOptions } from "../../runtime/mcp/server.js"
import type { Admit, Entrance } from "../../runtime/mcp/source.js"
import type { Transported } from "../../runtime/mcp/stdio.js"
import { messageOf } from "../../runtime/values.js"
import { Exit } from "../exit.js"

const PATH = "/mcp"
const OPEN_TO_ALL =
  "whoever can reach this server could call its tools, since the app has no auth and no middleware\n" +
  "  = help: add `src/auth.ts` or `src/middleware.ts`, serve only this machine, or pass `--no-auth`"

export interface HttpSettings {
  readonly port: number
  readonly host: string
  readonly allowedHosts: readonly string[]
  /** Other machines may call the tools of an app that has no guard. */
  readonly noAuth: boolean
}

export interface GuardedEntrance extends Entrance {
  /** The app has no auth and no middleware. */
  readonly isUnguarded: boolean
}

export interface Listening extends Transported {
  readonly url: string
}

export async function listen(
  tools: GuardedEntrance,
  identity: ServerOptions,
  settings: HttpSettings,
): Promise<Listening> {
  // It loads Node's whole `fetch`, which a server on stdio can do without.
  const { getRequestListener } = await import("@hono/node-server")
  const named = settings.allowedHosts.map(hostnameOf)
  const server = createServer().listen(settings.port, settings.host.replace(/^\[(.*)\]$/, "$1"))
  await once(server, "listening").catch((error) => {
    const help = error.code === "EADDRINUSE" ? ". Choose another port, or 0 for any free one" : ""
    throw new Exit(1, `can't listen on port ${settings.port} of ${settings.host}: ${messageOf(error)}${help}`)
  })
  const { address, port } = server.address() as AddressInfo
  const isEveryAddress = address === "0.0.0.0" || address === "::"
  const own = [settings.host, address, ...(isEveryAddress ? namesOfMachine() : [])].map(hostnameOf)
  const hosts = [...localhostAllowedHostnames(), ...own, ...named]

  // `--allow-host` means that a proxy lets other machines in.
  const isExposed = !/^(127\.|::1$|::ffff:127\.)/.test(address) || named.length > 0
  const isOpenToAll = (): boolean => isExposed && !settings.noAuth && tools.isUnguarded
  if (isOpenToAll()) {
    server.close()
    throw new Exit(1, OPEN_TO_ALL)
  }
  const admit: Admit = async (request) => {
    const admitted = await tools.admit(request)
    // An edit may have taken the guards away.
    if (isOpenToAll()) throw new Error(OPEN_TO_ALL)
    return admitted
  }

  const entrance: Entrance = {
    admit,
    get oauth() {
      return tools.oauth
    },
  }
  const handler = createHttpHandler(entrance, { ...identity, allowedHosts: hosts, allowedOrigins: hosts }, true)
  function respond(request: Request): Response | Promise<Response> {
    if (request.url === `http://${request.headers.get("host")}${PATH}`) return handler.fetch(request)
    const path = pathOf(request.url)
    const isServed = path === PATH || (tools.oauth !== undefined && metadataPathsOf(tools.oauth).includes(path))
    return isServed ? handler.fetch(request) : errorResponse(404, `The MCP endpoint is ${PATH}.`)
  }
  // This also replaces the global `Response` with a subclass that writes a text without making a stream of it.
  server.on("request", getRequestListener(respond))
  return {
    url: `http://${isEveryAddress ? "127.0.0.1" : hostnameOf(address)}:${port}${PATH}`,
    announceChange: handler.announceChange,
    async close() {
      await handler.close()
      server.close().closeAllConnections()
    },
  }
}

/** A 401 names the path of the `resource`, which behind a proxy need not be the endpoint's. */
function metadataPathsOf({ resource }: OAuthSettings): string[] {
  return [METADATA_PATH + PATH, ...(resource ? [METADATA_PATH + pathOf(resource)] : [])]
}

function pathOf(url: string): string {
  return new URL(url).pathname.replace(/\/$/, "")
}

function namesOfMachine(): string[] {
  return [hostname(), ...Object.values(networkInterfaces()).flatMap((all = []) => all.map(({ address }) => address))]
}

/** As a URL spells it. People also give a name with its port, or a whole origin. */
function hostnameOf(name: string): string {
  const isBareIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*(%.*)?$/i.test(name)
  const url = name.includes("://") ? name : `http://${isBareIpv6 ? `[${name.replace(/%.*/, "")}]` : name}`
  if (!URL.canParse(url) || name.includes("*")) throw new Exit(2, `${JSON.stringify(name)} is not a host name`)
  return new URL(url).hostname
}
