// A monorepo that real Yarn has installed with Plug'n'Play, from folders and with no network.

import { spawnSync } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { createCompiler } from "toolc/compiler"
import { expect, onTestFinished, test } from "vitest"
import { binary, repository, writeFiles } from "../support/files.js"
import { tempApp } from "../support/toolc.js"
import { eventually } from "./app.js"

const manifest = (name: string, more = {}) => JSON.stringify({ name, version: "1.0.0", ...more })
const vendored = (name: string) => `file:../vendor/${name}`

const FILES = {
  "repo/package.json": JSON.stringify({ workspaces: ["app", "contracts", "plain"] }),
  "repo/yarn.lock": "",
  "repo/contracts/package.json": manifest("@acme/contracts", {
    exports: { "./order": "./src/order.ts" },
    peerDependencies: { money: "*" },
  }),
  "repo/contracts/src/order.ts": "export interface Order { id: string }",
  "repo/plain/package.json": manifest("plain", { types: "main.ts" }),
  "repo/plain/main.ts": "export type Plain = true",
  "repo/vendor/money/package.json": manifest("money", { exports: { types: "./types/index.d.ts" } }),
  "repo/vendor/money/types/index.d.ts": 'export * from "./parts"',
  "repo/vendor/money/types/parts/index.d.ts": 'export type Currency = "EUR" | "USD"',
  "repo/vendor/prices/package.json": manifest("prices", { peerDependencies: { money: "*" } }),
  "repo/vendor/prices/deep.d.ts":
    'import type { Currency } from "money"\nexport interface Price { currency: Currency }',
  "repo/vendor/untyped/package.json": manifest("@old/untyped"),
  "repo/vendor/untyped/index.js": "",
  "repo/vendor/types/package.json": manifest("@types/old__untyped"),
  "repo/vendor/types/index.d.ts": "export type Count = number",
  "repo/vendor/settings/package.json": manifest("settings"),
  "repo/vendor/settings/tsconfig.json": '{ "compilerOptions": { "module": "preserve", "strict": true } }',
  "repo/app/package.json": manifest("app", {
    type: "module",
    dependencies: {
      "@acme/contracts": "workspace:*",
      "@old/untyped": vendored("untyped"),
      "@types/old__untyped": vendored("types"),
      money: vendored("money"),
      plain: "workspace:*",
      renamed: vendored("prices"),
      settings: vendored("settings"),
    },
  }),
  "repo/app/tsconfig.json": '{ "extends": "settings" }',
  "repo/app/src/tools/pay.ts": `import type { Order } from "@acme/contracts/order"
    import type { Count } from "@old/untyped"
    import type { Plain } from "plain"
    import type { Price } from "renamed/deep"
    /** Pay. */
    export default (input: Order & Price & { count: Count; plain: Plain }) => input`,
}

function yarn(top: string, ...args: string[]) {
  const settings = {
    ENABLE_TELEMETRY: "0",
    ENABLE_NETWORK: "0",
    ENABLE_IMMUTABLE_INSTALLS: "0",
    GLOBAL_FOLDER: join(top, "global"),
  }
  const env = {
    ...process.env,
    ...Object.fromEntries(Object.entries(settings).map(([name, value]) => [`YARN_${name}`, value])),
  }
  const script = join(repository, "node_modules/@yarnpkg/cli-dist/bin/yarn.js")
  const { status, stdout, stderr } = spawnSync(process.execPath, [script, ...args], {
    cwd: join(top, "repo"),
    env,
    encoding: "utf8",
  })
  expect(status, stdout + stderr).toBe(0)
  return stdout + stderr
}

function fieldsIn(top: string) {
  return JSON.parse(readFileSync(join(top, "repo/app/.b4/routes/index/tools.json"), "utf8")).pay.parameters.properties
}

test("types come from archives, peers, `@types` and workspaces, and follow edits and installs", async () => {
  const top = tempApp(FILES)
  yarn(top, "install")
  expect(existsSync(join(top, "repo/node_modules"))).toBe(false)
  const compiler = createCompiler({ cwd: join(top, "repo/app"), watch: true, checker: false })
  onTestFinished(() => compiler.dispose())
  expect((await compiler.build()).diagnostics).toEqual([])
  expect(fieldsIn(top)).toMatchObject({
    id: { type: "string" },
    currency: { enum: ["EUR", "USD"] },
    count: { type: "number" },
    plain: { type: "boolean" },
  })

  writeFiles(top, { "repo/contracts/src/order.ts": "export interface Order { id: number }" })
  await eventually(() => expect(fieldsIn(top).id).toEqual({ type: "number" }))
  writeFiles(top, { "repo/vendor/money/types/parts/index.d.ts": 'export type Currency = "GBP" | "JPY"' })
  yarn(top, "install")
  await eventually(() => expect(fieldsIn(top).currency.enum).toEqual(["GBP", "JPY"]))
})

test("under `yarn exec`, the checker finds the same packages", () => {
  const inferred = `import type { Price } from "renamed/deep"
    import type { Order } from "@acme/contracts/order"
    declare function same(): 0
    declare function same<T>(value: T): T
    const made = same({} as Order & Price)
    /** Pay. */
    export default (input: typeof made) => input`
  const top = tempApp({ ...FILES, "repo/app/src/tools/pay.ts": inferred })
  yarn(top, "install")
  expect(yarn(top, "workspace", "app", "exec", binary, "typegen")).toContain("1 needed the checker")
  expect(fieldsIn(top)).toMatchObject({ id: { type: "string" }, currency: { enum: ["EUR", "USD"] } })
})
