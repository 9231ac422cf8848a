import { describe, expect, test } from "vitest"
import { stepRows } from "../../runtime/steps.js"
import { agentFile, buildApp, toolFile } from "./app.js"
import { captureWarnings } from "./routes.js"

describe("b4.step events", () => {
  const display = `export const display = {
    icon: "search",
    running: ({ n }) => "Find " + n,
    done: ({ n }, output) => "Found " + n + " in " + output.result,
    failed: ({ n }, error) => "Lost " + n + ": " + error,
    sources: () => [{ title: "A", href: "/a" }, { title: "" }, { href: "/b" }],
  }`
  const find = toolFile('if (input.n === 0) throw new Error("gone"); return { result: "stock" }', display)
  const step = (turn: number, status: string, fields = {}) => ({
    toolCallId: `find-${turn}-0`,
    status,
    icon: "search",
    ...fields,
  })

  test("a call runs, then completes, fails or is denied; one without display sends nothing", async () => {
    const app = await buildApp({
      "src/app/shop/index.ts": agentFile('tools: { constrain: { find: ({ n }) => n < 2 || "No." } }'),
      "src/tools/find.ts": find,
      "src/tools/plain.ts": toolFile(),
    })
    const { steps } = await (await app.thread()).say(...[1, 0, 2].map((n) => [["find", { n }] as const]), [["plain"]])
    expect(steps).toEqual([
      step(1, "running", { label: "Find 1" }),
      step(1, "completed", { label: "Found 1 in stock", sources: [{ title: "A", href: "/a" }] }),
      step(2, "running", { label: "Find 0" }),
      step(2, "failed", { label: "Lost 0: gone" }),
      step(3, "running", { label: "Find 2" }),
      step(3, "denied"),
    ])
  })

  test("a parked call keeps its running label on the saved interrupt", async () => {
    const app = await buildApp({
      "src/app/shop/index.ts": agentFile('tools: { approve: ["find"] }'),
      "src/tools/find.ts": find,
    })
    const thread = await app.thread()
    await thread.say([["find", { n: 1 }]])
    const { tasks } = await (await app.graph()).getState({ configurable: { thread_id: "t1" } })
    expect(tasks[0].interrupts[0].value.step).toEqual({ icon: "search", label: "Find 1" })
    expect((await thread.resume("deny")).steps.at(-1)).toEqual(step(1, "denied"))
  })

  test("a label is cut at 120, and a faulty one is left out and logged once", async () => {
    const warn = captureWarnings()
    const app = await buildApp({
      "src/tools/find.ts": toolFile(
        undefined,
        `export const display = {
          running: ({ n }) => ["x".repeat(120), "x".repeat(121), "x".repeat(118) + "😀😀", 0, false, {}, null][n],
          done: () => { throw new Error("typo") },
        }`,
      ),
    })
    const { steps, results } = await (await app.thread()).say(
      ...[0, 1, 2, 3, 4, 5, 6].map((n) => [["find", { n }] as const]),
    )
    const labels = (wanted: string) => steps.filter(({ status }) => status === wanted).map(({ label }) => label)
    const cut = (length: number) => `${"x".repeat(length)}…`
    expect(labels("running")).toEqual(["x".repeat(120), cut(119), cut(118), "0", "false", undefined, undefined])
    expect(labels("completed")).toEqual(Array(7).fill(undefined))
    expect(results).toEqual(Array(7).fill("ok"))
    expect(warn.mock.calls.flat()).toEqual([
      "toolc: display.done of find: typo",
      "toolc: display.running of find: it must return a string, number or boolean",
    ])
  })
})

describe("stepRows", () => {
  const call = (toolName: string, label?: string, status = "completed") => ({
    toolCallId: "c",
    toolName,
    status,
    label,
  })
  const labels = (calls, wording?) => stepRows(calls, wording).map(({ label }) => label)

  test("a call without a label gets the default for its status", () => {
    const calls = ["running", "completed", "denied", "failed"].map((status) => call("pay", undefined, status))
    expect(labels(calls)).toEqual(["Using pay…", "Used pay", "Denied pay", "pay failed"])
    expect(stepRows(calls)[0].icon).toBe("tool")
  })

  test.each([
    [["Looked up KSTP (St Paul Downtown)", "Looked up KRST"], "Looked up KSTP and KRST"],
    [["Paid A", "Paid B", "Paid A", "Paid C"], "Paid A, B and C"],
    [["Paid A", "Paid B", "Paid C", "Paid D"], "Paid A, B and 2 more"],
    [["Paid A", "Paid A"], "Used pay 2 times"],
    [["Paid A", "Sent B"], "Used pay 2 times"],
    [["Paid A", undefined], "Used pay 2 times"],
    [["Paid A", "Paid B, at last"], "Used pay 2 times"],
    [["Paid A", "Paid one two three four five"], "Used pay 2 times"],
    [["Paid A", `Paid ${"B".repeat(33)}`], "Used pay 2 times"],
    [["Paid A", "Paid B…"], "Used pay 2 times"],
  ])("%j merge as %j", (done, merged) => {
    expect(labels(done.map((label) => call("pay", label)))).toEqual([merged])
  })

  test("only adjacent completed calls of one tool merge, and never those of task", () => {
    const calls = [call("pay"), call("look"), call("pay"), call("pay", undefined, "denied"), call("task"), call("task")]
    expect(stepRows(calls)).toHaveLength(6)
  })

  test("the app's wording wins over the built-in one, and sources are joined", () => {
    const calls = ["a", "b"].map((title) => ({ ...call("readFile", `Read ${title}`), sources: [{ title }] }))
    expect(stepRows(calls)).toMatchObject([{ label: "Read 2 files", sources: [{ title: "a" }, { title: "b" }] }])
    expect(labels(calls, { readFile: { group: (count) => `Opened ${count}` } })).toEqual(["Opened 2"])
    expect(labels(calls.slice(1), { readFile: { completed: () => "Opened it" } })).toEqual(["Opened it"])
  })
})
