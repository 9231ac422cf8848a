// An app that uses every portable entry, and its bundles.

import { join } from "node:path"
import { type BuildOptions, build } from "esbuild"
import toolc from "toolc/esbuild"
import { linkPackages } from "../support/files.js"
import { installedApp } from "../support/toolc.js"

const PROGRAM = `import route from "b4:route/"
import { generateText } from "ai"
import { createToolSet } from "toolc/ai"
import { createMcpFetchHandler } from "toolc/mcp"
import { convertTools } from "toolc/providers"
import { createTools } from "toolc/runtime"

export const mcp = createMcpFetchHandler(route)

export async function report() {
  const tools = Object.fromEntries(createTools(route).map((tool) => [tool.name, tool]))
  const text = async (name, args, options) => (await tools[name].call(args, options)).text
  const content = [{ type: "tool-call", toolCallId: "c", toolName: "add", input: '{"a":2,"b":3}' }]
  const doGenerate = async () => ({ content, warnings: [], finishReason: { unified: "tool-calls" }, usage: { inputTokens: {}, outputTokens: {} } })
  const model = { specificationVersion: "v3", provider: "scripted", modelId: "scripted", supportedUrls: {}, doGenerate }
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" }
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "add", arguments: { a: 3, b: 4 } } })
  return {
    valid: await text("add", { a: 1, b: 2 }),
    invalid: await text("add", { a: "one", b: 2 }),
    unapproved: await text("pay", {}),
    approved: await text("pay", {}, { decision: "once" }),
    always: await text("pay", {}, { decision: "always" }),
    file: await text("read", {}),
    ai: (await generateText({ model, prompt: "Add.", tools: createToolSet(route) })).toolResults[0].output,
    converted: convertTools("openai-strict", [tools.add]).tools[0].function.name,
    mcp: await (await mcp(new Request("http://localhost/mcp", { method: "POST", headers, body }))).text(),
  }
}`

export function portableApp(files = {}): string {
  const root = installedApp({
    "src/app/index.ts": `import { agent } from "toolc"
      export default agent({ model: "m", systemPrompt: "", tools: { approve: ["pay"] } })`,
    "src/tools/add.ts": "/** Add. */\nexport default (input: { a: number; b: number }) => input.a + input.b",
    "src/tools/pay.ts": '/** Pay. */\nexport default () => "paid"',
    "src/tools/read.ts": `import type { ToolContext } from "toolc"
      /** Read. */
      export default (_: {}, { fs }: ToolContext) => fs.readFile("note.txt")`,
    "src/tools/wait.ts": `import type { ToolContext } from "toolc"
      let cancelled = 0
      /** Wait for a cancellation, or count them. */
      export default (input: { counts?: true }, { signal, progress }: ToolContext) =>
        input.counts ? cancelled : new Promise((done) => {
          signal.addEventListener("abort", () => done(++cancelled))
          progress({ progress: 0 })
        })`,
    "workspace/note.txt": "A note.",
    "program.js": PROGRAM,
    "script.js": 'import { report } from "./program.js"\nreport().then((it) => console.log(JSON.stringify(it)))',
    ...files,
  })
  linkPackages(root, ["ai"])
  return root
}

export const FOR_WORKERS: BuildOptions = {
  platform: "neutral",
  conditions: ["workerd", "browser"],
  mainFields: ["module", "main"],
}

/** Gives the bundle's path. A module that can't be resolved, such as one of Node's on a neutral platform, fails it. */
export async function bundle(root: string, entry: string, options: BuildOptions): Promise<string> {
  const outfile = join(root, options.format === "cjs" ? "out/bundle.cjs" : "out/bundle.mjs")
  const settings = {
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    format: "esm",
    logLevel: "silent",
  } as const
  await build({ ...settings, outfile, plugins: [toolc()], ...options })
  return outfile
}
