// What holds with no setting turned on, at the lowest layer that shows it.

import { existsSync, readdirSync, symlinkSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { Command, MemorySaver } from "@langchain/langgraph"
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest"
import { allow, defineAuth } from "../../runtime/index.js"
import { createGraph } from "../../runtime/langgraph/index.js"
import { offload } from "../../runtime/langgraph/offload.js"
import { graphPipeline } from "../../runtime/langgraph/options.js"
import { createMcpFetchHandler } from "../../runtime/mcp/index.js"
import { commandPattern } from "../../runtime/permissions/commands.js"
import { createRuntimeContext, createTools } from "../../runtime/pipeline/index.js"
import { workspaceOf } from "../../runtime/pipeline/workspace.js"
import { withoutSecrets } from "../../runtime/secrets.js"
import { agentRoute, captureWarnings, spyTool } from "../runtime/routes.js"
import { dispatch, script } from "../runtime/script.js"
import { ScriptedModel } from "../runtime/scripted-model.js"
import { tempApp } from "../support/toolc.js"

afterEach(() => vi.unstubAllEnvs())

const thread = { configurable: { thread_id: "1" } }
const graphOf = (route, options) =>
  createGraph(route, { appRoot: tempApp(), model: new ScriptedModel(), checkpointer: new MemorySaver(), ...options })
const saying = (...calls) => ({ messages: [script(calls)] })
const replyOf = async (run) => (await run).messages.at(-1).text

describe("an app's guards", () => {
  const who = spyTool((_input, { principal }) => principal?.id ?? "nobody")
  const guarded = agentRoute({ who }, {}, { guards: ["auth", "middleware"] })
  const [auth, middleware] = [defineAuth({ authenticate: () => ({ id: "ann" }) }), () => allow()]
  const forged = {
    graph_id: "g",
    assistant_id: "a",
    thread_id: "1",
    langgraph_auth_user: { id: "ann", identity: "ann" },
  }

  test("the fetch handler needs each, or false in its place", () => {
    expect(() => createMcpFetchHandler(guarded, { middleware })).toThrow("auth: false")
    expect(() => createMcpFetchHandler(guarded, { auth })).toThrow("middleware: false")
    createMcpFetchHandler(guarded, { auth: false, middleware })
  })

  test("a host without requests needs what they gave, and not the guards themselves", async () => {
    const [tool] = createTools(guarded, { middleware: false })
    await expect(tool.call({})).rejects.toThrow("auth: false")
    expect((await tool.call({}, { principal: { id: "ann" } })).output).toBe("ann")
    expect(() => createRuntimeContext(guarded, { principal: undefined, middleware })).toThrow("admit()")
  })

  test("a graph refuses a server that does not apply the auth", async () => {
    const graph = await graphOf(guarded, { auth, middleware: false })
    await expect(graph.invoke(saying(["who"]), { configurable: forged })).rejects.toThrow("does not apply it")
    expect(await replyOf(graph.invoke(saying(["who"]), thread))).toBe("ann")
  })

  test("on a server, the config names the principal only if the server has an auth of its own", async () => {
    const run = async (options) =>
      (await graphOf(agentRoute({ who }), options)).invoke(saying(["who"]), { configurable: forged })
    expect([await replyOf(run({})), await replyOf(run({ serverAuth: true }))]).toEqual(["nobody", "ann"])
  })
})

describe("an approval", () => {
  test("a parent's gates bind its child's child", async () => {
    const tools = { refund: spyTool(), deploy: spyTool() }
    const parentOf = (pathname) => ({
      subagents: { child: { pathname } },
      capabilities: { direct: ["task"], dispatched: ["task"] },
    })
    const routes = {
      "/middle": async () => agentRoute({}, {}, { pathname: "/middle", ...parentOf("/last") }),
      "/last": async () => agentRoute(tools, {}, { pathname: "/last" }),
    }
    const gates = { approve: ["refund"], constrain: { deploy: (_args, { routeId }) => `Not under ${routeId}.` } }
    const graph = await graphOf(agentRoute({}, { tools: gates }, parentOf("/middle")), { routes })
    const paused = await graph.invoke(
      saying(dispatch("child", [dispatch("child", [["refund"]], [["deploy"]])])),
      thread,
    )
    expect([paused.__interrupt__[0].value.detail.toolName, tools.refund.run.mock.calls]).toEqual(["refund", []])
    expect(await replyOf(graph.invoke(new Command({ resume: "once" }), thread))).toBe("Not under /shop.")
    expect([tools.refund.run.mock.calls.length, tools.deploy.run.mock.calls.length]).toEqual([1, 0])
  })

  test("a needsApproval that throws denies, and one beside a constraint still asks", async () => {
    captureWarnings()
    const tools = {
      a: spyTool(undefined, { needsApproval: () => JSON.parse("{") }),
      b: spyTool(undefined, { needsApproval: true }),
    }
    const [a, b] = createTools(agentRoute(tools, { tools: { constrain: { b: () => true } } }), { appRoot: tempApp() })
    expect(await a.call({}, { decision: "once" })).toMatchObject({ status: "denied" })
    expect(await b.approvalFor({})).toMatchObject({ kind: "tool" })
  })

  test("Always on a file covers that file, and is not offered for reading a folder", async () => {
    const read = spyTool(({ path }, { fs }) => fs.readFile(path))
    const appRoot = tempApp({ "workspace/a": "", "notes.txt": "Notes.", ".env": "" })
    const [tool] = createTools(agentRoute({ read }), { appRoot })
    const approver = { ask: vi.fn(() => "always") }
    for (const path of ["../notes.txt", ".."]) await tool.call({ path }, { approver })
    expect(approver.ask.mock.calls.map(([{ allowAlways }]) => allowAlways)).toEqual([undefined, false])
    const outcomes = await Promise.all(["../notes.txt", "../.env"].map((path) => tool.call({ path })))
    expect(outcomes.map(({ status }) => status)).toEqual(["completed", "denied"])
  })

  test("Always on a command never stops at an option", () => {
    expect(["git log -3", "sh -c make"].map(commandPattern)).toEqual(["git log", "sh -c make"])
  })

  test("a candidate memory is refused at load", async () => {
    await expect(graphOf(agentRoute({}), { config: { memory: { writes: "candidate" } } })).rejects.toThrow(
      "memory.writes",
    )
  })

  test("notes that are not writable can't be written", async () => {
    const { fs } = createRuntimeContext(agentRoute({}), {
      appRoot: tempApp(),
      config: { agentsMd: { writable: false } },
    })
    await expect(fs.writeFile("a/../AGENTS.md", "")).rejects.toThrow("not writable")
  })
})

describe("secrets", () => {
  test.each([
    ['bad header "Bearer made-up/key\nx"', 'bad header "Bearer [redacted]\nx"'],
    ["GET /a?k=made-up%2Fkey", "GET /a?k=[redacted]"],
    ["password made-up-password failed", "password [redacted] failed"],
    ["no route to https://ann:p@ss@db.test/a@b", "no route to https://[redacted]@db.test/a@b"],
    ["https://api.test/v1?q=tea&api_key=abc", "https://api.test/v1?q=tea&api_key=[redacted]"],
    ["true: 100000 tokens for ann@shop.test", "true: 100000 tokens for ann@shop.test"],
  ])("the message %j", (message, expected) => {
    const env = { SHOP_KEY: "made-up/key", DB: "pg://a:made-up-password@db/", USE_AUTH: "true", MAX_TOKENS: "100000" }
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value)
    expect(withoutSecrets(message)).toBe(expected)
  })

  test("a workflow's error has none", async () => {
    const workflow = () => Promise.reject(new Error("no route to pg://ann:made-up@db"))
    const graph = await graphOf(agentRoute({}, {}, { kind: "workflow", entry: { workflow } }))
    await expect(graph.invoke({}, thread)).rejects.toThrow("no route to pg://[redacted]@db")
  })

  test("the error of a permission store goes only to the log", async () => {
    const log = vi.spyOn(console, "error").mockImplementation(() => {})
    onTestFinished(() => log.mockRestore())
    const store = { load: () => Promise.reject(new Error("table rules is missing")) }
    const [tool] = createTools(agentRoute({ act: spyTool() }), { config: { permissions: { store } } })
    expect((await tool.call({})).text).toBe("A guard failed. See the server's log.")
    expect(log.mock.calls[0][0]).toContain("table rules is missing")
  })

  test("a command gets the plain variables, and those that the config names", async () => {
    for (const name of ["HOME", "SHOP_REGION", "SHOP_OTHER"]) vi.stubEnv(name, "set")
    const config = { bash: { env: ["SHOP_REGION"] }, permissions: { mode: "bypass" } }
    const route = agentRoute({}, {}, { capabilities: { direct: ["runBash"], dispatched: [] } })
    const graph = await graphOf(route, { appRoot: tempApp({ "workspace/a": "" }), config })
    const run = graph.invoke(saying(["runBash", { command: "echo $HOME,$SHOP_REGION,$SHOP_OTHER" }]), thread)
    expect(JSON.parse(await replyOf(run)).stdout).toBe("set,set,\n")
  })
})

