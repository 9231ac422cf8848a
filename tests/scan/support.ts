import { expect } from "vitest"
import type { Files } from "../support/files.js"
import { tempApp, toolc } from "../support/toolc.js"

export const MANIFEST = '{ "type": "module", "dependencies": { "zod": "^4.1.0" } }'

export function scanned(root: string, ...args: string[]) {
  const { status, stdout, stderr } = toolc(root, "scan", "--json", ...args)
  expect(stdout, stderr).toMatch(/^\{/)
  return { status, ...JSON.parse(stdout) }
}

/** Of a bare clone, in which nothing is installed. */
export function scanOf(files: Files, ...args: string[]) {
  return scanned(tempApp({ "package.json": MANIFEST, ...files }), ...args)
}

/** Such as `search(query)`, with `?` after a tool that is incomplete. */
export function outline({ tools }: { tools: { name: string; parameters: object; isComplete: boolean }[] }): string[] {
  const fields = (schema: { properties?: object }) => Object.keys(schema.properties ?? {})
  return tools.map(({ name, parameters, isComplete }) => `${name}(${fields(parameters)})${isComplete ? "" : "?"}`)
}

/** Such as `incomplete-tool src/a.ts:3`. */
export function places({ diagnostics }: { diagnostics: { code: string; file?: string; line?: number }[] }): string[] {
  return diagnostics.map(({ code, file, line }) => [code, file && (line ? `${file}:${line}` : file)].join(" ").trim())
}
