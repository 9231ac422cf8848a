// What a tool or a client can do wrong without costing anyone else their call.

import { Readable } from "node:stream"
import { text as read } from "node:stream/consumers"
import { describe, expect, test, vi } from "vitest"
import { LineLimit } from "../../runtime/mcp/line-limit.js"
import { installedApp } from "../support/toolc.js"
import { eventually, isRunning, serve, WAYS } from "./served.js"

const FILES = {
  "src/prices.ts": "export const total = (cart: { lines?: [] }) => cart.lines!.length",
  "src/tools/quote.ts": 'import { total } from "../prices.js"\nexport default () => total({})',
  "src/tools/pid.ts": "export default (_: { padding?: string }) => process.pid",
  "src/tools/spin.ts": 'export default () => { console.log("spinning"); for (;;); }',
  "src/tools/stray.ts": `export default async () => {
    void Promise.reject(new Error("Metrics are down."))
    return new Promise((done) => setImmediate(done, "done"))
  }`,
  "src/tools/timer.ts": `export default async () => {
    setTimeout(() => { throw new Error("From a timer.") })
    return new Promise((done) => setTimeout(done, 0, "done"))
  }`,
  "src/tools/deaf.ts": 'export default () => new Promise(() => console.log("ignoring"))',
}

describe.each(WAYS)("$via, protocol $protocol", ({ via, mode }) => {
  test("a throw, a stray rejection, a huge message and a stuck tool leave the server serving", async () => {
    const { call, text, logged } = await serve(installedApp(FILES), [], { via, mode })
    const first = await text("pid")

    const failed = await call("quote")
    expect([failed.isError, JSON.stringify(failed).includes("prices.ts")]).toEqual([true, false])
    await logged(/quote threw TypeError.*\n.*prices\.ts:1/)

    expect(await text("stray")).toBe("done")
    await logged(/Metrics are down.*\n.*stray\.ts:2/)

    await expect(call("pid", { padding: "x".repeat(11_000_000) })).rejects.toThrow("larger than 10 MiB")
    expect(await text("pid", { padding: "x".repeat(5_000_000) })).toBe(first)

    const controller = new AbortController()
    const stuck = call("spin", {}, { signal: controller.signal }).catch(() => "cancelled")
    await logged("spinning")
    const waiting = text("pid")
    controller.abort()
    expect(await stuck).toBe("cancelled")
    expect(Number(await waiting)).toBeGreaterThan(0)
    expect(isRunning(Number(first))).toBe(false)
    await logged("spin was stuck after its call was cancelled")
  })
})

test("an uncaught exception, or a tool that ignores its cancellation, costs the process and no other call", async () => {
  const { call, text, logged } = await serve(installedApp(FILES))
  const first = Number(await text("pid"))
  expect(await text("timer")).toBe("done")
  await logged("From a timer.")
  const second = Number(await text("pid"))
  await eventually(() => expect(isRunning(first)).toBe(false))

  const controller = new AbortController()
  call("deaf", {}, { signal: controller.signal }).catch(() => {})
  await logged("ignoring")
  controller.abort()
  expect(Number(await text("pid"))).toBe(second)
  await eventually(() => expect(isRunning(second)).toBe(false))
  expect(Number(await text("pid"))).toBeGreaterThan(0)
})

test.each([
  ['{"jsonrpc":"2.0","id":7,"params":{"id":1,"text":"PAD","id":2}}', 7],
  ['{"method":"tools/call","params":{"id":1,"text":"PAD"},"jsonrpc":"2.0","id":"a-1"}', "a-1"],
  ['{ "params": { "text": "PAD" }, "id": 3, "jsonrpc": "2.0" }\r', 3],
  ['{"method":"notifications/x","params":{"text":"PAD","id":2}}', undefined],
  ["PAD", undefined],
])("the line %s is dropped, and answered under the id %s", async (line, id) => {
  const onDropped = vi.fn()
  const input = `before\n${line.replace("PAD", "x".repeat(5000))}\n${"y".repeat(2000)}\n`
  const chunks = input.match(/.{1,700}/gs).map((chunk) => Buffer.from(chunk))
  const output = await read(Readable.from(chunks).pipe(new LineLimit(2000, onDropped)))
  expect([output, onDropped.mock.calls]).toEqual([`before\n${"y".repeat(2000)}\n`, [[id]]])
})
