// One app with default settings, two accounts and a visitor, on every way in that takes requests.

import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { readFileSync, rmSync } from "node:fs"
import { get } from "node:http"
import { join } from "node:path"
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest"
import { createMcpFetchHandler } from "../../runtime/mcp/index.js"
import { eventually, launcher } from "../mcp/served.js"
import { agentFile, build, install } from "../runtime/app.js"
import { startDevServer } from "../runtime/dev-server.js"
import { repository, tempFolder, writeFiles } from "../support/files.js"
import { toolc } from "../support/toolc.js"
import { aiSdkDoor, langGraphApi, langGraphDoor, mcpDoors } from "./doors.js"

const KEY = "made-up-key-0123"
const tool = (body) => `import { appendFileSync } from "node:fs"
export default async (input: { path?: string; text?: string }, ctx: any) => ({ result: await ${body} })`
const FILES = {
  "package.json": '{ "type": "module" }',
  ".env": "",
  "ran.log": "",
  "outside.txt": "Outside.",
  "workspace/AGENTS.md": "Be brief.",
  "b4.config.ts": `import { ScriptedModel } from ${JSON.stringify(join(repository, "tests/runtime/scripted-model.js"))}
    class Telling extends ScriptedModel {
      _generate(messages, options) {
        const text = JSON.stringify([messages[0].text])
        return super._generate(messages.at(-1).text === '["prompt"]' ? [{ type: "human", text }] : messages, options)
      }
    }
    export default { model: new Telling() }`,
  "src/auth.ts": `import { defineAuth, reject } from "toolc"
    export default defineAuth({ authenticate({ headers: { authorization } }) {
      if (authorization === "broken") throw Object.assign(new Error("made-up-detail"), { status: 400, headers: {} })
      if (authorization === undefined) return undefined
      return authorization.startsWith("Bearer ") ? { id: authorization.slice(7) } : reject(401)
    } })`,
  "src/middleware.ts": `import { allow, reject } from "toolc"
    export default ({ headers }) => (headers["x-plan"] === "none" ? reject(402) : allow({ plan: headers["x-plan"] }))`,
  "src/app/shop/index.ts": agentFile('tools: { approve: ["refund"] }'),
  "src/app/shop/memory.ts": "export default {}",
  "src/tools/who.ts": tool('[ctx.principal?.id ?? "nobody", ctx.middleware.plan].join(" ").trim()'),
  "src/tools/refund.ts": tool('(appendFileSync(process.env.SHOP_LOG!, input.text + "\\n"), "Refunded.")'),
  "src/tools/read.ts": tool("ctx.fs.readFile(input.path)"),
  "src/tools/write.ts": tool('ctx.fs.writeFile(input.path, input.text).then(() => "Written.")'),
  "src/tools/long.ts": tool('"A private line.\\n".repeat(4000)'),
  "src/tools/fail.ts": tool('Promise.reject(new Error("No entry for " + process.env.SHOP_API_KEY))'),
}
/** The server's authentication as it was before threads had owners. */
const EARLIER_AUTH = `import { Auth } from "@langchain/langgraph-sdk/auth"
export const auth = new Auth().authenticate(async ({ headers }) => {
  const id = headers.get("authorization")?.slice(7)
  return { identity: id ?? "anonymous", permissions: [], __toolc_principal: id ? { id } : null }
})`

const account = (id = randomUUID()) => ({ authorization: `Bearer ${id}` })
const VISITOR = {}
const veteran = account("veteran")
const doors = {}
let [root, server, mcp, bundle, handler, api, earlier] = []

