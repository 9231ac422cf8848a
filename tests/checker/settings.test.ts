// Both engines must see one program, whatever the tsconfig says.

import { expect, onTestFinished, test } from "vitest"
import { App } from "./app.js"

const SHARED = {
  "node_modules/@types/one/index.d.ts": "interface Input { a: 1 }",
  "src/own.d.ts": "interface Input { b: 1 }",
}
const DUAL = {
  "node_modules/dual/package.json": `{ "types": "old.d.ts", "exports": { ".": { "types": "./new.d.ts" } } }`,
  "node_modules/dual/old.d.ts": "export interface Input { old: 1 }",
  "node_modules/dual/new.d.ts": "export interface Input { new: 1 }",
  "node_modules/dual/inner.d.ts": "export interface Input { inner: 1 }",
}

const CASES: { name: string; options: object; files: Record<string, string>; from?: string; fields: string[] }[] = [
  { name: "no `types` means all of @types", options: {}, files: SHARED, fields: ["a", "b"] },
  { name: "so does `*`", options: { types: ["*"] }, files: SHARED, fields: ["a", "b"] },
  { name: "empty `types` means none", options: { types: [] }, files: SHARED, fields: ["b"] },
  {
    name: "`typeRoots` replaces @types",
    options: { typeRoots: ["typings"] },
    files: { ...SHARED, "typings/two/index.d.ts": "interface Input { c: 1 }" },
    fields: ["b", "c"],
  },
  {
    name: "@types declares a module",
    options: {},
    files: { "node_modules/@types/host/index.d.ts": `declare module "host:io" { interface Input { io: 1 } }` },
    from: "host:io",
    fields: ["io"],
  },
  {
    name: "bundler reads `exports`",
    options: { moduleResolution: "bundler" },
    files: DUAL,
    from: "dual",
    fields: ["new"],
  },
  {
    name: "node10 ignores `exports`",
    options: { moduleResolution: "node" },
    files: DUAL,
    from: "dual",
    fields: ["old"],
  },
  {
    name: "node10 reaches any file",
    options: { moduleResolution: "node" },
    files: DUAL,
    from: "dual/inner",
    fields: ["inner"],
  },
  {
    name: "arrays outlast a `lib` that lacks them",
    options: { lib: ["es2099"] },
    files: { "src/own.d.ts": "interface Input { list: 1[] }" },
    fields: ["list"],
  },
]

test.each(CASES)("$name", ({ options, files, from, fields }) => {
  const app = new App({
    ...files,
    "tsconfig.json": JSON.stringify({ compilerOptions: { lib: ["es5"], ...options }, include: ["src"] }),
    "src/tools/subject.ts": `${from ? `import type { Input } from "${from}"` : ""}\nexport default (input: Input) => {}`,
  })
  onTestFinished(() => app.remove())
  expect(app.run(["typegen", "--no-checker"]).diagnostics).toEqual([])
  expect(JSON.parse(app.manifest()).subject.parameters.required).toEqual(fields)
  expect(app.run(["check", "--verify"]).verification).toEqual({ compared: 1, different: 0, skipped: 0 })
})
