// Route modules built by hand, for tests that vary one thing at a time.

import { onTestFinished, vi } from "vitest"
import { agent } from "../../runtime/index.js"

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
