// Sessions of the 2025 protocol. Its questions, cancellations and notices of change need one. The 2026 protocol has none.

import {
  type HandleRequestOptions,
  isInitializeRequest,
  type McpServer,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server"
import { deliverInOwnContext } from "./own-context.js"
import { errorResponse } from "./responses.js"

/** Clients seldom end their sessions, so the one that has been idle longest makes room. */
const MAX_SESSIONS = 1000

interface Session {
  readonly server: McpServer
  readonly transport: WebStandardStreamableHTTPServerTransport
}

export class Sessions {
  /** By id, in the order of their last use. */
  readonly #open = new Map<string, Session>()

  constructor(
    private readonly createServer: () => McpServer,
    private readonly isOnlyProcess: boolean,
  ) {}

  /** Gives nothing for a request that is to be served outside any session. */
  handle(request: Request, options: HandleRequestOptions): Promise<Response> | Response | undefined {
    if (isInitializeRequest(options.parsedBody)) return this.#start(request, options)
    const response = this.continue(request, options)
    // Where several processes serve, the session may well be another's.
    if (response || !this.isOnlyProcess || !request.headers.has("mcp-session-id")) return response
    return errorResponse(404, "The session has ended. Start another.", -32001)
  }

  /** Gives nothing unless the request names an open session. */
  continue(request: Request, options: HandleRequestOptions): Promise<Response> | undefined {
    const id = request.headers.get("mcp-session-id") ?? ""
    const session = this.#open.get(id)
    if (!session) return undefined
    this.#open.delete(id)
    this.#open.set(id, session)
    return session.transport.handleRequest(request, options)
  }

  announceChange(): void {
    // A client that has gone needs no notice.
    for (const { server } of this.#open.values()) server.server.sendToolListChanged().catch(() => {})
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.values()].map(({ server }) => server.close()))
  }

  async #start(request: Request, options: HandleRequestOptions): Promise<Response> {
    const server = this.createServer()
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: async (id) => {
        this.#open.set(id, { server, transport })
        server.server.onclose = () => this.#open.delete(id)
        const [idlest] = this.#open.values()
        if (this.#open.size > MAX_SESSIONS) await idlest?.server.close().catch(() => {})
      },
    })
    await server.connect(transport)
    deliverInOwnContext(transport)
    return transport.handleRequest(request, options)
  }
}
