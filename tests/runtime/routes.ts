// Route modules built by hand, for tests that vary one thing at a time.

import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { onTestFinished, vi } from "vitest"
import { agent } from "../../runtime/index.js"

export function tempApp(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "toolc runtime-")))
  onTestFinished(() => rmSync(root, { recursive: true }))
  writeFiles(root, files)
  return root
}

export function writeFiles(root: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), text)
  }
}

export function object(properties, required = Object.keys(properties)) {
  return { type: "object", properties, required, additionalProperties: false }
}

/** A tool that takes any object, and records its calls in `run.mock`. */
export function spyTool(run = () => "ok", fields = {}) {
  return { description: "", parameters: { type: "object", properties: {} }, run: vi.fn(run), ...fields }
}

export function agentRoute(tools, descriptor = {}, fields = {}) {
  return {
    pathname: "/shop",
    kind: "agent",
    entry: { default: agent({ model: "gpt-5", systemPrompt: "Help.", ...descriptor }) },
    tools,
    flavour: "b4",
    dir: "src/app/shop",
    capabilities: { direct: [], dispatched: [] },
    skills: [],
    subagents: {},
    ...fields,
  }
}

export function captureWarnings() {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {})
  onTestFinished(() => warn.mockRestore())
  return warn
}
