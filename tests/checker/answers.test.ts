import { afterAll, beforeAll, expect, test } from "vitest"
import { App, type Result } from "./app.js"
import { EXACT, PRELUDE, REFUSED, SUPPORT } from "./cases.js"

const exact = Object.entries(EXACT).map(([name, [tool, plain]], index) => ({ name, tool, plain, index }))
const refused = Object.entries(REFUSED).map(([name, [tool, words]], index) => ({ name, tool, words, index }))

let app: App
let result: Result

// One app for all cases, so that TypeScript starts once.
beforeAll(() => {
  app = new App(SUPPORT, ["zod", "valibot", "@langchain"])
  const route = (slug: string, tool: string) =>
    app.write({
      [`src/app/${slug}/index.ts`]: "export async function workflow() {}",
      [`src/app/${slug}/tools/subject.ts`]: tool,
    })
  for (const { tool, plain, index } of exact) {
    route(`exact${index}`, PRELUDE + tool)
    route(`plain${index}`, `export default (input: ${plain}) => {}`)
  }
  for (const { tool, index } of refused) route(`refused${index}`, PRELUDE + tool)
  result = app.run(["typegen"])
})
afterAll(() => app.remove())

function errorsOf(slug: string): string {
  const reports = result.diagnostics.filter(({ tools }) => tools.some(({ file }) => file.includes(`/${slug}/`)))
  return reports.map(({ rendered }) => rendered).join("\n")
}

test.each(exact)("$name gives the bytes of a plain type", ({ index }) => {
  expect(errorsOf(`exact${index}`)).toBe("")
  expect(app.manifest(`exact${index}`)).toBe(app.manifest(`plain${index}`))
})

test.each(refused)("$name is refused, with its cause", ({ index, words }) => {
  expect(errorsOf(`refused${index}`)).toContain(words)
  expect(() => app.manifest(`refused${index}`)).toThrow("ENOENT")
})
