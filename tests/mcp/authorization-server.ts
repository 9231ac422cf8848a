// An OAuth server on the loopback, whose one user agrees to everything.

import { createHash, randomUUID } from "node:crypto"
import { once } from "node:events"
import { createServer } from "node:http"
import { text } from "node:stream/consumers"
import { exportJWK, generateKeyPair, SignJWT } from "jose"
import { onTestFinished } from "vitest"

export async function authorizationServer() {
  const { publicKey, privateKey } = await generateKeyPair("ES256")
  const server = createServer().listen(0, "127.0.0.1")
  onTestFinished(() => server.close().closeAllConnections())
  await once(server, "listening")
  const issuer = `http://127.0.0.1:${server.address().port}`
  const grants = new Map()

  const sign = (aud, scope) =>
    new SignJWT({ iss: issuer, sub: "ann", aud, scope })
      .setProtectedHeader({ alg: "ES256" })
      .setExpirationTime("1h")
      .sign(privateKey)

  const endpoints = {
    "/.well-known/oauth-authorization-server": () => ({
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      registration_endpoint: `${issuer}/register`,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
    }),
    "/.well-known/jwks.json": async () => ({ keys: [await exportJWK(publicKey)] }),
    "/register": (body) => ({ ...JSON.parse(body), client_id: "client" }),
    "/authorize": (_, query) => {
      const code = randomUUID()
      grants.set(code, query)
      return { code }
    },
    "/token": async (body) => {
      const form = new URLSearchParams(body)
      const grant = grants.get(form.get("code"))
      const challenge = createHash("sha256")
        .update(String(form.get("code_verifier")))
        .digest("base64url")
      if (grant?.get("code_challenge") !== challenge) return undefined
      return { token_type: "Bearer", access_token: await sign(form.get("resource"), grant.get("scope")) }
    },
  }

  server.on("request", async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, issuer)
    const answer = await endpoints[pathname]?.(await text(request), searchParams)
    response.writeHead(answer ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(answer ?? {}))
  })
  return { issuer, sign }
}
