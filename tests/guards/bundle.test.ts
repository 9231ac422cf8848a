// The table of guards, on the file of `toolc build --target mcp`. A case's settings become the source of an app.

import { expect, test, vi } from "vitest"
import { deploy, overStdio } from "../mcp/bundled.js"
import { PROTOCOLS } from "../mcp/client.js"
import { agentFile } from "../runtime/app.js"
import { installedApp } from "../support/toolc.js"
import { CASES, denying } from "./cases.js"

function sourceOf(value): string {
  if (typeof value === "function") return String(value)
  if (typeof value !== "object" || Array.isArray(value)) return JSON.stringify(value)
  return `{ ${Object.entries(value).map(([key, member]) => `${key}: ${sourceOf(member)}`)} }`
}

test.each(Object.entries(CASES).map(([name, scene], index) => [name, scene, PROTOCOLS[index % 2][1]]))(
  "%s",
  async (_, { scope = {}, permissions = {}, files = {}, calls = [1], told, asks = 0, ...rest }, mode) => {
    const root = installedApp({
      ...files,
      "b4.config.ts": `const denying = ${sourceOf(denying)}\nexport default { permissions: ${sourceOf(permissions)} }`,
      "src/app/index.ts": agentFile(`tools: ${sourceOf(scope)}`),
      "src/tools/other.ts": "/** Another. */\nexport default () => 1",
      "src/tools/pay.ts": '/** Pay. */\nexport default ({ n }: { n: number }) => "Paid " + n + "."',
    })
    // Deny rules travel inside the file, and Always answers stay where they were given.
    const file = deploy(root, JSON.stringify(files).includes("allow") ? files : {})
    const approves = vi.fn(rest.approves ?? (() => false))
    const answer = ({ message }) => (approves(message) ? { action: "accept", content: {} } : { action: "decline" })
    const { text } = await overStdio(file, { mode, answer })
    expect(await Promise.all(calls.map((n) => text("pay", { n })))).toEqual(told)
    expect(approves).toHaveBeenCalledTimes(asks)
  },
)
