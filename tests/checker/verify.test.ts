import { expect, onTestFinished, test } from "vitest"
import { App } from "./app.js"

function appWith(files: Record<string, string>): App {
  const app = new App({ "src/tools/plain.ts": "export default (input: { a?: 1 | 2 }) => {}", ...files })
  onTestFinished(() => app.remove())
  return app
}

test("--verify counts the tools that both engines judged", () => {
  const app = appWith({
    "src/tools/wrapped.ts":
      "declare const wrap: { (): 0; <T>(run: T): T }\nexport default wrap((input: { a: 1 }) => {})",
  })
  const verification = { compared: 1, different: 0, skipped: 1 }
  expect(app.run(["check", "--verify"])).toMatchObject({ status: 0, diagnostics: [], verification })
  expect(app.run(["check"]).verification).toBeUndefined()
})

test("a difference is an error at the tool, with what each engine says", () => {
  // The native evaluator is no type checker, and does not hold an argument to its constraint.
  const app = appWith({
    "src/tools/boxed.ts": "type Box<T extends string> = { held: T; any: any }\n\nexport default (input: Box<1>) => {}",
  })
  const { status, diagnostics, verification } = app.run(["check", "--verify"])
  expect({ status, verification }).toEqual({ status: 1, verification: { compared: 2, different: 1, skipped: 0 } })
  expect(diagnostics).toMatchObject([{ code: "engines-disagree", file: "src/tools/boxed.ts", line: 3 }])
  expect(diagnostics[0]?.rendered).toMatch(/native: +a schema\n.*checker: an error: .*TS2344/)
})

test("--verify fails if the checker can't run", () => {
  const { status, diagnostics } = appWith({}).run(["check", "--verify"], { env: { PATH: "" } })
  expect(status).toBe(1)
  expect(diagnostics[0]?.rendered).toContain("`node` is not on the PATH")
})
