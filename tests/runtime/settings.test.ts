// The settings of a B4 route and of its config.

import { spawnSync } from "node:child_process"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { MemorySaver } from "@langchain/langgraph"
import { afterEach, describe, expect, test, vi } from "vitest"
import { createGraph } from "../../runtime/langgraph/index.js"
import { loadModel, providerOf } from "../../runtime/langgraph/model.js"
import { createRuntimeContext } from "../../runtime/pipeline/index.js"
import { installedApp, tempApp } from "../support/toolc.js"
import { agentRoute, captureWarnings, spyTool } from "./routes.js"
import { script } from "./script.js"
import { ScriptedModel } from "./scripted-model.js"

const withTools = (...direct) => agentRoute({}, {}, { capabilities: { direct, dispatched: [] } })

describe("the model", () => {
  afterEach(() => vi.unstubAllEnvs())
  function load(descriptor, choice?) {
    for (const name of ["OPENAI", "ANTHROPIC", "GOOGLE"]) vi.stubEnv(`${name}_API_KEY`, "unused")
    return loadModel(agentRoute({}, descriptor), choice)
  }

  test.each([
    [{ model: "gpt-oss-120b" }, "openai"],
    [{ model: "gemini-2.5-flash" }, "google_genai"],
    [{ model: "tuned", provider: "google" }, "google_genai"],
    [{ model: "anthropic:claude-sonnet-4-5", reasoning: { anthropic: { budgetTokens: 1024 } } }, "anthropic"],
  ])("%j comes from %s", async (descriptor, provider) => {
    expect(providerOf((await load(descriptor)).model)).toBe(provider)
  })

  test.each([
    [{ model: "grok-4" }, "@langchain/xai"],
    [{ model: "codestral-latest" }, "@langchain/mistralai"],
    [{ model: "a/b", provider: "openrouter" }, "@langchain/openrouter"],
    [{ reasoning: { anthropic: { budgetTokens: 2000 } } }, "reasoning has nothing for openai"],
    [{ reasoning: { openai: { efort: "low" } } }, 'reasoning.openai has no setting "efort"'],
    [{ reasoning: { openai: {}, effort: "low" } }, 'reasoning has no setting "effort"'],
    [{ model: "claude-x", reasoning: { anthropic: { budgetTokens: 9 } } }, "at least 1024"],
    [
      { model: "claude-x", maxOutputTokens: 2000, reasoning: { anthropic: { budgetTokens: 2000 } } },
      "below maxOutputTokens",
    ],
    [{ builtInTools: { google: { webSearch: true } } }, "builtInTools has nothing for openai"],
    [{ builtInTools: { openai: { webFetch: true } } }, 'builtInTools.openai has no setting "webFetch"'],
    [{ builtInTools: { openai: { webSearch: "yes" } } }, "must be true or an object"],
  ])("%j fails to load, and names %s", async (descriptor, cause) => {
    await expect(load(descriptor)).rejects.toThrow(cause)
  })

  test("the flat forms go to the provider as they are", async () => {
    const { model, builtInTools } = await load({ reasoning: { effort: "low" }, builtInTools: [{ type: "web_search" }] })
    expect([model.reasoning, builtInTools]).toEqual([{ effort: "low" }, [{ type: "web_search" }]])
  })

  test("a model that replaces the route's gets no tools of another provider", async () => {
    const warn = captureWarnings()
    expect((await load({ builtInTools: { openai: { webSearch: true } } }, new ScriptedModel())).builtInTools).toEqual(
      [],
    )
    expect(warn).toHaveBeenCalledWith(expect.stringContaining("has nothing for scripted"))
  })
})

describe("the prompt", () => {
  test("follows a note that the model has just written", async () => {
    const [model, appRoot] = [new ScriptedModel(), tempApp({ "workspace/AGENTS.md": "\ufeffOld\r\nnote.\r\n" })]
    const graph = await createGraph(withTools("writeFile"), { model, appRoot })
    await graph.invoke({ messages: [script([["writeFile", { path: "AGENTS.md", content: "New note." }]])] })
    const prompts = model.requests.map(({ messages }) => messages[0].text)
    expect(prompts).toEqual([
      expect.stringMatching(/^Help.*Use writeFile.*\n\nOld\nnote\.$/s),
      expect.stringMatching(/remembering.\n\nNew note\.$/),
    ])
  })

  test("leaves out a note that is too long, and says so", async () => {
    const [warn, model] = [captureWarnings(), new ScriptedModel()]
    const appRoot = tempApp({ "src/app/shop/memory.md": "x".repeat(70_000) })
    await (await createGraph(agentRoute({}), { model, appRoot })).invoke({ messages: [script("Hi.")] })
    expect(model.requests[0].messages[0].text).toBe("Help.")
    expect(warn).toHaveBeenCalledWith(expect.stringMatching(/memory.md is not in the prompt.*over the limit/))
  })
})

