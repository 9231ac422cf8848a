// How a request's headers reach the middleware on LangGraph's server.
//
// The server copies `x-` headers into a run's config, stores that with the thread, shows it to the thread's readers and
// merges it into later runs. So before the server sees a request, its headers are replaced by one that holds them all,
// encrypted. Each request overwrites that header, so no run inherits the headers of an earlier one.

import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto"
import { Hono } from "hono/tiny"
import { isRecord } from "../values.js"

const SEALED = "x-toolc-headers"
/** The server itself reads these. */
const OF_THE_SERVER = ["x-api-key", "x-tenant-id", "x-service-key"]
const CIPHER = "aes-256-gcm"
const [IV_BYTES, TAG_BYTES] = [12, 16]
const KEY_OF_PROCESS = randomBytes(32)

/** What `http.app` in `langgraph.json` leads to. */
export function createHttpApp(): object {
  return new Hono().use(sealHeaders)
}

/** A middleware for Hono. An `http.app` of your own must `use` it if the app has a middleware. */
export async function sealHeaders(
  { req }: { readonly req: { raw: Request; readonly path: string } },
  next: () => Promise<void>,
): Promise<Response | undefined> {
  const { raw, path } = req
  if (/^\/(?:threads|runs)(?:\/|$)/.test(path)) {
    if (raw.headers.has("upgrade") && path.endsWith("/stream/events")) {
      return new Response("A run over a WebSocket has no headers for the middleware. Use HTTP.", { status: 403 })
    }
    if (raw.method === "POST") req.raw = await sealed(raw, path.endsWith("/commands"))
  }
  await next()
  return undefined
}

async function sealed(request: Request, isCommand: boolean): Promise<Request> {
  const isForwarded = (name: string): boolean => name.startsWith("x-") && !OF_THE_SERVER.includes(name)
  const given = [...request.headers].filter(([name]) => name !== SEALED)
  const seal = encrypt(JSON.stringify(given.filter(([name]) => isForwarded(name) || name === "user-agent")))
  const headers = new Headers([...given.filter(([name]) => !isForwarded(name)), [SEALED, seal]])
  if (!isCommand) return new Request(request, { headers })

  // The server forwards no header of a command, but it takes the command's config.
  const command = Object(await request.json().catch(() => {}))
  const params = Object(command.params)
  const config = { ...params.config, configurable: { ...params.config?.configurable, [SEALED]: seal } }
  const body = JSON.stringify({ ...command, params: { ...params, config } })
  headers.delete("content-length")
  return new Request(request.url, { method: "POST", headers, body, signal: request.signal })
}

/** The headers of the request that made a run on the server. */
export function sealedHeadersIn(configurable: Record<string, unknown>): Record<string, string> {
  try {
    return Object.fromEntries(JSON.parse(decrypt(String(configurable[SEALED]))))
  } catch {
    throw new Error(
      "The middleware can't be given this request's headers. Copy the build's langgraph.json, or have your own " +
        "http.app use sealHeaders. If the server has several processes, give them the same TOOLC_SECRET.",
    )
  }
}

/** The headers that the user's own process gives a run. */
export function headersIn(configurable: Record<string, unknown>): Record<string, string> {
  const given = Object.entries(isRecord(configurable.headers) ? configurable.headers : {})
  return Object.fromEntries(given.map(([name, value]) => [name.toLowerCase(), String(value)]))
}

function key(): Buffer {
  const secret = process.env.TOOLC_SECRET
  return secret ? createHash("sha256").update(secret).digest() : KEY_OF_PROCESS
}

function encrypt(text: string): string {
  const iv = randomBytes(IV_BYTES)
  const cipher = createCipheriv(CIPHER, key(), iv)
  return Buffer.concat([iv, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString("base64url")
}

function decrypt(text: string): string {
  const bytes = Buffer.from(text, "base64url")
  const decipher = createDecipheriv(CIPHER, key(), bytes.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES })
  decipher.setAuthTag(bytes.subarray(-TAG_BYTES))
  return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]).toString()
}
