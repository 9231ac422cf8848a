import { describe, expect, test, vi } from "vitest"
import { createAdmission } from "../../runtime/admission/index.js"
import { allow, defineAuth, defineMiddleware, reject } from "../../runtime/index.js"
import { captureWarnings } from "./routes.js"

const route = { pathname: "/shop", kind: "agent" }
const request = { method: "POST", url: "http://localhost:2024/threads?limit=1", headers: { "x-card": "7" } }
const admit = (options) => createAdmission(options).admit(route, request)

describe("auth", () => {
  const unknown = { rejection: { status: 401, body: "Not authenticated" } }

  test.each([
    [{ id: "a" }, { principal: { id: "a" } }, { account: "a", principal: { id: "a", identity: "a", permissions: [] } }],
    [null, unknown, unknown],
    [undefined, {}, unknown],
    [reject(403, "No."), { rejection: { status: 403, body: "No." } }, { rejection: { status: 403, body: "No." } }],
    [reject(200), { rejection: { status: 403 } }, { rejection: { status: 403 } }],
  ])("the answer %j, with defineAuth and without", async (answer, defined, plain) => {
    const auth = { authenticate: async () => answer }
    expect([await admit({ auth: defineAuth(auth) }), await admit({ auth })]).toEqual([defined, plain])
  })

  test.each([false, "a", {}, { id: 7 }, allow()])("under defineAuth, %j is never anonymous", async (answer) => {
    await expect(admit({ auth: defineAuth({ authenticate: () => answer }) })).rejects.toThrow(
      "authenticate must return",
    )
  })

  test("it gets the path and query, and the middleware gets its caller", async () => {
    const auth = { default: defineAuth({ authenticate: ({ url }) => ({ id: url }) }) }
    expect(await admit({ auth, middleware: ({ principal }) => allow({ ...principal }) })).toEqual({
      principal: { id: "/threads?limit=1" },
      middleware: { id: "/threads?limit=1" },
    })
  })
})

describe("the middleware", () => {
  const handle = ({ assistantId }) => reject(403, assistantId)

  test.each([
    ["a function", handle],
    ["a plain object", { handle }],
    ["a definition", defineMiddleware({ handle })],
    ["a module", { default: { handle } }],
    ["Dawn's named export", { middleware: handle }],
  ])("may be %s", async (_, middleware) => {
    expect(await admit({ middleware })).toEqual({ rejection: { status: 403, body: "/shop#agent" } })
  })

  test.each([null, {}, { default: undefined }, { handler: handle }, { handle, before: handle }, { handle, after: 1 }])(
    "%o would guard less than it says, and is an error",
    (middleware) => expect(() => createAdmission({ middleware })).toThrow("{ handle, after, setup, dispose }"),
  )
})

describe("setup and dispose", () => {
  test("setup runs once for all routes, and again only after a failure", async () => {
    const setup = vi.fn().mockRejectedValueOnce(new Error("No database."))
    const middleware = { setup, handle: vi.fn(allow), dispose: vi.fn() }
    const both = () => Promise.allSettled([1, 2].map(() => admit({ middleware, appRoot: "/app" })))
    expect((await both()).map(({ status }) => status)).toEqual(["rejected", "rejected"])
    await createAdmission({ middleware }).dispose()
    expect([middleware.handle.mock.calls, middleware.dispose.mock.calls]).toEqual([[], []])

    await both()
    await both()
    expect(setup.mock.calls).toEqual([[{ appRoot: "/app" }], [{ appRoot: "/app" }]])
    await Promise.all([1, 2].map(() => createAdmission({ middleware }).dispose()))
    expect(middleware.dispose).toHaveBeenCalledTimes(1)
  })

  test("a failing dispose is logged, and the other one still runs", async () => {
    const warn = captureWarnings()
    const auth = defineAuth({ authenticate: () => undefined, dispose: vi.fn() })
    await createAdmission({ auth, middleware: { handle: allow, dispose: () => Promise.reject("Stuck.") } }).dispose()
    expect(auth.dispose).toHaveBeenCalled()
    expect(warn).toHaveBeenCalledWith("toolc: dispose failed: Stuck.")
  })
})
