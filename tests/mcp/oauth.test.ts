import { once } from "node:events"
import { createServer } from "node:http"
import { StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client"
import { expect, test } from "vitest"
import { defineAuth, reject } from "../../runtime/index.js"
import { admit, createMcpFetchHandler } from "../../runtime/mcp/index.js"
import { codeBlocks, readPage } from "../docs/markdown.js"
import { agentRoute } from "../runtime/routes.js"
import { linkPackages } from "../support/files.js"
import { installedApp } from "../support/toolc.js"
import { authorizationServer } from "./authorization-server.js"
import { deploy } from "./bundled.js"
import { connect } from "./client.js"
import { listen, listenWith } from "./served.js"

const MANUAL = codeBlocks(readPage("docs/mcp.md")).find(({ text }) => text.includes("jwtVerify")).text
const WHO = "/** Who. */\nexport default (_: {}, { principal }: any) => principal.id"

/** The audience has to be known before the server starts. */
async function freePort() {
  const server = createServer().listen(0, "127.0.0.1")
  await once(server, "listening")
  const { port } = server.address()
  await once(server.close(), "close")
  return port
}

function signingIn() {
  const kept = {}
  const keep = (name) => (value) => void Object.assign(kept, { [name]: value })
  const redirectUrl = "http://127.0.0.1/callback"
  const authProvider = {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl] },
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep("discovery"),
    redirectToAuthorization: keep("page"),
  }
  return { kept, authProvider }
}

test.each([
  ["toolc mcp", (root, port) => listen(root, [], port)],
  ["the bundle", (root, port) => listenWith([deploy(root)], [], port)],
])("with the manual's auth, the official client signs in to %s", async (_, start) => {
  const [{ issuer, sign }, port] = [await authorizationServer(), await freePort()]
  const resource = `http://127.0.0.1:${port}/mcp`
  const auth = MANUAL.replace("https://login.example.com", issuer).replace("https://tools.example.com/mcp", resource)
  const root = installedApp({ "src/auth.ts": auth, "src/tools/who.ts": WHO })
  linkPackages(root, ["jose"])
  const { url } = await start(root, port)

  const { kept, authProvider } = signingIn()
  const transport = () => new StreamableHTTPClientTransport(url, { authProvider })
  const first = transport()
  await expect(connect(first)).rejects.toThrow(UnauthorizedError)
  await first.finishAuth((await (await fetch(kept.page)).json()).code)
  expect(await (await connect(transport())).text("who")).toBe("ann")

  async function refusalOf(token) {
    const { status, headers } = await fetch(url, { headers: { authorization: `Bearer ${await token}` } })
    return `${status} ${headers.get("www-authenticate")}`
  }
  expect(await refusalOf(sign(`${issuer}/other`, "orders"))).toMatch(/^401 Bearer .*resource_metadata=/)
  expect(await refusalOf(sign(resource, "news"))).toMatch(/^403 Bearer error="insufficient_scope".*resource_metadata=/)
})

test.each(["", "/api/shop/mcp/"])("the metadata is where a 401 says, if the resource's path is %j", async (path) => {
  const oauth = { authorizationServers: ["https://login.example.com"], resource: `https://tools.example.com${path}` }
  const auth = `import { defineAuth } from "toolc"
    export default defineAuth({ oauth: ${JSON.stringify(oauth)}, authenticate: () => null })`
  const { url } = await listen(installedApp({ "src/auth.ts": auth, "src/tools/who.ts": WHO }))
  const [, named] = /resource_metadata="(.*?)"/.exec((await fetch(url)).headers.get("www-authenticate"))
  expect(await (await fetch(new URL(new URL(named).pathname, url))).json()).toMatchObject({ resource: oauth.resource })
})

test("the fetch handler publishes its own URL, as a proxy's client sees it, and every issuer", async () => {
  const oauth = { authorizationServers: ["https://one.example.com", "https://two.example.com"], scopes: ["orders"] }
  const handler = createMcpFetchHandler(agentRoute({}), { auth: defineAuth({ oauth, authenticate: () => null }) })
  const get = (path, headers) =>
    handler(new Request(`http://tools.example.com${path}`, { headers: { "x-forwarded-proto": "https", ...headers } }))
  const path = "/.well-known/oauth-protected-resource/api/mcp"
  expect((await get("/api/mcp?a=1")).headers.get("www-authenticate")).toContain(
    `scope="orders", resource_metadata="https://tools.example.com${path}"`,
  )
  expect(await (await get(path, { origin: "https://page.example.com" })).json()).toEqual({
    resource: "https://tools.example.com/api/mcp",
    authorization_servers: oauth.authorizationServers,
    scopes_supported: ["orders"],
  })
})

test("a rejection's headers reach the client", async () => {
  const middleware = () => reject(429, "Later.", { headers: { "Retry-After": "5" } })
  const [route, request] = [agentRoute({}), new Request("http://localhost/mcp")]
  const responses = [createMcpFetchHandler(route, { middleware })(request), admit(route, request, { middleware })]
  for (const { status, headers } of await Promise.all(responses))
    expect([status, headers.get("retry-after")]).toEqual([429, "5"])
})

test.each([
  [{ authorizationServers: [undefined] }, "has undefined for a URL"],
  [{ authorizationServers: ["http://login.example.com"] }, "Use https"],
  [{ authorizationServers: ["https://login.example.com"], scopes: ["a b"] }, "scopes as a list of words"],
  [{ issuer: "https://login.example.com" }, 'not "issuer"'],
])("oauth: %j is refused at load", (oauth, error) => {
  expect(() => defineAuth({ oauth, authenticate: () => null })).toThrow(error)
})
