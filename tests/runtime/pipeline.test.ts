import { setImmediate } from "node:timers/promises"
import * as v from "valibot"
import { describe, expect, test } from "vitest"
import { z } from "zod"
import { createRuntimeContext, createTools } from "../../runtime/pipeline/index.js"
import { tempApp } from "../support/toolc.js"
import { agentRoute, captureWarnings, object, spyTool } from "./routes.js"

const string = { type: "string" }
const number = { type: "number" }
const tag = (value) => ({ type: "string", enum: [value] })

function gated(tool, scope = {}, appRoot = tempApp()) {
  return createTools(agentRoute({ pay: tool }, { tools: scope }), { appRoot })[0]
}

describe("validation", () => {
  const parameters = object(
    {
      lines: { type: "array", items: object({ cents: number }) },
      via: { anyOf: [object({ kind: tag("card"), last4: string }), object({ kind: tag("cash") }), { type: "null" }] },
      "größe/cm": number,
      constructor: string,
    },
    ["lines"],
  )

  test.each([
    [{}, 'input: the required field "lines" is missing'],
    [{ lines: [{ cents: "five" }] }, "input.lines[0].cents: expected number, got string"],
    [{ lines: [], tip: 1 }, 'input: there is no field "tip"'],
    [{ lines: [], via: { kind: "card", last4: 1 } }, "input.via.last4: expected string, got number"],
    [{ lines: [], via: { kind: "card" } }, 'input.via: the required field "last4" is missing'],
    [{ lines: [], via: { kind: "gold" } }, 'input.via.kind: expected one of ["card","cash"]'],
    [{ lines: [], via: { kind: 1 } }, 'input.via.kind: expected one of ["card","cash"]'],
    [{ lines: [], via: "cash" }, "input.via: expected object or null, got string"],
    [{ lines: [], "größe/cm": true }, "input.größe/cm: expected number, got boolean"],
    [null, "input: expected object, got null"],
  ])("%j is told the field and the reason", async (args, problem) => {
    const tool = spyTool(undefined, { parameters })
    expect(await gated(tool).call(args)).toEqual({
      status: "invalid",
      text: `Invalid arguments for pay:\n- ${problem}`,
    })
    expect(tool.run).not.toHaveBeenCalled()
  })

  test("a frozen schema works, and a field named __proto__ is checked like any other", async () => {
    const pay = gated(spyTool(undefined, { parameters: Object.freeze(object({ ["__proto__"]: number })) }))
    const statuses = ['{"__proto__":1}', '{"__proto__":"one"}', "{}"].map(async (json) => pay.call(JSON.parse(json)))
    expect((await Promise.all(statuses)).map(({ status }) => status)).toEqual(["completed", "invalid", "invalid"])
  })

  test("arguments nested past the limit are refused", async () => {
    const args = JSON.parse(`${'{"a":'.repeat(5000)}1${"}".repeat(5000)}`)
    expect((await gated(spyTool()).call(args)).text).toContain("nested more than 128 levels")
  })

  test("an exported Zod schema is shown and enforced, and the tool gets its output", async () => {
    const schema = z.object({ cents: z.number().min(1).describe("How much."), note: z.string().default("none") })
    const pay = gated(spyTool((input) => input, { schema, parameters: undefined }))
    expect(pay.parameters.properties.cents).toEqual({ type: "number", minimum: 1, description: "How much." })
    expect((await pay.call({ cents: 0 })).text).toContain("input.cents: Too small")
    expect((await pay.call({ cents: 1 })).output).toEqual({ cents: 1, note: "none" })
  })

  test("a schema with no JSON form is enforced while the derived one is shown", async () => {
    const schema = v.object({ to: v.pipe(v.string(), v.email()) })
    const pay = gated(spyTool(undefined, { schema, parameters: object({ to: string }) }))
    expect(pay.parameters).toEqual(object({ to: string }))
    expect((await pay.call({ to: "x" })).text).toContain("input.to: Invalid email")
    expect(() => gated(spyTool(undefined, { schema, parameters: undefined }))).toThrow(/"pay".*gives no JSON Schema/)
  })

  test("an exported JSON Schema is enforced, and an object that is no schema is an error", async () => {
    const pay = gated(spyTool(undefined, { schema: object({ cents: { type: "integer" } }) }))
    expect((await pay.call({ cents: 1.5 })).status).toBe("invalid")
    expect(() => gated(spyTool(undefined, { schema: { parse() {} } }))).toThrow(/neither a Standard Schema/)
  })
})

