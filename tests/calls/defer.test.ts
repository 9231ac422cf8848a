// `tools.defer` on LangChain's real provider packages, over MCP and in an export.

import { ChatAnthropic } from "@langchain/anthropic"
import { Command, MemorySaver } from "@langchain/langgraph"
import { ChatOpenAI } from "@langchain/openai"
import { expect, test } from "vitest"
import { createGraph } from "../../runtime/langgraph/index.js"
import { createMcpServer } from "../../runtime/mcp/index.js"
import { matchesTool } from "../../runtime/pipeline/patterns.js"
import patterns from "../../testdata/permissions/patterns.json" with { type: "json" }
import { agentFile } from "../runtime/app.js"
import { agentRoute, captureWarnings, spyTool } from "../runtime/routes.js"
import { installedApp, tempApp, toolc } from "../support/toolc.js"
import { fakeApi } from "./apis.js"

const MODELS = {
  anthropic: (model, { apiKey, ...clientOptions }) => new ChatAnthropic({ model, apiKey, clientOptions }),
  openai: (model, { apiKey, ...configuration }) =>
    new ChatOpenAI({ model, apiKey, configuration, useResponsesApi: model === "gpt-5" }),
}

const routeAt = (pathname) =>
  agentRoute({ look: spyTool(), refund: spyTool() }, { tools: { defer: ["re*"], approve: ["refund"] } }, { pathname })

test.each(patterns)("whether $pattern matches $name is $matches", ({ pattern, name, matches }) => {
  expect(matchesTool(pattern, name)).toBe(matches)
})

test.each([
  ["anthropic", "claude-sonnet-4-5", "tool_search_tool_bm25"],
  ["openai", "gpt-5.4", "tool_search"],
  ["openai", "gpt-5", undefined],
])(
  "on LangGraph, %s's %s gets the search %s, and a deferred tool still asks a person",
  async (vendor, name, search) => {
    const [warn, route, api] = [captureWarnings(), routeAt("/shop"), fakeApi(vendor, [["refund", {}]])]
    // A review wraps the model, which must not hide its provider.
    const middleware = { handle: () => ({ action: "continue" }), after() {} }
    const options = {
      appRoot: tempApp(),
      model: MODELS[vendor](name, api.settings),
      checkpointer: new MemorySaver(),
      middleware,
    }
    const config = { configurable: { thread_id: "1" } }
    const { __interrupt__: asked } = await (await createGraph(route, options)).invoke({ messages: ["Go."] }, config)
    const { look, refund, ...others } = api.toolsAt(0)
    expect([look.defer_loading, refund.defer_loading, Object.keys(others)[0]]).toEqual([
      undefined,
      search && true,
      search,
    ])
    expect(refund.strict).toBe(vendor === "openai" ? false : undefined)
    expect([asked.length, route.tools.refund.run.mock.calls.length]).toEqual([1, 0])

    await (await createGraph(route, options)).invoke(new Command({ resume: "once" }), config)
    expect(route.tools.refund.run).toHaveBeenCalledOnce()
    expect(warn.mock.calls).toEqual(
      search ? [] : [[expect.stringContaining("sent whole, since the model gpt-5 has no search")]],
    )
  },
)

test("MCP has no search, and says so once", () => {
  const warn = captureWarnings()
  for (const _ of [1, 2]) createMcpServer(routeAt("/served"), { appRoot: tempApp() })
  expect(warn.mock.calls).toEqual([[expect.stringContaining("/served: the tools in tools.defer are sent whole")]])
})

test("an export marks deferred tools and adds the search, or warns that its format has none", () => {
  const tool = "/** Act. */\nexport default () => 1"
  const root = installedApp({
    "src/tools/look.ts": tool,
    "src/tools/refund.ts": tool,
    "src/app/index.ts": agentFile('tools: { defer: ["re*"] }'),
  })
  const exported = (format) => JSON.parse(toolc(root, "export", "--format", format, "--json").stdout)
  const marksOf = ({ tools, diagnostics }) => [
    ...tools.map((it) => [it.type, it.name, it.defer_loading, it.strict].join()),
    ...diagnostics,
  ]
  expect(marksOf(exported("anthropic"))).toEqual([
    ",look,,",
    ",refund,true,",
    "tool_search_tool_bm25_20251119,tool_search_tool_bm25,,",
  ])
  expect(marksOf(exported("openai-responses"))).toEqual([
    "function,look,,false",
    "function,refund,true,false",
    "tool_search,,,",
  ])
  const { tools, diagnostics } = exported("openai")
  expect([tools.length, JSON.stringify(tools).includes("defer")]).toEqual([2, false])
  expect(diagnostics).toMatchObject([{ code: "provider-caveat", message: expect.stringContaining("sent whole") }])
})
