import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test, vi } from "vitest"
import { defineMiddleware } from "../../runtime/index.js"
import { createGraph } from "../../runtime/langgraph/index.js"
import { agentFile, buildApp, Thread, toolFile } from "./app.js"
import { agentRoute, spyTool } from "./routes.js"
import { ScriptedModel } from "./scripted-model.js"

const middleware = `import { allow, defineMiddleware, reject } from "toolc"
export default defineMiddleware(async ({ headers, routeId }) =>
  headers["x-user"] ? allow({ user: headers["x-user"].toUpperCase(), routeId }) : reject(401, { error: "Who?" }))`

describe("the tool context", () => {
  test("threadId is the run's, and absent outside a thread", async () => {
    const app = await buildApp({ "src/tools/who.ts": toolFile('return "threadId" in ctx && ctx.threadId') })
    const { graph } = await app.load(".b4/build/shop.ts")
    expect((await new Thread(graph, undefined).say([["who"]])).results).toEqual(["false"])
    expect((await (await app.thread()).say([["who"]])).results).toEqual(["t1"])
  })

  test("progress is an event of the run, with the call's id", async () => {
    const copy = spyTool((_input, { progress }) => progress({ progress: 1, total: 2 }))
    const graph = await createGraph(agentRoute({ copy }), { model: new ScriptedModel() })
    expect((await new Thread(graph, undefined).say([["copy"]])).events).toEqual([
      { name: "b4.progress", value: { toolCallId: "copy-1-0", progress: 1, total: 2 } },
    ])
  })

  test("what the middleware allows reaches the tool, after a resume too, and is in no checkpoint", async () => {
    const app = await buildApp({
      "src/middleware.ts": middleware,
      "src/app/shop/index.ts": agentFile('tools: { approve: ["who"] }'),
      "src/tools/who.ts": toolFile("ran.push(ctx.middleware); return Object.isFrozen(ctx.middleware)"),
    })
    const thread = await app.thread("shop", { headers: { "X-User": "the-clerk" } })
    await thread.say([["who"]])
    expect((await thread.resume("once")).results).toEqual(["true"])
    expect(app.ran[1]).toEqual({ user: "THE-CLERK", routeId: "/shop" })
    const checkpoints = []
    for await (const saved of (await app.graph()).checkpointer.list({})) checkpoints.push(JSON.stringify(saved))
    expect(checkpoints.join()).toContain("who-1-0")
    expect(checkpoints.join()).not.toContain("THE-CLERK")
  })

  test("a rejection ends the run before the model, and stops a resume", async () => {
    const app = await buildApp({
      "src/middleware.ts": middleware,
      "src/app/shop/index.ts": agentFile('tools: { approve: ["pay"] }'),
      "src/tools/pay.ts": toolFile(),
    })
    const stranger = new Thread(await app.graph(), "t1")
    await expect(stranger.say("Hello.")).rejects.toMatchObject({ status: 401, body: { error: "Who?" } })
    expect(app.requests).toEqual([])
    await (await app.thread("shop", { headers: { "x-user": "clerk" } })).say([["pay"]])
    await expect(stranger.resume("once")).rejects.toMatchObject({ name: "RejectedError" })
    expect(app.ran).toEqual([])
  })

  test("a middleware that returns nothing, or has a hook that would never run, is an error", async () => {
    const app = await buildApp({ "src/middleware.ts": "export default () => {}" })
    await expect((await app.thread()).say("Hello.")).rejects.toHaveProperty(
      "cause.message",
      expect.stringContaining("must return allow() or reject()"),
    )
    expect(() => defineMiddleware({ handle() {}, before() {} })).toThrow('"before" is not one')
  })

  test("cancelling the run aborts the tool's signal, and the model is not called again", async () => {
    const app = await buildApp({
      "src/tools/wait.ts": toolFile('await new Promise((done) => (ctx.signal.onabort = done)); ran.push("aborted")'),
    })
    const controller = new AbortController()
    const run = (await app.thread("shop", { signal: controller.signal })).say([["wait"]])
    await vi.waitUntil(() => app.ran.length > 0, 60_000)
    controller.abort()
    await expect(run).rejects.toThrow(/abort/i)
    expect(app.ran).toEqual([{}, "aborted"])
    expect(app.requests).toHaveLength(1)
  })
})