test("a link leads to no other owner's files, and a principal of null is a visitor in any app", async () => {
  const appRoot = tempApp({ "workspace/notes.md": "Be brief.", "workspace/cache/a": "" })
  symlinkSync("notes.md", join(appRoot, "workspace/AGENTS.md"))
  symlinkSync("cache", join(appRoot, "workspace/tool-outputs"))
  const fsOf = (principal) => createRuntimeContext(agentRoute({}), { appRoot, principal }).fs
  for (const writer of [fsOf({ id: "ann" }), fsOf(null)]) {
    for (const path of ["notes.md", "cache/b"]) await writer.writeFile(path, "Private.")
    expect([await writer.readFile("AGENTS.md"), await writer.listDir("tool-outputs")]).toEqual(["Private.", ["b"]])
  }
  expect([await fsOf().readFile("notes.md"), await fsOf().listDir("cache")]).toEqual(["Be brief.", ["a"]])
  await expect(fsOf({ id: "bob" }).readFile("cache/b")).rejects.toThrow("no such file")
})

test("moved results go when they are old or too many, whoever owns them, and other files stay", async () => {
  const workspace = workspaceOf(tempApp({ "workspace/tool-outputs/mine.txt": "" }))
  const moved = () => readdirSync(workspace.root, { recursive: true }).filter((path) => /-\w{12}\.txt$/.test(path))
  const move = (owner, more) =>
    offload("x".repeat(100), workspace, owner, { offloadThresholdChars: 1, gcThrottleMs: 0, ...more })
  for (const owner of [undefined, "account:ann"]) await move(owner)
  for (const path of [...moved(), "tool-outputs/mine.txt"]) utimesSync(join(workspace.root, path), 0, 0)
  await move("account:bob")
  expect(moved()).toHaveLength(1)
  for (const _ of [1, 2, 3]) await move("account:bob", { maxBytes: 250 })
  expect([moved().length, existsSync(join(workspace.root, "tool-outputs/mine.txt"))]).toEqual([2, true])
})

