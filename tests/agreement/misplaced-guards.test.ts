import { expect, test } from "vitest"
import { agent } from "../../runtime/index.js"
import { createTools } from "../../runtime/pipeline/index.js"
import { agentRoute, spyTool } from "../runtime/routes.js"
import { tempApp, toolc } from "../support/toolc.js"
import { table } from "./table.js"

const FORMS = {
  "agent()": (settings) => ({
    files: { "src/app/index.ts": `import { agent } from "toolc"\nexport default agent(${JSON.stringify(settings)})` },
    entry: { default: agent(settings) },
  }),
  "a plain object": (settings) => ({
    files: { "src/app/index.ts": `export const agent = ${JSON.stringify(settings)}` },
    entry: { agent: settings },
  }),
  "the config": (config) => ({ files: { "b4.config.ts": `export default ${JSON.stringify(config)}` }, config }),
}

test.each(table("misplaced-guards"))("$settings in $in: refused is $isRefused", (row) => {
  const { files, entry = {}, config } = FORMS[row.in](row.settings)
  const appRoot = tempApp({
    "package.json": '{ "type": "module" }',
    "src/tools/pay.ts": "/** Pay. */\nexport default () => 1",
    ...files,
  })
  const { status, stderr } = toolc(appRoot, "check")
  expect(status, stderr).toBe(row.isRefused ? 1 : 0)

  const load = expect(() => createTools(agentRoute({ pay: spyTool() }, {}, { entry }), { appRoot, config }))
  if (row.isRefused) load.toThrow()
  else load.not.toThrow()
})