describe("ctx.fs", () => {
  const files = {
    "secret.txt": "secret",
    "workspace-old/notes.txt": "secret",
    "workspace/notes.txt": "inside",
    "src/tools/read.ts": toolFile('return ctx.fs.readFile(input.path).catch(() => "refused")'),
    "src/tools/write.ts": toolFile('return ctx.fs.writeFile(input.path, "é")'),
  }

  test("the workspace is open, through links that stay inside too", async () => {
    const app = await buildApp(files)
    symlinkSync("notes.txt", join(app.root, "workspace/alias.txt"))
    const thread = await app.thread()
    const { results } = await thread.say(
      [["write", { path: "new/deep/a.txt" }]],
      ["new/../new/deep/a.txt", "alias.txt", join(app.root, "workspace/notes.txt")].map((path) => ["read", { path }]),
    )
    expect(results).toEqual(['{"bytesWritten":2}', "é", "inside", "inside"])
  })

  test("a path or a link that leaves it is asked about, though the tool catches errors", async () => {
    const app = await buildApp(files)
    symlinkSync("../secret.txt", join(app.root, "workspace/link.txt"))
    symlinkSync("..", join(app.root, "workspace/up"))
    for (const path of ["../secret.txt", join(app.root, "secret.txt"), "link.txt", "up/secret.txt"]) {
      const thread = await app.thread()
      const detail = {
        operation: "readFile",
        path: join(app.root, "secret.txt"),
        suggestedPattern: join(app.root, "secret.txt"),
      }
      expect((await thread.say([["read", { path }]])).asked).toMatchObject([{ kind: "path", detail }])
      expect((await thread.resume("deny")).results).toEqual(["refused"])
    }
    const thread = await app.thread()
    expect((await thread.say([["read", { path: "../workspace-old/notes.txt" }]])).asked).toHaveLength(1)
    expect((await thread.resume("once")).results).toEqual(["secret"])
  })

  test("a write through a dangling link is asked about, and Always for reading does not cover it", async () => {
    const app = await buildApp(files)
    symlinkSync("../planted.txt", join(app.root, "workspace/dangling.txt"))
    const thread = await app.thread()
    await thread.say([["read", { path: "../secret.txt" }]], [["write", { path: "dangling.txt" }]])
    expect((await thread.resume("always")).asked).toMatchObject([{ detail: { operation: "writeFile" } }])
    const { results } = await thread.resume("deny")
    expect(results[1]).toMatch(/^\[B4_E3001\].*"dangling.txt", outside the workspace/)
    expect(existsSync(join(app.root, "planted.txt"))).toBe(false)
  })

  test("one call's questions each get their own answer, though Always removed the first", async () => {
    const app = await buildApp({ ...files, "src/app/shop/index.ts": agentFile('tools: { approve: ["write"] }') })
    const thread = await app.thread()
    await thread.say([["write", { path: "../secret.txt" }]])
    expect((await thread.resume("always")).asked).toMatchObject([{ kind: "path" }])
    expect((await thread.resume("deny")).results[0]).toContain("outside the workspace")
    expect(readFileSync(join(app.root, "secret.txt"), "utf8")).toBe("secret")
  })

  test("it reads bytes, lists, describes, and refuses a file over the cap", async () => {
    const app = await buildApp({
      ...files,
      "src/tools/probe.ts": toolFile(`const { fs } = ctx
        const failure = (path: string, maxBytes?: number) => fs.readFile(path, { maxBytes }).catch((error) => error.message)
        return [[...await fs.readBinaryFile("big.txt", { maxBytes: 1e6 })].length, await fs.listDir(), await fs.stat("link"),
          await failure("big.txt"), await failure("notes.txt", 2), await failure("none.txt")]`),
    })
    writeFileSync(join(app.root, "workspace/big.txt"), "x".repeat(262_145))
    symlinkSync("notes.txt", join(app.root, "workspace/link"))
    expect(JSON.parse((await (await app.thread()).say([["probe"]])).results[0])).toEqual([
      262_145,
      ["big.txt", "link", "notes.txt"],
      { kind: "symlink", size: 9, executable: false, target: "notes.txt" },
      '"big.txt" has 262145 bytes, over the limit of 262144.',
      '"notes.txt" has 6 bytes, over the limit of 2.',
      '"none.txt": no such file or directory.',
    ])
  })
})

