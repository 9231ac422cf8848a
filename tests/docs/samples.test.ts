import { spawnSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { linkPackages, repository, writeFiles } from "../support/files.js"
import { exampleApp, installedApp, toolc } from "../support/toolc.js"
import { codeBlocks, fileOf, readPage } from "./markdown.js"

function compiledSamples(page: string) {
  const root = installedApp(Object.assign({}, ...codeBlocks(readPage(page)).map(fileOf)))
  linkPackages(root, ["ai", "valibot", "typebox"])
  expect(toolc(root, "check", "--no-checker")).toMatchObject({ status: 0, stderr: "" })
  toolc(root, "init")
  toolc(root, "typegen")
  const tsc = [join(repository, "node_modules/typescript/bin/tsc")]
  expect(spawnSync(process.execPath, tsc, { cwd: root, encoding: "utf8" })).toMatchObject({ status: 0, stdout: "" })
  return JSON.parse(readFileSync(join(root, ".b4/routes/index/tools.json"), "utf8"))
}

test("the README's tools compile without a warning", () => {
  const { refund, search } = compiledSamples("README.md")
  expect(refund.parameters.properties.amount).toEqual({ type: "number", minimum: 1, description: "In cents." })
  expect(search.parameters.required).toEqual(["query"])
})

test("the tools of the page on zod compile without a warning, the first to the schema that it shows", () => {
  const tools = compiledSamples("docs/zod.md")
  const shown = codeBlocks(readPage("docs/zod.md")).find(({ language }) => language === "json")
  expect(Object.keys(tools)).toEqual(["double", "greet", "page", "resize", "search", "weather"])
  expect(tools.search.parameters).toEqual(JSON.parse(shown?.text ?? ""))
})

test("the sample of the page on testing passes in Vitest", () => {
  const root = exampleApp()
  linkPackages(root, ["vitest"])
  writeFiles(root, {
    "vitest.config.js": 'import toolc from "toolc/vite"\nexport default { plugins: [toolc()] }',
    "refund.test.ts": codeBlocks(readPage("docs/testing.md"))[0].text,
  })
  const vitest = [join(repository, "node_modules/vitest/vitest.mjs"), "run"]
  expect(spawnSync(process.execPath, vitest, { cwd: root, encoding: "utf8" })).toMatchObject({ status: 0, stderr: "" })
})