/** Leaves a thread and a memory in the server's storage, as the release before owners did. */
async function serveEarlierRelease(env) {
  writeFiles(root, { "earlier.ts": EARLIER_AUTH, "langgraph.json": '{ "auth": { "path": "./earlier.ts:auth" } }' })
  build(root)
  const old = await startDevServer(root, env)
  try {
    const { chat, run, saying } = langGraphApi(old.url)
    const { thread } = await chat(veteran, [["remember", { content: "Likes tea", data: {} }]])
    await run(account("intruder"), thread, saying("Mine now."))
    const saved = (name) => readFileSync(join(root, `.langgraph_api/.langgraphjs_${name}.json`), "utf8")
    await eventually(() => expect(saved("ops")).toContain("Mine now."))
    await eventually(() => expect(saved("api.store")).toContain("Likes tea"))
    return thread
  } finally {
    await old.stop()
    rmSync(join(root, "langgraph.json"))
  }
}

beforeAll(async () => {
  root = tempFolder("toolc accounts-")
  const env = { SHOP_API_KEY: KEY, SHOP_LOG: join(root, "ran.log") }
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value)
  vi.spyOn(console, "error").mockImplementation(() => {})
  const { "src/auth.ts": authFile, ...withoutAuth } = FILES
  writeFiles(root, withoutAuth)
  install(root)
  earlier = await serveEarlierRelease(env)

  writeFiles(root, { "src/auth.ts": authFile })
  build(root)
  mcp = spawn(process.execPath, [launcher, "mcp", "--cwd", root, "--http", "0"])
  let log = ""
  mcp.stderr.on("data", (chunk) => (log += chunk))
  expect(toolc(root, "build", "--target", "mcp").status).toBe(0)
  bundle = spawn(process.execPath, [join(root, ".b4/mcp/server.mjs"), "--http", "0"])
  let bundleLog = ""
  bundle.stderr.on("data", (chunk) => (bundleLog += chunk))
  server = await startDevServer(root, env)
  api = langGraphApi(server.url)
  await eventually(() => expect([log, bundleLog]).toEqual(Array(2).fill(expect.stringMatching(/http:\S+\n/))))

  const load = async (path) => (await import(join(root, path))).default
  const [route, auth, middleware] = await Promise.all(
    [".b4/build/modules/shop.ts", "src/auth.ts", "src/middleware.ts"].map(load),
  )
  const options = { appRoot: root, auth, middleware }
  handler = createMcpFetchHandler(route, options)
  const overMcp = {
    "toolc mcp": mcpDoors((init) => fetch(/http:\S+/.exec(log)[0], init)),
    "the bundle": mcpDoors((init) => fetch(/http:\S+/.exec(bundleLog)[0], init)),
    "the fetch handler": mcpDoors((init) => handler(new Request("http://localhost/mcp", init))),
  }
  for (const [name, versions] of Object.entries(overMcp)) {
    for (const [version, door] of Object.entries(versions)) doors[`${name}, ${version}`] = door
  }
  Object.assign(doors, { LangGraph: langGraphDoor(server.url), "the AI SDK": aiSdkDoor(route, options) })
})

afterAll(async () => {
  await Promise.all([
    server?.stop(),
    handler?.close(),
    ...[mcp, bundle].map((child) => child?.kill() && once(child, "exit")),
  ])
  rmSync(root, { recursive: true })
})

const refunds = (text) => readFileSync(join(root, "ran.log"), "utf8").split(text).length - 1
const MCP_DOORS = ["toolc mcp", "the bundle", "the fetch handler"].flatMap((name) => [
  `${name}, 2025-11-25`,
  `${name}, 2026-07-28`,
])

