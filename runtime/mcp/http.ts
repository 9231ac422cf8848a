// Streamable HTTP on the web's own `Request` and `Response`. Each request passes the checks of its origin and size, then
// the app's auth and middleware, and only then reaches the protocol.

import {
  type AuthInfo,
  createMcpHandler,
  hostHeaderValidationResponse,
  INTERNAL_ERROR,
  isLegacyRequest,
  localhostAllowedOrigins,
  originValidationResponse,
  PARSE_ERROR,
  readRequestBody,
} from "@modelcontextprotocol/server"
import { isRecord } from "../values.js"
import { MAX_MESSAGE_BYTES, TOO_LARGE } from "./limits.js"
import { metadataResponse, withChallenge } from "./oauth.js"
import { errorResponse, rejectionResponse } from "./responses.js"
import { type ServerOptions, serverFactory } from "./server.js"
import { Sessions } from "./sessions.js"
import type { Entrance, HttpRequest, ToolSource } from "./source.js"
import { stackOf } from "./stack.js"

export interface HttpOptions extends ServerOptions {
  /** The host names that a request's `Host` may have. The default is any. */
  readonly allowedHosts?: readonly string[]
  /** The host names of the pages that may send requests. The default is the loopback's. */
  readonly allowedOrigins?: readonly string[]
}

export interface HttpHandler {
  fetch(request: Request): Promise<Response>
  announceChange(): void
  close(): Promise<void>
}

/** `isOnlyProcess` says that a session which is unknown here is unknown everywhere. */
export function createHttpHandler(entrance: Entrance, options: HttpOptions, isOnlyProcess: boolean): HttpHandler {
  const { allowedHosts, allowedOrigins = localhostAllowedOrigins() } = options
  const createServer = serverFactory((ctx) => carriedBy(ctx.http?.authInfo), options, isOnlyProcess)
  const sessions = new Sessions(() => createServer(), isOnlyProcess)
  const stateless = createMcpHandler(({ authInfo }) => createServer(carriedBy(authInfo)))
  /** The last `Host` that passed. It seldom changes. */
  let passedHost: string | null | undefined

  async function respond(request: Request): Promise<Response> {
    const host = request.headers.get("host")
    const misdirected = allowedHosts && host !== passedHost && hostHeaderValidationResponse(request, [...allowedHosts])
    if (misdirected) return misdirected
    passedHost = host
    // The metadata is public, so any page may read it.
    const metadata = entrance.oauth && metadataResponse(entrance.oauth, request)
    if (metadata) return metadata
    const foreign = originValidationResponse(request, [...allowedOrigins])
    if (foreign) return foreign
    const read = await readBody(request)
    if (read.tooLarge) return errorResponse(413, TOO_LARGE)
    const isPost = request.method === "POST"
    const parsedBody = isPost ? parseJson(read.text) : undefined
    if (isPost && parsedBody === undefined) return errorResponse(400, "The body is not JSON.", PARSE_ERROR)

    // A cancellation skips the guards, since a blocked tool would keep them from running.
    const cancelled = isCancellation(parsedBody) && sessions.continueAsBefore(request, { parsedBody })
    if (cancelled) return cancelled

    const admission = await entrance.admit(askedIn(request, parsedBody))
    if ("rejection" in admission) {
      const [{ rejection }, { oauth }] = [admission, entrance]
      return rejectionResponse(oauth ? withChallenge(oauth, request, rejection) : rejection)
    }
    const passed = { parsedBody, authInfo: carrying(admission.source) }
    const inSession =
      mayNeedSession(request, parsedBody) &&
      (await isLegacyRequest(request, parsedBody)) &&
      sessions.handle(request, passed, admission.source.owner)
    return inSession || stateless.fetch(request, passed)
  }

  return {
    fetch: (request) =>
      respond(request).catch((error) => {
        console.error(`toolc: a request failed: ${stackOf(error)}`)
        return errorResponse(500, "The request failed. See the server's log.", INTERNAL_ERROR)
      }),
    announceChange() {
      stateless.notify.toolsChanged()
      sessions.announceChange()
    },
    async close() {
      await Promise.all([stateless.close(), sessions.close()])
    },
  }
}

/** Hosts read a whole body much sooner than a stream, which only a body of unknown size needs. */
async function readBody(request: Request): ReturnType<typeof readRequestBody> {
  const { headers } = request
  const isBounded = !headers.has("transfer-encoding") && !headers.has("content-encoding")
  const length = isBounded ? Number(headers.get("content-length")) : 0
  if (!(length > 0 && length <= MAX_MESSAGE_BYTES)) return readRequestBody(request, MAX_MESSAGE_BYTES)
  const text = await request.text()
  return text.length > MAX_MESSAGE_BYTES ? { tooLarge: true } : { tooLarge: false, text }
}

/** The parts are copied only for a guard that reads them. */
function askedIn(request: Request, body: unknown): HttpRequest {
  return {
    method: request.method,
    get url() {
      const { pathname, search } = new URL(request.url)
      return pathname + search
    },
    get headers() {
      return Object.fromEntries(request.headers)
    },
    body,
  }
}

/** This spares most requests the SDK's classification, which it would repeat. */
function mayNeedSession({ headers }: Request, message: unknown): boolean {
  return headers.has("mcp-session-id") || (isRecord(message) && message.method === "initialize")
}

function isCancellation(message: unknown): boolean {
  return isRecord(message) && message.method === "notifications/cancelled" && !("id" in message)
}

/** `authInfo` is the SDK's one way from a request to its handlers. */
function carrying(source: ToolSource): AuthInfo {
  return { token: "", clientId: "", scopes: [], extra: { source } }
}

function carriedBy(authInfo: AuthInfo | undefined): ToolSource {
  const source = authInfo?.extra?.source
  if (!source) throw new Error("The request was not admitted.")
  return source as ToolSource
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
