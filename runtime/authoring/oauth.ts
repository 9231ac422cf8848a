import { isRecord } from "../values.js"

/** What an MCP server publishes about itself as a protected resource (RFC 9728). */
export interface OAuthSettings {
  /** The URL of each issuer whose tokens `authenticate` takes. */
  readonly authorizationServers: readonly string[]
  /** The scopes that a client should ask for. */
  readonly scopes?: readonly string[]
  /** The server's public URL, which is its tokens' audience. The default is the URL of each request. */
  readonly resource?: string
}

const SCOPE = /^[!#-[\]-~]+$/
const LOOPBACK = ["localhost", "127.0.0.1"]

/** Throws on settings that no client could sign in with, such as those of a variable that is not set. */
export function checkOAuth(oauth: unknown): void {
  const fault = oauth === undefined ? undefined : faultIn(oauth)
  if (fault) throw new Error(`The auth's oauth ${fault}.`)
}

function faultIn(oauth: unknown): string | undefined {
  const { authorizationServers: issuers, scopes = [], resource, ...strays } = isRecord(oauth) ? oauth : ({} as never)
  const [stray] = Object.keys(strays)
  if (stray) return `takes { authorizationServers, scopes, resource }, and not "${stray}"`
  if (!Array.isArray(issuers) || issuers.length === 0) return "needs authorizationServers, a list of URLs"
  const unusable = [...issuers, ...(resource === undefined ? [] : [resource])].filter((url) => !isSecureUrl(url))
  if (unusable.length > 0) {
    return `has ${JSON.stringify(unusable[0])} for a URL. Use https, or http on the loopback, with no query or fragment`
  }
  const areScopes = Array.isArray(scopes) && scopes.every((scope) => typeof scope === "string" && SCOPE.test(scope))
  return areScopes ? undefined : "takes scopes as a list of words, without spaces or quotes"
}

function isSecureUrl(url: unknown): boolean {
  if (typeof url !== "string" || !URL.canParse(url) || /[?#]/.test(url)) return false
  const { protocol, hostname } = new URL(url)
  return protocol === "https:" || (protocol === "http:" && LOOPBACK.includes(hostname))
}
