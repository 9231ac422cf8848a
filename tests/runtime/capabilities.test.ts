import { execFileSync } from "node:child_process"
import { once } from "node:events"
import { createReadStream, existsSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { writeFiles } from "../support/files.js"
import { agentFile, buildApp, configFile, toolFile } from "./app.js"

const workspace = { "workspace/x": "one\ntwo\ntwo\n" }
const memory = `import { defineMemory } from "toolc"
import { z } from "zod"
export default defineMemory({ kind: "semantic", schema: z.object({ topic: z.string() }) })`

describe("what the model is offered", () => {
  async function offered(files) {
    const app = await buildApp(files)
    await (await app.thread()).say("Hello.")
    return app.requests[0].toolNames
  }

  test.each([
    [{}, []],
    [workspace, ["editFile", "listDir", "readFile", "runBash", "writeFile"]],
    [{ "src/app/shop/plan.md": "" }, ["writeTodos"]],
    [{ "src/app/shop/skills/tone/SKILL.md": "" }, ["readSkill"]],
    [{ "src/app/shop/memory.ts": memory }, ["recall", "remember"]],
    [{ "src/app/shop/memory.ts": memory, "b4.config.ts": configFile('memory: { writes: "off" }') }, ["recall"]],
  ])("case %#: each marker turns on its own tools", async (files, names) => {
    expect(await offered(files)).toEqual(names)
  })

  test("a withheld tool is not loaded, and a deny added since the build applies at once", async () => {
    const app = await buildApp({
      ...workspace,
      "src/app/shop/index.ts": agentFile('tools: { deny: ["erase"] }'),
      "src/tools/erase.ts": toolFile("", 'throw new Error("loaded")'),
      "src/tools/pay.ts": toolFile(),
    })
    writeFiles(app.root, { "src/app/shop/index.ts": agentFile('tools: { deny: ["pay", "writeFile", "runBash"] }') })
    await (await app.thread()).say("Hello.")
    expect(app.requests[0].toolNames).toEqual(["listDir", "readFile"])
  })

  test("a withheld tool cannot be called, and an authored one replaces a workspace tool", async () => {
    const app = await buildApp({
      ...workspace,
      "src/app/shop/index.ts": agentFile('tools: { deny: ["pay"] }'),
      "src/tools/pay.ts": toolFile(),
      "src/tools/readFile.ts": toolFile('return "authored"'),
    })
    const { results } = await (await app.thread()).say([["pay"], ["readFile", { path: "x" }]])
    expect(results).toEqual([expect.stringContaining("pay is not a valid tool"), "authored"])
    expect(app.ran).toEqual([{ path: "x" }])
  })
})

describe("the file tools", () => {
  test("they write, edit, read and list, with labels of their own", async () => {
    const thread = await (await buildApp(workspace)).thread()
    const { results, steps } = await thread.say(
      [["writeFile", { path: "a/b.txt", content: "é" }]],
      [
        ["editFile", { path: "x", oldText: "one", newText: "$&" }],
        ["editFile", { path: "x", oldText: "two", newText: "2", replaceAll: true }],
      ],
      [["readFile", { path: "x" }], ["readFile", { path: "x", startLine: 2, endLine: null }], ["listDir"]],
    )
    expect(results).toEqual([
      "Wrote 2 bytes to a/b.txt.",
      "Replaced 1 occurrence in x.",
      "Replaced 2 occurrences in x.",
      "$&\n2\n2\n",
      "2\n2\n",
      '["a","x"]',
    ])
    expect(steps[1]).toMatchObject({ status: "completed", icon: "write", label: "Wrote a/b.txt" })
  })

  test("a call that cannot be carried out says why, and changes nothing", async () => {
    const app = await buildApp(workspace)
    const { results } = await (await app.thread()).say([
      ["editFile", { path: "x", oldText: "two", newText: "2" }],
      ["editFile", { path: "x", oldText: "three", newText: "3" }],
      ["editFile", { path: "new", oldText: "a", newText: "b" }],
      ["readFile", { path: "x", startLine: 4 }],
      ["readFile", { path: "." }],
      ["readFile", {}],
    ])
    expect(results).toEqual([
      "oldText occurs 2 times in x. Add the text around it, or set replaceAll.",
      "oldText does not occur in x.",
      '"new": no such file or directory.',
      "x has only 3 lines.",
      '"." is not a file.',
      'Invalid arguments for readFile:\n- input: the required field "path" is missing',
    ])
    expect(readFileSync(join(app.root, "workspace/x"), "utf8")).toBe(workspace["workspace/x"])
    expect(existsSync(join(app.root, "workspace/new"))).toBe(false)
  })

  test("none leaves the workspace by a path or a link", async () => {
    const app = await buildApp({
      ...workspace,
      "outside/secret": "a",
      "b4.config.ts": configFile('permissions: { mode: "non-interactive" }'),
    })
    symlinkSync("../outside", join(app.root, "workspace/link"))
    const calls = ["../outside", "link"].flatMap((folder) => [
      ["readFile", { path: `${folder}/secret` }],
      ["writeFile", { path: `${folder}/secret`, content: "b" }],
      ["editFile", { path: `${folder}/secret`, oldText: "a", newText: "b" }],
      ["listDir", { path: folder }],
    ])
    const { results } = await (await app.thread()).say(calls)
    expect(results).toEqual(Array(8).fill(expect.stringMatching(/^\[B4_E3001\].*outside the workspace/)))
    expect(readFileSync(join(app.root, "outside/secret"), "utf8")).toBe("a")
  })
})

describe("runBash", () => {
  const bash = (command: string) => [["runBash", { command }] as const]
  const shell = (settings: string) => buildApp({ ...workspace, "b4.config.ts": configFile(settings) })
  const unguarded = 'permissions: { mode: "bypass" }'

  test("an allow rule for ls admits ls and nothing else", async () => {
    const app = await shell('permissions: { allow: { bash: ["ls"] } }')
    expect((await (await app.thread()).say(bash("ls  -1"))).results).toEqual([
      '{"stdout":"x\\n","stderr":"","exitCode":0}',
    ])
    const chained = ["ls; rm x", "ls && rm x", "ls | xargs rm", "ls & rm x", "ls\nrm x", "ls > x"]
    for (const command of [...chained, "ls $(rm x)", "ls `rm x`", "ls <(rm x)", "lsof"]) {
      const thread = await app.thread()
      expect((await thread.say(bash(command))).asked).toMatchObject([{ kind: "command", detail: { command } }])
      expect((await thread.resume("deny")).results[0]).toMatch(/^\[B4_E3001\]/)
    }
    expect(readFileSync(join(app.root, "workspace/x"), "utf8")).toBe(workspace["workspace/x"])
  })

  test("a deny rule reaches into a chain", async () => {
    const app = await shell('permissions: { deny: { bash: ["rm"] } }')
    const { results } = await (await app.thread()).say(
      ["ls; rm x", "ls $(rm x)", "A=1 /bin/rm x", "'rm' x"].flatMap(bash),
    )
    expect(results).toEqual(Array(4).fill(expect.stringContaining("a deny rule forbids it")))
  })

  test("Always saves the first two words, and all of a chain", async () => {
    const app = await shell("")
    const thread = await app.thread()
    await thread.say(bash("echo a b"), bash("echo a c"), bash("echo a; exit 3"), bash("echo a; exit 4"))
    expect((await thread.resume("always")).asked).toMatchObject([{ toolCallId: "runBash-3-0" }])
    const { asked, results } = await thread.resume("always")
    expect(asked).toMatchObject([{ toolCallId: "runBash-4-0" }])
    expect(JSON.parse(results[2])).toEqual({ stdout: "a\n", stderr: "", exitCode: 3 })
    const saved = JSON.parse(readFileSync(join(app.root, ".b4/permissions.json"), "utf8"))
    expect(saved.allow).toEqual({ bash: ["echo a", "echo a; exit 3"] })
  })

  test("it does not run on the host of an app that expects a sandbox", async () => {
    await expect((await shell('sandbox: {}, leftOut: ["sandbox"]')).graph()).rejects.toThrow(
      "Deny runBash, or remove the setting",
    )
  })

  test("output past the cap is cut", async () => {
    const app = await shell(`${unguarded}, bash: { maxOutputChars: 4 }`)
    const { results } = await (await app.thread()).say(bash("printf %01000000d 0; echo no >&2"))
    expect(JSON.parse(results[0])).toEqual({
      stdout: "0000\n[999996 more characters were cut]",
      stderr: "no\n",
      exitCode: 0,
    })
  })

  test("a command is stopped at the timeout", async () => {
    const app = await shell(`${unguarded}, bash: { timeoutMs: 50 }`)
    const { results } = await (await app.thread()).say(bash("sleep 300"))
    expect(JSON.parse(results[0])).toMatchObject({ stderr: "\n[stopped after 50 ms]", exitCode: 124 })
  })

  test("cancelling the run stops what the command started", async () => {
    const app = await shell(unguarded)
    const controller = new AbortController()
    const thread = await app.thread("shop", { signal: controller.signal })
    // The pipe ends only when its writer, which is the shell's child, has gone.
    const pipe = join(app.root, "workspace/pipe")
    execFileSync("mkfifo", [pipe])
    const run = thread.say(bash("sleep 300 > pipe & wait"))
    const reader = createReadStream(pipe).resume()
    await once(reader, "open")
    controller.abort()
    await Promise.all([expect(run).rejects.toThrow(/abort/i), once(reader, "end")])
  })
})

test("writeTodos keeps the list in the state, and plan.md is in the prompt", async () => {
  const app = await buildApp({ "src/app/shop/plan.md": "- [ ] Greet" })
  const todos = [{ content: "Greet", status: "completed" }]
  const { state, results } = await (await app.thread()).say(
    [["writeTodos", { todos: [] }]],
    [["writeTodos", { todos }]],
  )
  expect(state).toMatchObject({ todos })
  expect(JSON.parse(results[1])).toEqual({ todos })
  expect(app.requests[0].messages[0].text).toMatch(/^Help\.\n\n.*- \[ \] Greet$/s)
})

test("readSkill lists skills in the prompt and loads one, saved with a BOM and CRLF too", async () => {
  const app = await buildApp({
    "src/app/shop/skills/tone/SKILL.md": "\ufeff---\r\ndescription: How to write\r\n---\r\nBe brief.\r\n",
  })
  const { results } = await (await app.thread()).say(["tone", "../tone"].map((name) => ["readSkill", { name }]))
  expect(results).toEqual(["Be brief.", 'There is no skill "../tone". Use one of: tone.'])
  expect(app.requests[0].messages[0].text).toContain("- tone: How to write")
})

describe("memory", () => {
  const remember = (content: string, tags = []) => ["remember", { data: { topic: "tea" }, content, tags }] as const
  const contents = (result: string) => result.split("\n").map((line) => JSON.parse(line).content)

  test("a later thread recalls by words, tags and time, and another tenant recalls nothing", async () => {
    const app = await buildApp({ "src/app/[tenant]/index.ts": agentFile(), "src/app/[tenant]/memory.ts": memory })
    const as = (tenant: string) => app.thread("tenant", { input: { tenant } })
    const saved = await (await as("a.com")).say([
      remember("Likes green tea", ["drink"]),
      remember("Owns a green bike"),
      ["remember", { data: { topic: 1 }, content: "Bad" }],
    ])
    expect(saved.results[2]).toContain("input.data.topic")
    const queries = [
      { query: "Green bike" },
      { tags: ["drink"] },
      { query: "bike green", limit: 1 },
      { until: "2001-01-01" },
    ]
    const { results } = await (await as("a.com")).say(queries.map((query) => ["recall", query]))
    expect(results.slice(0, 3).map(contents)).toEqual([
      ["Owns a green bike", "Likes green tea"],
      ["Likes green tea"],
      ["Owns a green bike"],
    ])
    expect(results[3]).toBe("No memories match.")
    expect((await (await as("a")).say([["recall"]])).results).toEqual(["No memories match."])
  })

  test("a schema that a model cannot fill is an error that names the file", async () => {
    const app = await buildApp({ "src/app/shop/memory.ts": memory.replace("z.string()", "z.date()") })
    await expect(app.graph()).rejects.toThrow(
      /^src\/app\/shop\/memory.ts: its schema cannot be used: JSON has no value/,
    )
  })

  test('with writes: "ask", a denied memory is not saved', async () => {
    const app = await buildApp({
      "src/app/shop/memory.ts": memory,
      "b4.config.ts": configFile('memory: { writes: "ask" }'),
    })
    const thread = await app.thread()
    const { asked } = await thread.say([remember("No")], [remember("Yes")], [["recall"]])
    expect(asked).toMatchObject([{ kind: "memory", detail: { contentPreview: "No" } }])
    await thread.resume("deny")
    expect(contents((await thread.resume("once")).results[2])).toEqual(["Yes"])
  })
})
