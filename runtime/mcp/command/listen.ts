// The HTTP server of `toolc mcp --http`.

import { once } from "node:events"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { hostname, networkInterfaces } from "node:os"
import { getRequestListener } from "@hono/node-server"
import { localhostAllowedHostnames } from "@modelcontextprotocol/server"
import { messageOf } from "../../values.js"
import { createHttpHandler } from "../http.js"
import { errorResponse } from "../responses.js"
import type { ServerOptions } from "../server.js"
import type { Admit } from "../source.js"
import type { Transported } from "../stdio.js"
import { Exit, type HttpSettings } from "./settings.js"

const PATH = "/mcp"

export interface Listening extends Transported {
  readonly url: string
  /** Whether other machines can reach it, directly or through a proxy. */
  readonly isExposed: boolean
}

export async function listen(admit: Admit, identity: ServerOptions, settings: HttpSettings): Promise<Listening> {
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

  const handler = createHttpHandler(admit, { ...identity, allowedHosts: hosts, allowedOrigins: hosts }, true)
  const respond = (request: Request): Response | Promise<Response> =>
    new URL(request.url).pathname.replace(/\/$/, "") === PATH
      ? handler.fetch(request)
      : errorResponse(404, `The MCP endpoint is ${PATH}.`)
  server.on("request", getRequestListener(respond, { overrideGlobalObjects: false }))
  return {
    url: `http://${isEveryAddress ? "127.0.0.1" : hostnameOf(address)}:${port}${PATH}`,
    isExposed: !/^(127\.|::1$|::ffff:127\.)/.test(address) || named.length > 0,
    announceChange: handler.announceChange,
    async close() {
      await handler.close()
      server.close().closeAllConnections()
    },
  }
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
