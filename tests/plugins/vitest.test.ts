import { spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { linkPackages, repository } from "../support/files.js"
import { compilersOf, eventually, monorepo } from "./app.js"

const vitest = join(repository, "node_modules/vitest/vitest.mjs")

function testedApp(config: string) {
  const app = monorepo({
    "vitest.config.js": `import toolc from "toolc/vite"\nexport default ${config}`,
    "support.test.js": `import { test } from "vitest"
import support from "b4:route/support"
test("needs " + support.tools.lookup.parameters.required, () => {})`,
  })
  linkPackages(app.root, ["vitest"])
  return app
}

test("vitest run loads a route, also for a package, and exits", () => {
  const app = testedApp("{ plugins: [toolc()] }")
  app.write({
    "package.json": '{ "type": "module", "devDependencies": { "panel": "1" } }',
    "node_modules/panel/package.json": '{ "type": "module", "main": "index.js", "peerDependencies": { "toolc": "*" } }',
    "node_modules/panel/index.js": 'export { routes } from "b4:routes"',
    "panel.test.js":
      'import { test } from "vitest"\nimport { routes } from "panel"\ntest("has " + Object.keys(routes), () => {})',
  })
  const result = spawnSync(process.execPath, [vitest, "run", "--reporter=verbose"], { cwd: app.root, encoding: "utf8" })
  expect(result).toMatchObject({ status: 0, stdout: expect.stringContaining("needs id"), stderr: "" })
  expect(result.stdout).toContain("has /billing,/support")
  expect(compilersOf(app.root)).toEqual([])
})

test.each([
  ["the root config", "{ plugins: [toolc()] }"],
  ["a project", "{ test: { projects: [{ plugins: [toolc()] }] } }"],
])("with the plugin in %s, vitest reruns a test after an edit to a type", async (_, config) => {
  const app = testedApp(config)
  const child = spawn(process.execPath, [vitest, "watch", "--reporter=verbose"], { cwd: app.root })
  onTestFinished(async () => {
    if (child.kill()) await once(child, "close")
  })
  let output = ""
  child.stdout.on("data", (text) => {
    output += text
  })
  await eventually(() => expect(output).toMatch(/needs id.*Waiting for file changes/s))
  app.write({ "../contracts/order.ts": "export interface Order { code: number }" })
  await eventually(() => expect(output).toContain("needs code"))
})
