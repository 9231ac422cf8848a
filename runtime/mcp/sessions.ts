// Sessions of the 2025 protocol. Its questions, cancellations and notices of change need one. The 2026 protocol has none.

import {
  type HandleRequestOptions,
  isInitializeRequest,
  type McpServer,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server"
import type { Owner } from "../admission/owner.js"
import { deliverInOwnContext } from "./own-context.js"
import { errorResponse } from "./responses.js"

/** Clients seldom end their sessions, so past this number the one that has been idle longest is closed. */
const MAX_SESSIONS = 1000

interface Session {
  readonly owner: Owner | undefined
  credentials?: string
  readonly server: McpServer
  readonly transport: WebStandardStreamableHTTPServerTransport
}

export class Sessions {
  /** By id, in the order of their last use. */
  readonly #open = new Map<string, Session>()
  /** Starts the id of each session that began here, so that one which has ended is told from another process's. */
  #mark: string | undefined

  constructor(
    private readonly createServer: () => McpServer,
    private readonly isOnlyProcess: boolean,
  ) {}

  /** Gives nothing for a request that is to be served outside any session. A session serves only its owner. */
  handle(request: Request, options: HandleRequestOptions, owner?: Owner): Promise<Response> | Response | undefined {
    if (isInitializeRequest(options.parsedBody)) return this.#start(request, options, owner)
    const id = request.headers.get("mcp-session-id")
    const session = this.#open.get(id ?? "")
    if (id === null) return undefined
    const isOwn = this.isOnlyProcess || (this.#mark !== undefined && id.startsWith(this.#mark))
    if (!isOwn) return undefined
    if (!session || session.owner !== owner) return errorResponse(404, "The session has ended. Start another.", -32001)
    if (request.method === "POST") session.credentials = credentialsOf(request)
    this.#open.delete(id)
    this.#open.set(id, session)
    return session.transport.handleRequest(request, options)
  }

  /** Serves a request without running the guards, if its headers equal those that they last admitted to its session. */
  continueAsBefore(request: Request, options: HandleRequestOptions): Promise<Response> | undefined {
    const session = this.#open.get(request.headers.get("mcp-session-id") ?? "")
    return session?.credentials === credentialsOf(request)
      ? session.transport.handleRequest(request, options)
      : undefined
  }

  announceChange(): void {
    // A client that has gone needs no notice.
    for (const { server } of this.#open.values()) server.server.sendToolListChanged().catch(() => {})
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.values()].map(({ server }) => server.close()))
  }

  async #start(request: Request, options: HandleRequestOptions, owner: Owner | undefined): Promise<Response> {
    // Workers give no random values while a module loads.
    this.#mark ??= crypto.randomUUID()
    const server = this.createServer()
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => `${this.#mark}.${crypto.randomUUID()}`,
      onsessioninitialized: async (id) => {
        this.#open.set(id, { owner, server, transport })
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

/** Any header may be one, unless it describes the message itself. */
function credentialsOf({ headers }: Request): string {
  return JSON.stringify([...headers].filter(([name]) => !/^(?:content-|accept|mcp-)/.test(name)))
}
