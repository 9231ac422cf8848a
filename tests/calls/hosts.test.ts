// What holds for a call on each host.

import { describe, expect, test, vi } from "vitest"
import { z } from "zod"
import { createRuntimeContext, createTools } from "../../runtime/pipeline/index.js"
import { HOSTS } from "../guards/hosts.js"
import { agentRoute, captureWarnings, object, spyTool } from "../runtime/routes.js"
import { tempApp } from "../support/toolc.js"

const [number, string] = [{ type: "number" }, { type: "string" }]
const neverEnding = () => spyTool(() => new Promise(() => {}), { timeoutMs: 5 })

describe.each(Object.entries(HOSTS))("%s", (_name, host) => {
  const play = (route, calls, approves = () => true) =>
    host({ route, options: { appRoot: tempApp() }, calls, approves })

  test("the constraint, the person and the tool all get the repaired arguments", async () => {
    const pay = spyTool(undefined, { parameters: object({ cents: number, note: string }, ["cents"]) })
    const [constraint, approves] = [vi.fn(() => ({ approve: true })), vi.fn(() => true)]
    const route = agentRoute({ pay }, { tools: { constrain: { pay: constraint } } })
    expect(await play(route, [["pay", { cents: "900", note: null }]], approves)).toEqual(["ok"])
    expect([constraint.mock.calls[0][0], pay.run.mock.calls[0][0]]).toEqual([{ cents: 900 }, { cents: 900 }])
    expect(approves.mock.calls[0][0]).toContain('{"cents":900}')
  })

  test("a tool that outlasts its timeoutMs is aborted, and the model is told", async () => {
    captureWarnings()
    const tools = { slow: neverEnding(), quick: spyTool(undefined, { timeoutMs: 600_000 }) }
    const told = await play(agentRoute(tools), [["slow"], ["quick"]])
    expect(told).toEqual([expect.stringContaining("slow timed out after 5 ms"), "ok"])
    expect(Object.values(tools).map(({ run }) => run.mock.calls[0][1].signal.reason?.name)).toEqual([
      "TimeoutError",
      undefined,
    ])
  })

  test("a string is plain text, and a field that the output schema calls result is data", async () => {
    const output = { outputSchema: object({ result: number }), exportedOutput: z.object({ result: z.number() }) }
    const tools = {
      text: spyTool(() => '# "A"\nB'),
      sum: spyTool(() => ({ result: 7 }), output),
      wrapped: spyTool(() => ({ result: { result: 7 } }), output),
    }
    expect(await play(agentRoute(tools), [["text"], ["sum"], ["wrapped"]])).toEqual([
      '# "A"\nB',
      '{"result":7}',
      '{"result":7}',
    ])
  })
})

test("timeoutMs holds for a workflow's calls and for a generator", async () => {
  async function* stalling() {
    yield 1
    await new Promise(() => {})
  }
  const route = agentRoute({ slow: neverEnding(), stalling: spyTool(stalling, { timeoutMs: 5 }) })
  await expect(createRuntimeContext(route).tools.slow({})).rejects.toThrow("timed out")
  expect(await createTools(route)[1].call({})).toEqual({ status: "failed", text: expect.stringContaining("timed out") })
})

test.each([
  [Number.POSITIVE_INFINITY, 0],
  [Number.NaN, 1],
])("a timeoutMs of %d sets no limit", async (timeoutMs, warnings) => {
  const warn = captureWarnings()
  // A limit that was set by mistake would fire before this timer, which is set after it.
  const wait = spyTool(() => new Promise((resolve) => setTimeout(resolve, 1, "ok")), { timeoutMs })
  expect((await createTools(agentRoute({ wait }))[0].call({})).text).toBe("ok")
  expect(warn).toHaveBeenCalledTimes(warnings)
})
