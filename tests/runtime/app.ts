// Builds an app with `toolc build`, and runs its generated entries on LangGraph.

import { join } from "node:path"
import { Command, InMemoryStore, MemorySaver } from "@langchain/langgraph"
import { linkPackages, repository } from "../support/files.js"
import { tempApp, toolc } from "../support/toolc.js"
import { script, type Turn } from "./script.js"

export const agentFile = (fields = "") => `import { agent } from "toolc"
export default agent({ model: "gpt-5", systemPrompt: "Help.", ${fields} })`

/** A tool that notes its input in `app.ran`, and then does `body`. */
export const toolFile = (body = 'return "ok"', exports = "") => `import type { B4ToolContext } from "toolc"
import { ran } from "#journal"
${exports}
export default async (input: { n?: number; path?: string }, ctx: B4ToolContext) => { ran.push(input); ${body} }`

export const configFile = (settings = "", modelTraits = {}) =>
  `import { ScriptedModel } from ${JSON.stringify(join(repository, "tests/runtime/scripted-model.js"))}
export default { model: new ScriptedModel(${JSON.stringify(modelTraits)}), ${settings} }`

/** Installs this package under `name`, with what an app needs beside it. */
export function install(root: string, name = "toolc"): void {
  linkPackages(root, [name, "zod", "type-fest", "langchain", "@langchain"])
}

export function build(root: string): void {
  const { status, stderr } = toolc(root, "build")
  if (status !== 0) throw new Error(`toolc build failed:\n${stderr}`)
}

/** Unless `files` says otherwise, the app has a scripted model and the agent `/shop`. */
export async function buildApp(files: Record<string, string>) {
  const root = tempApp({
    "package.json": JSON.stringify({ type: "module", imports: { "#journal": "./src/journal.ts" } }),
    "b4.config.ts": configFile(),
    "src/journal.ts": "export const ran: unknown[] = []",
    "src/app/shop/index.ts": agentFile(),
    ...files,
  })
  install(root)
  build(root)
  const load = (path: string) => import(join(root, path))
  const [checkpointer, store] = [new MemorySaver(), new InMemoryStore()]
  /** Gives the graph a checkpointer and a store in the way that LangGraph's server does. */
  const graph = async (slug = "shop") =>
    Object.assign((await load(`.b4/build/${slug}.ts`)).graph, { checkpointer, store })
  let threads = 0
  return {
    root,
    load,
    graph,
    ran: (await load("src/journal.ts")).ran,
    requests: (await load("b4.config.ts")).default.model?.requests,
    thread: async (slug?: string, options?: ThreadOptions) => new Thread(await graph(slug), `t${++threads}`, options),
  }
}

interface ThreadOptions {
  readonly input?: object
  readonly headers?: Record<string, string>
  readonly signal?: AbortSignal
}

export class Thread {
  constructor(
    private readonly graph,
    private readonly id: string | undefined,
    private readonly options: ThreadOptions = {},
  ) {}

  say(...turns: Turn[]) {
    return this.#run({ ...this.options.input, messages: [{ role: "user", content: script(...turns) }] })
  }

  resume(resume: unknown) {
    return this.#run(new Command({ resume }))
  }

  async #run(input: unknown) {
    const { headers, signal } = this.options
    const config = { configurable: { thread_id: this.id, headers }, signal, streamMode: ["values", "custom"] }
    const [events, interrupts] = [[], []]
    let state = { messages: [] }
    for await (const [mode, chunk] of await this.graph.stream(input, config)) {
      if (mode === "custom") events.push(chunk)
      else if (chunk.__interrupt__) interrupts.push(...chunk.__interrupt__)
      else state = chunk
    }
    // They arrive as their calls pause, in any order.
    interrupts.sort((left, right) => `${left.value.toolCallId}`.localeCompare(right.value.toolCallId))
    const toolMessages = state.messages.filter(({ type }) => type === "tool")
    return {
      state,
      events,
      interrupts,
      toolMessages,
      asked: interrupts.map(({ value }) => value),
      steps: events.filter(({ name }) => name === "b4.step").map(({ value }) => value),
      results: toolMessages.map(({ content }) => content),
      last: state.messages.at(-1),
    }
  }
}

/** B4's form of an answer. */
export const answer = ({ interruptId }, payload: unknown) => ({ interruptId, status: "resolved", payload })
