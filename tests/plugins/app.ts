// A small monorepo whose app reads a type from outside its root, and what the plugins' tests ask of it.

import { spawnSync } from "node:child_process"
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { vi } from "vitest"
import { tempApp, writeFiles } from "../runtime/routes.js"
import { repository } from "../support/toolc.js"

export const tool = (description: string, input = "{ id: string }") =>
  `/** ${description} */\nexport default async (input: ${input}) => ({ from: ${JSON.stringify(description)}, input })\n`

export const route = (scope = "{}") =>
  `import { agent } from "toolc"\nexport default agent({ model: "gpt-5", systemPrompt: "Help.", tools: ${scope} })\n`

export function monorepo(files: Record<string, string> = {}) {
  const top = tempApp({ "contracts/order.ts": "export interface Order { id: string }\n" })
  const root = join(top, "app")
  writeFiles(root, {
    "package.json": '{ "type": "module" }',
    "b4.config.ts": "export default {}\n",
    "src/tools/lookup.ts": `import type { Order } from "../../../contracts/order.js"\n${tool("Look up.", "Order")}`,
    "src/tools/erase.ts": tool("Erase for good."),
    "src/app/support/index.ts": route('{ deny: ["erase"] }'),
    "src/app/support/tools/reply.ts": tool("Reply."),
    "src/app/billing/index.ts": route(),
    "src/app/billing/tools/invoice.ts": tool("Send an invoice."),
    ...files,
  })
  mkdirSync(join(root, "node_modules"))
  symlinkSync(repository, join(root, "node_modules/toolc"), "junction")
  return {
    root,
    path: (file: string) => join(root, file),
    write: (files: Record<string, string>) => writeFiles(root, files),
    remove: (path: string) => rmSync(join(root, path), { recursive: true }),
    declarations: () => readFileSync(join(root, ".b4/b4.generated.d.ts"), "utf8"),
    manifest(slug: string) {
      const path = join(root, ".b4/routes", slug, "tools.json")
      return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined
    },
  }
}

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 30_000, interval: 25 })

/** The ids of the compilers that serve `root`. */
export function compilersOf(root: string): number[] {
  const lines = spawnSync("ps", ["-A", "-ww", "-o", "pid=,args="], { encoding: "utf8" }).stdout.split("\n")
  return lines.filter((line) => line.includes(`serve --cwd=${root}`)).map((line) => Number.parseInt(line, 10))
}

export function runScript(cwd: string, script: string, env = {}) {
  const options = { cwd, encoding: "utf8", timeout: 60_000, env: { ...process.env, ...env } } as const
  return spawnSync(process.execPath, ["--input-type=module", "--eval", script], options)
}