describe("approval in two steps", () => {
  test("the request is B4's, and asking runs nothing", async () => {
    const tool = spyTool(undefined, { display: { icon: "run", running: () => "Pay the bill" } })
    const pay = gated(tool, { approve: [{ tool: "pay", allowAlways: false }] })
    expect(await pay.approvalFor({ cents: 5 }, { toolCallId: "c7" })).toEqual({
      interruptId: expect.stringMatching(/^perm-\d+-\w+$/),
      type: "permission-request",
      kind: "tool",
      allowAlways: false,
      toolCallId: "c7",
      step: { icon: "run", label: "Pay the bill" },
      detail: { toolName: "pay", argsPreview: '{"cents":5}', suggestedPattern: "pay" },
    })
    const { argsPreview } = (await pay.approvalFor({ note: "x".repeat(600), to: "\u202ea" })).detail
    expect(argsPreview).toBe(`{"note":"${"x".repeat(500)}… (100 more characters)","to":"\\u202ea"}`)
    expect(tool.run).not.toHaveBeenCalled()
  })

  test.each([undefined, null, "deny", "yes", "ONCE", true, {}, ["once"]])("the answer %j denies", async (decision) => {
    const tool = spyTool()
    const outcome = await gated(tool, { approve: ["pay"] }).call({}, { decision })
    expect(outcome).toEqual({ status: "denied", text: expect.stringMatching(/^\[B4_E3001\] .*"pay"/) })
    expect(tool.run).not.toHaveBeenCalled()
  })

  test("Deny holds even if an Always was saved while it was pending", async () => {
    const pay = gated(spyTool(), { approve: ["pay"] })
    expect((await pay.call({}, { decision: "always" })).status).toBe("completed")
    expect(await pay.approvalFor({})).toBeUndefined()
    expect((await pay.call({}, { decision: "deny" })).status).toBe("denied")
  })

  test("approving a call does not open paths outside the workspace", async () => {
    const appRoot = tempApp({ "secret.txt": "x" })
    const pay = gated(
      spyTool((_input, ctx) => ctx.fs.readFile("../secret.txt")),
      { approve: ["pay"] },
      appRoot,
    )
    expect((await pay.call({}, { decision: "once" })).text).toMatch(/E3001.*outside the workspace/)
  })

  test("a decision does not override a constraint's refusal", async () => {
    const pay = gated(spyTool(), { constrain: { pay: () => "Closed." } })
    expect(await pay.approvalFor({})).toBeUndefined()
    expect(await pay.call({}, { decision: "once" })).toEqual({ status: "denied", text: "Closed." })
  })

  test.each([false, undefined, 1, {}, { approve: "yes" }])("the verdict %j denies", async (verdict) => {
    captureWarnings()
    expect((await gated(spyTool(), { constrain: { pay: () => verdict } }).call({})).status).toBe("denied")
  })
})

describe("the loaded descriptor", () => {
  test("its deny removes a tool that a stale build still holds", () => {
    const route = agentRoute({ pay: spyTool(), toString: spyTool() }, { tools: { deny: ["pay"] } })
    expect(createTools(route).map(({ name }) => name)).toEqual(["toString"])
    expect(Object.keys(createRuntimeContext(route).tools)).toEqual(["toString"])
  })

  test.each([{ allow: ["task"] }, { deny: ["task"] }, { approve: ["task"] }, { constrain: { task: () => true } }])(
    "%j is E1004",
    (scope) => expect(() => gated(spyTool(), scope)).toThrow("[B4_E1004]"),
  )

  test.each([{ deny: "pay" }, { approve: "pay" }, { approve: [{ name: "pay" }] }, { constrain: [] }])(
    "the malformed scope %j is an error, not an open gate",
    (scope) => expect(() => gated(spyTool(), scope)).toThrow("/shop: tools."),
  )

  test("a Dawn app gets Dawn's codes", async () => {
    const route = agentRoute({ pay: spyTool() }, { tools: { approve: ["pay"] } }, { flavour: "dawn" })
    expect((await createTools(route, { appRoot: tempApp() })[0].call({})).text).toMatch(/^\[DAWN_E3001\]/)
  })
})

test("a tool's title, annotations and output schema reach the host", () => {
  const listed = { title: "Pay", annotations: { destructiveHint: true }, outputSchema: string }
  expect(gated(spyTool(undefined, listed))).toMatchObject(listed)
})

describe("progress", () => {
  test("updates arrive in order and before the result, with the call's id", async () => {
    const heard = []
    let late = () => {}
    const pay = spyTool((_input, { progress, toolCallId }) => {
      progress({ progress: 1, total: 2, message: "Half" })
      progress({ progress: 2 })
      late = () => progress({ progress: 3 })
      return toolCallId
    })
    // The first update takes longest to deliver.
    const onProgress = async (update) => void heard.push(update.progress === 1 ? await setImmediate(update) : update)
    expect((await gated(pay).call({}, { toolCallId: "c", onProgress })).output).toBe("c")
    late()
    await setImmediate()
    expect(heard).toEqual([
      { toolCallId: "c", progress: 1, total: 2, message: "Half" },
      { toolCallId: "c", progress: 2 },
    ])
  })

  test("no listener, a failing one and a bad update leave the call alone", async () => {
    const warn = captureWarnings()
    const pay = gated(spyTool((update, { progress }) => progress(update)))
    expect((await pay.call({ progress: 1 })).status).toBe("completed")
    const onProgress = () => Promise.reject(new Error("gone"))
    for (const progress of [1, "half"]) expect((await pay.call({ progress }, { onProgress })).status).toBe("completed")
    expect(warn.mock.calls.flat()).toEqual([
      expect.stringContaining("gone"),
      expect.stringContaining("must be numbers"),
    ])
  })
})
