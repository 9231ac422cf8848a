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
import type { LiveTools } from "./live-tools.js"
import { Exit, type HttpSettings } from "./settings.js"

const PATH = "/mcp"
const OPEN_TO_ALL =
  "whoever can reach this server could call its tools, since the app has no auth and no middleware\n" +
  "  = help: add `src/auth.ts` or `src/middleware.ts`, serve only this machine, or pass `--no-auth`"

export interface Listening extends Transported {
  readonly url: string
}

export async function listen(
  tools: Pick<LiveTools, "admit" | "route">,
  identity: ServerOptions,
  settings: HttpSettings,
): Promise<Listening> {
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

  // A name that is allowed stands for a proxy.
  const isExposed = !/^(127\.|::1$|::ffff:127\.)/.test(address) || named.length > 0
  const isOpenToAll = (): boolean =>
    isExposed && !settings.noAuth && tools.route !== undefined && !tools.route.auth && !tools.route.middleware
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

  const handler = createHttpHandler(admit, { ...identity, allowedHosts: hosts, allowedOrigins: hosts }, true)
  const respond = (request: Request): Response | Promise<Response> =>
    new URL(request.url).pathname.replace(/\/$/, "") === PATH
      ? handler.fetch(request)
      : errorResponse(404, `The MCP endpoint is ${PATH}.`)
  server.on("request", getRequestListener(respond, { overrideGlobalObjects: false }))
  return {
    url: `http://${isEveryAddress ? "127.0.0.1" : hostnameOf(address)}:${port}${PATH}`,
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
