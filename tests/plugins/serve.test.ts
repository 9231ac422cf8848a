import { spawnSync } from "node:child_process"
import { expect, test } from "vitest"
import { binary } from "../support/files.js"
import { monorepo } from "./app.js"

function serve(root: string, input: string | Buffer) {
  const { status, stdout } = spawnSync(binary, ["serve"], { cwd: root, input, encoding: "utf8" })
  expect(status).toBe(0)
  const lines = stdout.trimEnd().split("\n")
  return lines.map((line) => JSON.parse(line))
}

test.each(["", '{"method":"watch"}\n'])("after %j, serve answers in order and ends with its input", (opening) => {
  const app = monorepo()
  const [ready, ...replies] = serve(app.root, `${opening}{"id":"a","method":"build"}\r\n{"id":2,"method":"build"}`)
  if (opening) expect(replies.shift()).toEqual({ id: null, result: null })
  const [first, second] = replies
  expect(ready).toEqual({ event: "ready", protocol: 1, version: expect.stringMatching(/^\d+\.\d+\.\d+/) })
  expect(first).toMatchObject({ id: "a", result: { diagnostics: [], apps: [{ root: app.root, tools: 4 }] } })
  expect(second).toMatchObject({ id: 2, result: { written: [] } })
})

test("a malformed line gets an error, and the next line is served", () => {
  const lines = [
    ["", null, "not a JSON object"],
    ["[1]", null, "not a JSON object"],
    [Buffer.from([0xff, 0xfe]), null, "not a JSON object"],
    [`{"id":${"[".repeat(100_000)}`, null, "recursion limit"],
    ["x".repeat(33 << 20), null, "longer than 32 MiB"],
    ['{"id":1}', 1, "missing field `method`"],
    ['{"id":2,"method":"compile"}', 2, "unknown variant `compile`"],
    ['{"id":3,"method":"apply","paths":"a.ts"}', 3, "expected a sequence"],
    ['{"id":4,"method":"apply","paths":["a.ts"]}', 4, "`a.ts` is not an absolute path"],
    ['{"id":5,"method":"build","wtach":true}', 5, "unknown field `wtach`"],
  ] as const
  const all = [...lines.map(([line]) => line), '{"id":6,"method":"build"}']
  const input = Buffer.concat(all.flatMap((line) => [Buffer.from(line), Buffer.from("\n")]))
  const [, ...replies] = serve(monorepo().root, input)
  expect(replies.pop()).toMatchObject({ id: 6, result: { diagnostics: [] } })
  expect(replies).toEqual(lines.map(([, id, error]) => ({ id, error: expect.stringContaining(error) })))
})
