import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test, vi } from "vitest"
import { allow, defineMiddleware, reject } from "../../runtime/index.js"
import { testRoute } from "../../runtime/testing.js"
import { agentRoute, object, spyTool } from "./routes.js"

async function opened(route, options?) {
  const tested = await testRoute(route, options)
  onTestFinished(tested.dispose)
  return tested
}

const paying = () => spyTool(({ cents }) => ({ paid: cents }), { parameters: object({ cents: { type: "number" } }) })
const telling = () => spyTool((_input, { principal, middleware }) => ({ principal, middleware }))

test("a call passes validation, the constraint and a person, who denies unless told otherwise", async () => {
  const pay = paying()
  const constrain = {
    pay: ({ cents }) => (cents < 0 ? "Negative." : cents < 10 || { approve: true, reason: "Large." }),
  }
  const { call } = await opened(agentRoute({ pay }, { tools: { constrain } }))
  expect(await call("pay", { cents: 1 })).toMatchObject({ status: "completed", output: { paid: 1 }, asked: [] })
  expect(await call("pay", { euros: 1 })).toMatchObject({ status: "invalid" })
  expect(await call("pay", { cents: -1 })).toMatchObject({ status: "denied", text: "Negative." })
  expect(await call("pay", { cents: 20 })).toMatchObject({
    status: "denied",
    asked: [{ detail: { reason: "Large." } }],
  })
  expect(await call("pay", { cents: 30 }, { decision: "once" })).toMatchObject({ output: { paid: 30 } })
  expect(pay.run).toHaveBeenCalledTimes(2)
})

test("a withheld tool can't be called, and a failure keeps its cause", async () => {
  const cause = new Error("No database.")
  const tools = { pay: paying(), fail: spyTool(() => Promise.reject(cause)) }
  const { call } = await opened(agentRoute(tools, { tools: { only: ["fail"] } }))
  await expect(call("pay", { cents: 1 })).rejects.toThrow('/shop offers no tool "pay"')
  expect((await call("fail", {})).cause).toBe(cause)
})

test("each has a workspace of its own, in place of the config's filesystem, until it is disposed of", async () => {
  const copy = spyTool(async ({ from }, { fs }) => fs.writeFile("copy.txt", await fs.readFile(from)))
  const config = { backends: { filesystem: { writeFile: vi.fn() } } }
  const first = await opened(agentRoute({ copy }), { config, files: { "notes/a.txt": "größe" } })
  const second = await opened(agentRoute({ copy }))
  expect((await first.call("copy", { from: "notes/a.txt" })).status).toBe("completed")
  expect((await second.call("copy", { from: "notes/a.txt" })).status).toBe("failed")
  expect((await first.call("copy", { from: "../outside.txt" })).asked).toMatchObject([{ kind: "path" }])
  expect(readFileSync(join(first.workspace, "copy.txt"), "utf8")).toBe("größe")
  await first[Symbol.asyncDispose]()
  expect(existsSync(first.workspace)).toBe(false)
  await expect(testRoute(agentRoute({}), { files: { "../a.txt": "" } })).rejects.toThrow("outside the workspace")
})

test.each([false, true])("an Always lasts as long as the workspace (with a store: %s)", async (hasStore) => {
  const store = { load: async () => ({}), addAllow: vi.fn() }
  const route = agentRoute({ pay: paying() }, { tools: { approve: ["p*"] } })
  const options = { config: hasStore ? { permissions: { store } } : {} }
  const [first, second] = [await opened(route, options), await opened(route, options)]
  await first.call("pay", { cents: 1 }, { decision: "always" })
  expect((await first.call("pay", { cents: 1 })).status).toBe("completed")
  expect((await second.call("pay", { cents: 1 })).status).toBe("denied")
  expect(store.addAllow).not.toHaveBeenCalled()
})

test("the app's deny rules hold, and none of its guards can be forgotten", async () => {
  const [tools, once] = [{ pay: paying() }, { decision: "once" }]
  const stored = await opened(agentRoute(tools, {}, { storedDenies: { tool: ["pay"] } }))
  expect((await stored.call("pay", { cents: 1 }, once)).status).toBe("denied")
  const configured = agentRoute(tools, {}, { guards: ["permissions.deny.tool"] })
  await expect(testRoute(configured)).rejects.toThrow("config")
  const denying = await opened(configured, { config: { permissions: { deny: { tool: ["pay"] } } } })
  expect((await denying.call("pay", { cents: 1 }, once)).status).toBe("denied")
  for (const [guard, option] of Object.entries({ auth: "principal", middleware: "middleware" })) {
    const { call } = await opened(agentRoute(tools, {}, { guards: [guard] }))
    await expect(call("pay", { cents: 1 })).rejects.toThrow(`Pass testRoute or the call a ${option}`)
  }
  expect(tools.pay.run).not.toHaveBeenCalled()
})

test("the middleware sees the principal, and the tool sees both", async () => {
  const dispose = vi.fn()
  const handle = ({ principal, headers }) => (principal ? allow({ tenant: headers["x-tenant"] }) : reject(401))
  const route = agentRoute({ tell: telling() }, {}, { guards: ["auth", "middleware"] })
  const caller = { principal: { id: "a" }, headers: { "X-Tenant": "acme" } }
  const tested = await opened(route, { ...caller, middleware: defineMiddleware({ handle, dispose }) })
  const tell = (options?) => tested.call("tell", {}, options)
  expect((await tell()).output).toEqual({ principal: { id: "a" }, middleware: { tenant: "acme" } })
  expect((await tell({ principal: { id: "b" }, middleware: { n: 1 } })).output).toEqual({
    principal: { id: "b" },
    middleware: { n: 1 },
  })
  expect(await tell({ principal: undefined })).toMatchObject({ status: "denied", text: expect.stringContaining("401") })
  await tested.dispose()
  expect(dispose).toHaveBeenCalledOnce()
})
