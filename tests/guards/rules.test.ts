import { spawnSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { InMemoryStore } from "@langchain/langgraph"
import { describe, expect, test } from "vitest"
import { createGraph } from "../../runtime/langgraph/index.js"
import { createRuntimeContext, createTools } from "../../runtime/pipeline/index.js"
import { agentRoute, captureWarnings, spyTool } from "../runtime/routes.js"
import { dispatch, script } from "../runtime/script.js"
import { ScriptedModel } from "../runtime/scripted-model.js"
import { repository } from "../support/files.js"
import { installedApp, tempApp } from "../support/toolc.js"

/** The compiler's tests read the same table. */
const TABLE = JSON.parse(readFileSync("testdata/permissions/rules.json", "utf8"))

const load = (permissions, files = {}) =>
  createTools(agentRoute({ act: spyTool() }), { appRoot: tempApp(files), config: { permissions } })[0]

describe.each(TABLE)("a $key rule", ({ key, sound, unsound }) => {
  test("that can never match is an error under deny, and a warning under allow", () => {
    const warn = captureWarnings()
    for (const rule of sound) load({ allow: { [key]: [rule] }, deny: { [key]: [rule] } })
    expect(warn).not.toHaveBeenCalled()
    for (const rule of unsound) {
      expect(() => load({ deny: { [key]: [rule] } })).toThrow(key)
      load({ allow: { [key]: [rule] } })
    }
    expect(warn).toHaveBeenCalledTimes(unsound.length)
  })
})

test("an unknown setting is an error", () => {
  expect(() => load({ denied: { tool: ["act"] } })).toThrow('"denied" is no setting')
})

test("a stored file opens whole, and each of its faults is logged once", async () => {
  const warn = captureWarnings()
  const file = { version: 1, denied: {}, deny: { tools: ["a"], readFile: ["keys/"], tool: ["act"] } }
  const files = { ".b4/permissions.json": JSON.stringify(file) }
  for (const _ of [1, 2]) expect((await load({}, files).call({})).status).toBe("denied")
  expect(warn.mock.calls.flat()).toEqual(
    ['"denied" is no setting', 'deny has no key "tools"', "it must be an absolute path"].map((text) =>
      expect.stringContaining(text),
    ),
  )
})

test("a deny rule reaches a workflow's own calls", async () => {
  const config = { permissions: { deny: { tool: ["act"] } } }
  await expect(createRuntimeContext(agentRoute({ act: spyTool() }), { config }).tools.act({})).rejects.toThrow(
    "deny rule",
  )
})

test.each([
  [{ subagent: ['["/shop","clerk"]'] }, dispatch("clerk")],
  [{ tool: ["task"] }, dispatch("clerk")],
  [{ memory: ["/shop|"] }, ["remember", { content: "A fact", data: {} }]],
  [{ tool: ["listDir"] }, ["listDir", {}]],
  [{ writeFile: ["/"] }, ["editFile", { path: "a.txt", oldText: "a", newText: "b" }]],
])("the deny rule %j reaches a built-in tool that would ask nobody", async (deny, call) => {
  const fields = { capabilities: { direct: [call[0]], dispatched: [] }, subagents: { clerk: { pathname: "/clerk" } } }
  const options = { appRoot: tempApp({ "workspace/a.txt": "a" }), config: { permissions: { deny } } }
  const graph = await createGraph(agentRoute({}, {}, fields), {
    ...options,
    model: new ScriptedModel(),
    store: new InMemoryStore(),
  })
  expect((await graph.invoke({ messages: [script([call])] })).messages.at(-1).text).toContain("a deny rule forbids it")
})

test("rules for built-in tools make only a host that has those tools ask for the config", async () => {
  const fields = { guards: ["permissions.deny.bash"], capabilities: { direct: ["runBash"], dispatched: [] } }
  const route = agentRoute({ act: spyTool() }, {}, fields)
  expect(createTools(route)).toHaveLength(1)
  await expect(createGraph(route, { model: new ScriptedModel() })).rejects.toThrow("b4.config.ts has deny rules")
})

test("toolc's own host refuses a config whose rules are in a named export", () => {
  const root = installedApp({
    "b4.config.ts": 'export const config = { permissions: { deny: { tool: ["wipe"] } } }',
    "src/tools/wipe.ts": 'export default () => "wiped"',
  })
  const run = spawnSync(process.execPath, [join(repository, "bin/toolc.js"), "call", "wipe"], {
    cwd: root,
    encoding: "utf8",
  })
  expect(run).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("only its default export is read"),
  })
})
