// The app that the manual's samples belong to: the example, and the helpers that they import.

import { join } from "node:path"
import { type Files, linkPackages, repository, writeFiles } from "../support/files.js"
import { exampleApp } from "../support/toolc.js"

const tool = "/** A tool. */\nexport default (input: { id: string }) => input"

const HELPERS: Files = {
  "src/tools/crm_update.ts": tool,
  "src/tools/crm_purge.ts": tool,
  "src/app/support/subagents/researcher/index.ts": `import { agent } from "toolc"
    export default agent({ description: "Looks up policies.", tools: { only: ["searchPolicies"] } })`,
  "src/users.ts": `export const pool = { open() {}, close() {}, connect: (id: string) => ({ id }) }
    export const findUser = async (token: string) => (token === "ann" ? { id: "ann" } : undefined)`,
  "src/scopes.ts": `export const WRITING_TOOLS = ["crm_update"]
    export const modelSettings = () => ({ model: process.env.MODEL })
    export const under = (most: number) => (args: { cents: number }) => args.cents <= most || "Too much."`,
  "src/search.ts": `export interface Query { words: string }
    export const search = async (query: Query) => [query.words]
    export const reindex = async (shelf: string) => void shelf
    export const withRetry = <Input, Output>(run: (input: Input) => Output) => run
    export const logged = <Input, Output>(name: string, run: (input: Input) => Output) => run`,
  "src/chat.ts": `import type { LanguageModel } from "ai"
    const reply = { content: [], finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] }
    export const model = { specificationVersion: "v3", provider: "scripted", doGenerate: async () => reply } as unknown as LanguageModel
    export const askPerson = async (request: object) => "once"
    export const askOpenAi = async (tools: unknown) => [{ name: "lookupOrder", args: { orderId: "A-1001" } }]`,
}

/** Its model asks for a refund that needs approval. */
export const SCRIPTED_CONFIG: Files = {
  "b4.config.ts": `import { ScriptedModel } from ${JSON.stringify(join(repository, "tests/runtime/scripted-model.js"))}
    const text = JSON.stringify([[["refund", { orderId: "A-1001", cents: 2500, reason: "late" }]]])
    class Refunding extends ScriptedModel {
      _generate(messages, options) {
        return super._generate(messages.map((it) => (it.type === "human" ? { type: "human", text } : it)), options)
      }
    }
    export default { model: new Refunding() }`,
}

export function manualApp(files: Files): string {
  const root = exampleApp()
  const packages = "ai valibot typebox jose vitest esbuild vite rolldown langchain @langchain @types/node"
  linkPackages(root, packages.split(" "))
  writeFiles(root, { ...HELPERS, ...files })
  return root
}