describe("backends.filesystem", () => {
  function inMemory() {
    const files = new Map()
    const filesystem = {
      realPath: async (path) => path.replace(/workspace\/link$/, "secret"),
      readFile: vi.fn(async (path) => files.get(path) ?? Promise.reject(new Error("Not here."))),
      writeFile: async (path, content) => ({ bytesWritten: files.set(path, content).get(path).length }),
      listDir: async () => [...files.keys()],
    }
    return {
      files,
      filesystem,
      appRoot: tempApp({ "workspace/a.txt": "on disk" }),
      config: { backends: { filesystem } },
    }
  }

  test("serves ctx.fs, which is confined by where the backend says a path leads", async () => {
    const { filesystem, appRoot, config } = inMemory()
    const { fs, signal } = createRuntimeContext(agentRoute({}), { appRoot, config })
    await expect(fs.readFile("a.txt")).rejects.toThrow("Not here.")
    for (const path of ["../b.txt", "link"]) await expect(fs.readFile(path)).rejects.toThrow("outside the workspace")
    await expect(fs.readBinaryFile("a.txt")).rejects.toThrow("has no method readBinaryFile")
    const workspaceRoot = join(appRoot, "workspace")
    expect(filesystem.readFile.mock.calls).toEqual([
      [join(workspaceRoot, "a.txt"), { signal, workspaceRoot }, { maxBytes: 262_144 }],
    ])
  })

  test("serves the built-in tools and moved results, and the disk is left alone", async () => {
    const { files, appRoot, config } = inMemory()
    const route = {
      ...withTools("readFile", "writeFile", "editFile"),
      tools: { dump: spyTool(() => "x".repeat(50_000)) },
    }
    const turns = [
      [["writeFile", { path: "a.txt", content: "one" }]],
      [["editFile", { path: "a.txt", oldText: "one", newText: "two" }]],
      [["dump"]],
    ]
    await (await createGraph(route, { appRoot, config, model: new ScriptedModel() })).invoke({
      messages: [script(...turns)],
    })
    expect([...files.values()].map((text) => text.slice(0, 3))).toEqual(["two", "xxx"])
    expect(readFileSync(join(appRoot, "workspace/a.txt"), "utf8")).toBe("on disk")
  })

  test("without realPath nothing loads, since no path could be judged", () => {
    const config = { backends: { filesystem: { ...inMemory().filesystem, realPath: undefined } } }
    expect(() => createRuntimeContext(agentRoute({}), { config })).toThrow("must have the method realPath")
  })
})

test("the config's checkpointer keeps an agent's thread", async () => {
  const graph = await createGraph(agentRoute({}), {
    config: { model: new ScriptedModel(), checkpointer: new MemorySaver() },
  })
  const say = () => graph.invoke({ messages: [script("Hi.")] }, { configurable: { thread_id: "1" } })
  await say()
  expect((await say()).messages).toHaveLength(4)
})

test("a guard that toolc leaves out keeps a graph from loading, until the config names it", async () => {
  const load = (config) => createGraph(agentRoute({}), { model: new ScriptedModel(), config })
  await expect(load({ approvals: { grants: "required" } })).rejects.toThrow('add "approvals.grants" to leftOut')
  await load({ approvals: { grants: "required" }, leftOut: ["approvals.grants"] })
  await load({ approvals: { grants: "off" } })
})

test("a signal lets a run end, disposes, and then still ends the process", () => {
  const root = installedApp()
  writeFileSync(
    join(root, "main.js"),
    `import { setImmediate } from "node:timers/promises"
    import { allow } from "toolc"
    import { createGraph } from "toolc/langgraph"
    async function workflow() {
      process.kill(process.pid, "SIGTERM")
      while (process.listenerCount("SIGTERM") > 0) await setImmediate()
      console.log(await setImmediate("ran"))
    }
    const route = { pathname: "/", kind: "workflow", flavour: "b4", entry: { workflow }, tools: {} }
    await (await createGraph(route, { middleware: { handle: () => allow(), dispose: () => console.log("disposed") } })).invoke({})
    setInterval(() => {}, 60_000) // as a server would keep the process alive`,
  )
  expect(spawnSync(process.execPath, ["main.js"], { cwd: root, encoding: "utf8" })).toMatchObject({
    stdout: "ran\ndisposed\n",
    signal: "SIGTERM",
  })
})