describe("routes that call tools themselves", () => {
  const config = { configurable: { thread_id: "t", headers: { "x-user": "clerk" } } }

  test.each(["workflow", "graph"])("a %s gets ctx.tools: raw results, and local before shared", async (kind) => {
    const app = await buildApp({
      "src/middleware.ts": middleware,
      "src/tools/who.ts": toolFile("return { result: ctx.middleware.user, threadId: ctx.threadId }"),
      "src/tools/where.ts": toolFile('return "shared"'),
      "src/app/flow/tools/where.ts": toolFile('return "local"'),
      "src/app/flow/index.ts": `export async function ${kind}(input, { tools, fs, signal }) {
        const outside = await fs.readFile("../package.json").catch((error) => error.message)
        return { who: await tools.who(input), where: await tools.where({}), outside, aborted: signal.aborted }
      }`,
    })
    expect(await (await app.graph("flow")).invoke({ n: 1 }, config)).toEqual({
      who: { result: "CLERK" },
      where: "local",
      outside: expect.stringMatching(/^\[B4_E3001\]/),
      aborted: false,
    })
    expect(app.ran).toEqual([{ n: 1 }, {}])
  })

  const precompiled = `import { Annotation, StateGraph } from "@langchain/langgraph"
    export const graph = new StateGraph(Annotation.Root({ hasTools: Annotation() }))
      .addNode("look", (_state, config) => ({ hasTools: "tools" in config })).addEdge("__start__", "look").compile()`

  test("the progress of a workflow's tool is an event of the run", async () => {
    const app = await buildApp({
      "src/app/flow/index.ts": "export const workflow = (_input: unknown, ctx) => ctx.tools.copy({})",
      "src/tools/copy.ts": toolFile("ctx.progress?.({ progress: 1, total: 2 })"),
    })
    const events = []
    const stream = await (await app.graph("flow")).stream({}, { ...config, streamMode: "custom" })
    for await (const event of stream) events.push(event)
    expect(events).toEqual([{ name: "b4.progress", value: { progress: 1, total: 2 } }])
  })

  test("a precompiled graph passes through, and gets no ctx.tools", async () => {
    const app = await buildApp({ "src/app/raw/index.ts": precompiled, "src/tools/pay.ts": toolFile() })
    const graph = await app.graph("raw")
    expect(graph).toBe((await app.load("src/app/raw/index.ts")).graph)
    expect(await graph.invoke({}, config)).toEqual({ hasTools: false })
  })

  test("a precompiled graph and a chain stand behind the middleware too", async () => {
    const app = await buildApp({
      "src/middleware.ts": middleware,
      "src/app/raw/index.ts": precompiled,
      "src/app/link/index.ts": `import { RunnableLambda } from "@langchain/core/runnables"
        export const chain = RunnableLambda.from(() => ({ hasTools: false }))`,
    })
    for (const graph of [await app.graph("raw"), await app.graph("link")]) {
      expect(await graph.invoke({}, config)).toEqual({ hasTools: false })
      await expect(graph.invoke({}, { configurable: { thread_id: "u" } })).rejects.toMatchObject({ status: 401 })
    }
  })
})