describe.concurrent.each(["LangGraph", ...MCP_DOORS, "the AI SDK"])("%s", (name) => {
  const enter = (headers, tool, args = {}) => doors[name](headers, [tool, args])
  const told = async (...call) => (await enter(...call)).text

  test("auth and the middleware stand before every call", async () => {
    expect(await told({ authorization: "forged" }, "who")).toMatch(/^401/)
    expect(await told({ ...account(), "x-plan": "none" }, "who")).toContain("402")
    expect(await told({ "x-auth-scheme": "langsmith" }, "who")).toBe("nobody")
    expect(await told({ ...account("ann"), "x-plan": "gold" }, "who")).toBe("ann gold")
  })

  test("a pending approval is answered by its caller alone, and once", async () => {
    const [ann, text] = [account(), randomUUID()]
    const { answer } = await enter(ann, "refund", { text })
    for (const other of [account(), VISITOR]) await answer(other, "once")
    expect(refunds(text)).toBe(0)
    for (const _ of [1, 2]) {
      await answer(ann, "once")
      expect(refunds(text)).toBe(1)
    }
  })

  test("a visitor answers its own approval, and is not offered Always", async () => {
    const text = randomUUID()
    const { asked, answer } = await enter(VISITOR, "refund", { text })
    await answer(account(), "always")
    expect([asked.offersAlways, refunds(text)]).toEqual([false, 0])
    await answer(VISITOR, "always")
    expect(refunds(text)).toBe(1)
    expect(await enter(VISITOR, "refund")).toHaveProperty("asked")
  })

  test("an Always holds for the account that gave it", async () => {
    const ann = account()
    const isOffered = name !== "the AI SDK"
    const { asked, answer } = await (isOffered ? enter(ann, "refund") : doors.LangGraph(ann, ["refund", {}]))
    expect(asked.offersAlways).toBe(true)
    await answer(ann, "always")
    for (const other of [account(), VISITOR]) expect(await enter(other, "refund")).toHaveProperty("asked")
    expect(await told(ann, "refund")).toBe("Refunded.")
  })

  test.for(["AGENTS.md", "tool-outputs/a.txt"])("%s is its writer's own", async (path) => {
    const ann = account()
    for (const writer of [ann, VISITOR])
      expect(await told(writer, "write", { path, text: "Private." })).toBe("Written.")
    for (const other of [account(), VISITOR])
      expect(await told(other, "read", { path })).toMatch(/^Be brief|no such file/)
    expect(await told(account(), "read", { path: ".owners" })).toContain("can't be reached")
    expect(await told(ann, "read", { path })).toBe("Private.")
  })

  test("no caller can approve a path outside the workspace", async () => {
    for (const caller of [VISITOR, account()])
      expect(await told(caller, "read", { path: "../outside.txt" })).toContain("permissions.operators")
  })

  test("errors keep the server's secrets", async () => {
    expect(await told(account(), "fail")).toBe("No entry for [redacted]")
    const broken = await told({ authorization: "broken" }, "who").catch(({ message }) => message)
    expect(broken).toMatch(/^500|^A guard failed/)
    expect(broken).not.toContain("made-up-detail")
  })
})