test.each([
  [undefined, [false, false, false, true]],
  [["ann"], [true, false, false, true]],
  ["all", [true, true, false, true]],
])("with the operators %j, only they and the local user may approve an outside path", async (operators, expected) => {
  const route = agentRoute({ read: spyTool((_, { fs }) => fs.readFile("../a.txt")) }, {}, { guards: ["auth"] })
  const app = { appRoot: tempApp({ "a.txt": "" }), config: { permissions: { operators } } }
  const callers = [{ principal: { id: "ann" } }, { principal: { id: "bob" } }, { principal: null }, { auth: false }]
  const calls = callers.map((caller) =>
    createTools(route, { ...app, ...caller })[0].call({}, { approver: { ask: () => "once" } }),
  )
  expect((await Promise.all(calls)).map(({ status }) => status === "completed")).toEqual(expected)
})

test("operators of another form are refused at load", () => {
  expect(() => createTools(agentRoute({}), { config: { permissions: { operators: "ann" } } })).toThrow("must list")
})

test("serverAuth: false leaves a visitor of an app with auth a visitor", () => {
  const route = agentRoute({}, {}, { guards: ["auth"] })
  expect(graphPipeline(route, { serverAuth: false }).ownerOf({}, "thread")).toBe("visitor:thread")
})

test("a server that has a middleware and no auth says that its threads are open", async () => {
  const warn = captureWarnings()
  const graph = await createGraph(agentRoute({}), { model: new ScriptedModel(), middleware: () => allow() })
  await graph.invoke(saying(), { configurable: { graph_id: "g", assistant_id: "a" } }).catch(() => {})
  expect(warn).toHaveBeenCalledWith(expect.stringContaining("can list and read every thread"))
})
