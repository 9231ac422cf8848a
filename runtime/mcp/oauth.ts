// How a client finds out where to sign in: the server's metadata as a protected resource, and the refusals that name it.

import {
  type AuthMetadataOptions,
  bearerAuthChallengeResponse,
  buildOAuthProtectedResourceMetadata,
  getOAuthProtectedResourceMetadataUrl,
  OAuthError,
  OAuthErrorCode,
  type OAuthMetadata,
  oauthMetadataResponse,
} from "@modelcontextprotocol/server"
import type { OAuthSettings } from "../authoring/oauth.js"
import type { Rejection } from "./source.js"

/** The endpoint's own path follows it. */
export const METADATA_PATH = "/.well-known/oauth-protected-resource"

/** Gives nothing for a request of any other path. */
export function metadataResponse(oauth: OAuthSettings, request: Request): Response | undefined {
  const url = publicUrlOf(request)
  if (!`${url.pathname}/`.startsWith(`${METADATA_PATH}/`)) return undefined
  url.pathname = url.pathname.slice(METADATA_PATH.length)
  const options: AuthMetadataOptions = {
    resourceServerUrl: url,
    scopesSupported: oauth.scopes && [...oauth.scopes],
    // For a resource's metadata, the SDK reads only these members.
    oauthMetadata: { issuer: oauth.authorizationServers[0] } as OAuthMetadata,
  }
  if (request.method !== "GET") return oauthMetadataResponse(request, options)
  // The SDK's own response has room for one issuer.
  const own = { resource: oauth.resource ?? url.href, authorization_servers: oauth.authorizationServers }
  const headers = { "access-control-allow-origin": "*" }
  return Response.json({ ...buildOAuthProtectedResourceMetadata(options), ...own }, { headers })
}

/** A 401 always names the metadata, and so does a Bearer challenge of the app's own, as for a missing scope. */
export function withChallenge(oauth: OAuthSettings, request: Request, rejection: Rejection): Rejection {
  const own = rejection.headers?.["www-authenticate"]
  if (own === undefined ? rejection.status !== 401 : !/^bearer\b(?!.*\bresource_metadata=)/i.test(own)) return rejection
  const resourceMetadataUrl = getOAuthProtectedResourceMetadataUrl(new URL(oauth.resource ?? publicUrlOf(request)))
  const refusal = new OAuthError(OAuthErrorCode.InvalidToken, "A valid access token is required")
  const challenge =
    own === undefined || /^bearer$/i.test(own)
      ? bearerAuthChallengeResponse(refusal, {
          resourceMetadataUrl,
          requiredScopes: [...(oauth.scopes ?? [])],
        }).headers.get("www-authenticate")
      : `${own}, resource_metadata=${JSON.stringify(resourceMetadataUrl)}`
  return { ...rejection, headers: { ...rejection.headers, "www-authenticate": String(challenge) } }
}

/** A proxy that ends TLS says so in a header. Whoever forges it misleads only their own client. */
function publicUrlOf(request: Request): URL {
  const url = new URL(request.url)
  url.search = ""
  if (/^https\b/i.test(request.headers.get("x-forwarded-proto") ?? "")) url.protocol = "https:"
  return url
}
