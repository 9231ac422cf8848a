// `toolc call`

import { createInterface } from "node:readline/promises"
import { text } from "node:stream/consumers"
import { stripVTControlCharacters } from "node:util"
import type { Progress } from "../runtime/authoring/tool.js"
import type { ClientQuestion, Finished, LogMessage } from "../runtime/mcp/source.js"
import { questionText } from "../runtime/mcp/wording.js"
import type { ApprovalRequest } from "../runtime/pipeline/index.js"
import { messageOf } from "../runtime/values.js"
import { Exit } from "./exit.js"
import { RouteCompiler } from "./route-compiler.js"
import type { CallSettings } from "./settings.js"
import { ToolProcess } from "./tools-process/tool-process.js"

const INTERRUPTED = 130

export async function runCall(settings: CallSettings, signal: AbortSignal): Promise<void> {
  const { tool: name, json } = settings
  const args = parseArguments(json === "-" ? await text(process.stdin) : json)
  const compiler = new RouteCompiler(settings)
  // It starts while the route is compiled.
  const tools = new ToolProcess((await compiler.findApp()) ?? ".")
  signal.addEventListener("abort", () => tools.stop())
  try {
    const route = await compiler.compile([name]).finally(() => compiler.dispose())
    if (!route) throw new Exit(1)
    signal.throwIfAborted()
    await tools.load(route).catch((error) => Promise.reject(new Exit(1, `${name} does not load: ${messageOf(error)}`)))
    const { result, value } = await callAsking(tools, name, args, signal)
    if (result.isError) {
      throw new Exit(1, result.content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n"))
    }
    // A reader such as `head` may leave early.
    process.stdout.on("error", () => {}).write(`${JSON.stringify(value ?? null, null, 2)}\n`)
  } catch (error) {
    throw signal.aborted ? new Exit(INTERRUPTED) : error
  } finally {
    tools.stop()
  }
}

function parseArguments(json: string): unknown {
  try {
    return JSON.parse(json.trim())
  } catch (error) {
    throw new Exit(2, `the arguments are not JSON: ${messageOf(error)}. Quote them, as in '{"name":"Ada"}'`)
  }
}

async function callAsking(tools: ToolProcess, name: string, args: unknown, signal: AbortSignal): Promise<Finished> {
  const answers: Record<string, unknown> = {}
  const abilities = process.stdin.isTTY ? (["approval"] as const) : []
  // One at a time, since they share the terminal.
  let turn: Promise<unknown> = Promise.resolve()
  const ask = ({ params }: ClientQuestion): Promise<unknown> => {
    turn = turn.then(() => askOnTerminal(params as ApprovalRequest, signal))
    return turn
  }
  for (;;) {
    const reply = await tools.attempt(
      { name, args, answers, abilities, wantsValue: true },
      { signal, onProgress: showProgress, onLog, ask },
    )
    if ("result" in reply) return reply
    if (!("question" in reply)) throw new Exit(1, `the route withholds ${name}`)
    answers[reply.question.key] = await ask(reply.question)
  }
}

function showProgress({ progress, total, message = "" }: Progress): void {
  console.error(stripVTControlCharacters(`[${progress}${total === undefined ? "" : `/${total}`}] ${message}`.trim()))
}

function onLog({ level, data }: LogMessage): void {
  console.error(`${level}: ${JSON.stringify(data)}`)
}

/** Anything but a clear yes denies, and so does leaving the prompt. */
async function askOnTerminal(question: ApprovalRequest, signal: AbortSignal): Promise<string> {
  const always = question.allowAlways === false ? "" : `, [a]lways allow ${question.detail.suggestedPattern}`
  console.error(stripVTControlCharacters(questionText(question)))
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  const left = new Promise<string>((resolve) => terminal.on("close", () => resolve("")))
  const prompt = stripVTControlCharacters(`[y]es${always}, [N]o: `)
  const answer = await Promise.race([terminal.question(prompt, { signal }).catch(() => ""), left])
  terminal.close()
  if (always && /^a(lways)?$/i.test(answer.trim())) return "always"
  return /^y(es)?$/i.test(answer.trim()) ? "once" : "deny"
}