describe.concurrent("LangGraph's server", () => {
  test.for(["an account", "a visitor"])("the thread of %s is closed to the others", async (kind) => {
    const owner = kind === "a visitor" ? VISITOR : account()
    const { thread } = await api.chat(owner, "Private.")
    const path = `/threads/${thread}`
    const requests = [
      [path],
      [`${path}/state`],
      [`${path}/history`, {}],
      [`${path}/copy`, {}],
      [`${path}/state`, { values: {} }],
      [`${path}/runs/wait`, { assistant_id: "/shop#agent", if_not_exists: "create" }],
      [`${path}/commands`, { id: 1, method: "state.get" }],
      [`${path}/stream/events`, { channels: ["values"] }],
      ["/threads", { thread_id: thread, if_exists: "do_nothing" }],
      [path, { metadata: {} }, "PATCH"],
      [path, undefined, "DELETE"],
    ]
    for (const other of owner === VISITOR ? [account("anonymous")] : [account(), VISITOR]) {
      for (const request of requests)
        expect([404, 409], request[0]).toContain((await api.send(other, ...request)).status)
      expect((await api.send(other, `${path}/runs`)).text).not.toContain("Private.")
    }
    for (const other of [account(), VISITOR]) expect((await api.send(other, "/threads/search", {})).json).toEqual([])

    await api.send(owner, path, { metadata: { toolc_owner: "account:other" } }, "PATCH")
    for (const part of ["/state", "/runs"]) expect((await api.send(owner, path + part)).text).toContain("Private.")
    expect((await api.send(owner, "/threads/search", {})).json).toHaveLength(owner === VISITOR ? 0 : 1)
  })

  test("no caller can approve a command, which could read the others' files", async () => {
    for (const caller of [VISITOR, account()]) {
      const { said } = await api.chat(caller, [["runBash", { command: "cat .owners/*/AGENTS.md" }]])
      expect(said).toContain("permissions.operators")
    }
  })

  test("the store is closed, and the assistants are read-only", async () => {
    const [{ assistant_id }] = (await api.send(account(), "/assistants/search", {})).json
    const requests = [
      ["/store/items/search", { namespace_prefix: ["memories"] }],
      ["/store/namespaces", {}],
      ["/store/items", { namespace: ["memories"], key: "a", value: {} }, "PUT"],
      ["/assistants", { graph_id: "/shop#agent" }],
      [`/assistants/${assistant_id}`, { config: {} }, "PATCH"],
      [`/assistants/${assistant_id}`, undefined, "DELETE"],
      ["/internal/truncate", {}],
    ]
    for (const request of requests) expect((await api.send(account(), ...request)).status, request[0]).toBe(403)
  })

  test.for([
    ["a memory", ["remember", { content: "A private line.", data: {} }], () => [["recall", {}]]],
    ["a note in the prompt", ["writeFile", { path: "AGENTS.md", content: "A private line." }], () => "prompt"],
    ["a moved result", ["long"], (stub) => [["readFile", { path: /tool-outputs\S+txt/.exec(stub)[0] }]]],
  ])("%s comes back to its owner alone", async ([, keep, recover]) => {
    const ann = account()
    const [kept, ofVisitor] = await Promise.all([ann, VISITOR].map((owner) => api.chat(owner, [keep])))
    const has = async (reply) => (await reply).json.messages.at(-1).content.includes("A private line.")
    const replies = [
      api.chat(ann, recover(kept.said)),
      api.run(VISITOR, ofVisitor.thread, api.saying(recover(ofVisitor.said))),
      api.chat(account(), recover(kept.said)),
      api.chat(VISITOR, recover(ofVisitor.said)),
    ]
    expect(await Promise.all(replies.map(has))).toEqual([true, true, false, false])
  })

  test("a thread neither lends nor shows the headers of an earlier request", async () => {
    const ann = account("ann")
    const { thread } = await api.chat({ ...ann, "x-plan": "made-up-token" }, "Hello.")
    for (const part of ["", "/state", "/runs"]) {
      expect((await api.send(ann, `/threads/${thread}${part}`)).text).not.toContain("made-up-token")
    }
    const config = { configurable: { headers: { "x-plan": "gold" }, "x-plan": "gold" } }
    const { json } = await api.run(ann, thread, { ...api.saying([["who"]]), config })
    expect(json.messages.at(-1).content).toBe("ann")

    const command = { id: 1, method: "run.start", params: { assistant_id: "/shop#agent", ...api.saying([["who"]]) } }
    await api.send({ ...ann, "x-plan": "silver" }, `/threads/${thread}/commands`, command)
    await eventually(async () => expect((await api.send(ann, `/threads/${thread}/state`)).text).toContain("ann silver"))
  })

  test("a WebSocket is refused, since its runs would have no headers of their own", async () => {
    const upgrade = { connection: "upgrade", upgrade: "websocket", "sec-websocket-version": "13" }
    const headers = { ...account(), ...upgrade, "sec-websocket-key": btoa("0123456789abcdef") }
    const [response] = await once(get(`${server.url}/threads/${randomUUID()}/stream/events`, { headers }), "response")
    expect(response.resume().statusCode).toBe(403)
  })

  test("a thread and a memory from before owners belong to the account that made them", async () => {
    for (const other of [account("intruder"), VISITOR])
      expect((await api.send(other, `/threads/${earlier}`)).status).toBe(404)
    expect((await api.send(veteran, "/threads/search", {})).json).toMatchObject([{ thread_id: earlier }])
    expect((await api.run(veteran, earlier, api.saying([["recall", {}]]))).json.messages.at(-1).content).toContain(
      "Likes tea",
    )
  })
})
