import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { createTools } from "../../runtime/pipeline/index.js"
import { tempApp } from "../support/toolc.js"
import { agentRoute, spyTool } from "./routes.js"

const outcomeOf = (run, options = {}, appRoot = tempApp()) =>
  createTools(agentRoute({ act: spyTool(run) }), { appRoot })[0].call({}, options)

const image = { type: "image", source: { type: "url", value: "https://example.com/a.png" } }

describe("a result", () => {
  test.each([
    ["hi", { text: "hi", value: "hi" }],
    [undefined, { text: "null" }],
    [{ result: "hi" }, { text: "hi", value: "hi" }],
    [{ result: null }, { text: "null", value: null }],
    [
      { result: [1], state: { n: 1 } },
      { text: "[1]", value: [1], state: { n: 1 } },
    ],
  ])("%j is unwrapped", async (output, result) => {
    expect(await outcomeOf(() => output)).toEqual({ status: "completed", output, endsRun: false, ...result })
  })

  test("of content parts gives their text", async () => {
    const parts = [{ type: "text", text: "a", id: "1", metadata: {} }, image]
    expect(await outcomeOf(() => parts)).toMatchObject({ text: "a", parts })
  })

  test.each([
    [[]],
    [[{ type: "row" }]],
    [{ result: 1, more: 2 }],
    [{ state: { n: 1 } }],
    [{ result: "won", state: "Ohio" }],
    [{ result: "won", state: ["open"] }],
    [[{ type: "text", text: "Ship it", author: "Ann" }]],
    [[{ type: "text", text: "Ship it", id: 7 }]],
    [[{ ...image, caption: "A cat" }]],
    [[{ ...image, source: { ...image.source, width: 9 } }]],
  ])("%j only resembles a wrapper or parts, and stays whole", async (output) => {
    const { text, parts, state } = await outcomeOf(() => output)
    expect([text, parts, state]).toEqual([JSON.stringify(output), undefined, undefined])
  })

  test.each([
    ["a Map", new Map([["a", new Set([1, 2])]]), { a: [1, 2] }],
    ["a Map with other keys", new Map([[1, "a"]]), [[1, "a"]]],
    ["a Map in a wrapper", { result: new Map([["__proto__", new Set()]]) }, { ["__proto__"]: [] }],
    ["an iterator in a field", { keys: new Map([["a", 1]]).keys() }, { keys: ["a"] }],
    ["numbers that JSON lacks", [2n ** 64n, Number.NaN], ["18446744073709551616", "NaN"]],
    ["an error", { error: new RangeError("far") }, { error: { name: "RangeError", message: "far" } }],
    ["a date and a pattern", [new Date(0), /a+/i], ["1970-01-01T00:00:00.000Z", "/a+/i"]],
    ["a toJSON that gives a Set", { cart: { toJSON: () => ({ ids: new Set([1]) }) } }, { cart: { ids: [1] } }],
    ["a URL and a Buffer", [new URL("a:b"), Buffer.of(1)], ["a:b", { type: "Buffer", data: [1] }]],
    ["bytes", Uint8Array.of(1, 2).buffer, [1, 2]],
  ])("with %s keeps its data", async (_, output, json) => {
    expect((await outcomeOf(() => output)).text).toBe(JSON.stringify(json))
  })

  test("is left as the tool made it", async () => {
    const output = { tags: new Set(["a"]) }
    expect((await outcomeOf(() => output)).output.tags).toEqual(new Set(["a"]))
  })

  const circle = { next: {} }
  circle.next = circle
  test.each([
    [circle, "an object that contains itself"],
    [{ later: Promise.resolve(1) }, "a Promise"],
    [new Response("a"), "a Response"],
  ])("with no JSON form fails the call, and says that the tool ran: %#", async (output, what) => {
    const text = `The tool ran, but its result holds ${what}, which has no JSON form.`
    expect(await outcomeOf(() => output)).toEqual({ status: "failed", text })
  })
})

describe("a generator", () => {
  test("is run to its end", async () => {
    const [plain, slow] = [
      function* () {
        yield 1
        return 2
      },
      async function* () {
        yield* [1, 2]
      },
    ]
    expect([(await outcomeOf(plain)).text, (await outcomeOf(slow)).text]).toEqual(["[1,2]", "[1,2]"])
  })

  test("that throws fails the call", async () => {
    expect(
      await outcomeOf(async function* () {
        yield 1
        throw new Error("Lost.")
      }),
    ).toEqual({ status: "failed", text: "Lost." })
  })

  test("is closed when the run is cancelled", async () => {
    const controller = new AbortController()
    let isClosed = false
    async function* endless() {
      try {
        for (;;) yield controller.abort()
      } finally {
        isClosed = true
      }
    }
    await expect(outcomeOf(endless, { signal: controller.signal })).rejects.toThrow("aborted")
    expect(isClosed).toBe(true)
  })
})

describe("a throw", () => {
  test.each([
    [{ status: 402, detail: "low" }, '{"status":402,"detail":"low"}'],
    [{ message: "No.", retryAfter: 5 }, '{"message":"No.","retryAfter":5}'],
    [{ message: "No." }, "No."],
    [["a", "b"], '["a","b"]'],
    ["No.", "No."],
    [new TypeError(), "TypeError"],
    [Object.assign(new Error("No."), { request: { token: "secret" } }), "No."],
    [new Response(null, { status: 404 }), "A request failed with the status 404."],
  ])("of %o reaches the model as its content", async (thrown, text) => {
    const outcome = await outcomeOf(() => Promise.reject(thrown))
    expect(outcome).toEqual({ status: "failed", text })
    expect(outcome.cause).toBe(thrown)
  })

  test("has no stack frames, and not the app's path", async () => {
    const appRoot = tempApp()
    const error = new Error(`Cannot open ${join(appRoot, "db.json")}: ${new Error("locked").stack}`)
    expect((await outcomeOf(() => Promise.reject(error), {}, appRoot)).text).toBe("Cannot open db.json: Error: locked")
  })
})
