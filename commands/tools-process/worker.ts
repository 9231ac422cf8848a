// The process that loads and runs the app's code. Its stdout is the server's stderr, and it has no stdin.

import { register } from "node:module"
import { resolve } from "node:path"
import { pathToFileURL } from "node:url"
import { MessageChannel, receiveMessageOnPort } from "node:worker_threads"
import { register as registerTsx } from "tsx/esm/api"
import type { Progress } from "../../runtime/authoring/tool.js"
import { killTree } from "../../runtime/capabilities/process-tree.js"
import type { ClientQuestion, LogMessage } from "../../runtime/mcp/source.js"
import { stackOf } from "../../runtime/mcp/stack.js"
import { withoutSecrets } from "../../runtime/secrets.js"
import { messageOf } from "../../runtime/values.js"
import { logUnhandledRejections } from "../unhandled.js"
import type { HookData, ToHooks } from "./hooks.js"
import { LoadedApp } from "./loaded-app.js"
import type { Answer, FromWorker, ImportedFile, Method, Params, ToWorker } from "./messages.js"

/** How long cancelled tools get to clean up once the server has gone. */
const GRACE_MS = 1000

const running = new Map<number, AbortController>()
/** What hears the answer to each question that a tool is waiting on. */
const questions = new Map<number, (told: Extract<ToWorker, { type: "told" }>) => void>()
let lastQuestionId = 0
const { port1: hooks, port2: port } = new MessageChannel()
hooks.on("message", reportImport).unref()
register("./format-hook.js", import.meta.url)
registerTsx()
register<HookData>("./hooks.js", import.meta.url, { data: { port }, transferList: [port] })

/** A tool may change the working directory. */
const appRoot = process.cwd()
let modules = 0
const app = new LoadedApp({
  file: (path) => import(pathToFileURL(path).href),
  code(code) {
    const url = pathToFileURL(resolve(appRoot, `toolc-route-${++modules}.mjs`)).href
    hooks.postMessage({ url, code } satisfies ToHooks)
    return import(url)
  },
})

type Handlers = {
  [Name in Method]: (params: Params<Name>, id: number, signal: AbortSignal) => Promise<Answer<Name>>
}

const handlers: Handlers = {
  load(route) {
    hooks.postMessage({ loaders: route.loaders } satisfies ToHooks)
    return app.load(route).finally(() => {
      // The server needs the whole list of imported files before it checks them for changes.
      for (let next = receiveMessageOnPort(hooks); next; next = receiveMessageOnPort(hooks)) reportImport(next.message)
    })
  },
  admit: (ticket) => app.admit(ticket),
  attempt({ attempt, ticket, wantsProgress, canWait }, id, signal) {
    const onProgress = (update: Progress): Promise<void> => send({ type: "progress", id, update })
    const onLog = (message: LogMessage): void => void send({ type: "log", id, message })
    const ask = canWait ? (question: ClientQuestion): Promise<unknown> => askServer(id, question, signal) : undefined
    return app.attempt(attempt, { signal, onLog, ask, ...(wantsProgress && { onProgress }) }, ticket)
  },
  ping: async () => null,
}

/** Resolves once the message is out. A closed channel is no error. */
function send(message: FromWorker): Promise<void> {
  return new Promise((sent) => process.send?.(message, () => sent()))
}

function askServer(id: number, question: ClientQuestion, signal: AbortSignal): Promise<unknown> {
  const questionId = ++lastQuestionId
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    signal.addEventListener("abort", () => reject(signal.reason))
    questions.set(questionId, ({ answer, failure }) =>
      failure === undefined ? resolve(answer) : reject(new Error(failure)),
    )
    send({ type: "asked", id, questionId, question }).catch(reject)
  }).finally(() => questions.delete(questionId))
}

function reportImport(file: ImportedFile): void {
  void send({ type: "imported", ...file })
}

async function answer(id: number, method: Method, params: unknown): Promise<void> {
  const controller = new AbortController()
  const { signal } = controller
  running.set(id, controller)
  try {
    // The server gives a request that has not started to the next process, so it must know before anything runs.
    await send({ type: "started", id })
    await send({ type: "answered", id, answer: await handlers[method](params as never, id, signal) })
  } catch (error) {
    // What fails an attempt is told to the client, which gets no stack.
    if (method === "attempt" && !signal.aborted) console.error(`toolc: ${stackOf(error)}`)
    await send({ type: "failed", id, reason: method === "attempt" ? withoutSecrets(messageOf(error)) : stackOf(error) })
  } finally {
    running.delete(id)
  }
}

process.on("message", (message: ToWorker) => {
  if (message.type === "cancel") running.get(message.id)?.abort()
  else if (message.type === "told") questions.get(message.questionId)?.(message)
  else void answer(message.id, message.method, message.params)
})

logUnhandledRejections()

process.on("uncaughtException", (error) => {
  console.error(`toolc: nothing caught an exception, so the tools' process is being replaced: ${stackOf(error)}`)
  void send({ type: "unsound" })
})

// Ctrl-C reaches the server too, which then ends this process in good order.
process.on("SIGINT", () => {})

process.on("disconnect", () => {
  for (const controller of running.values()) controller.abort()
  void app.dispose()
  // As the last listener, so that those of the tools have run.
  process.on("exit", () => killTree(process.pid))
  setTimeout(() => process.exit(), GRACE_MS).unref()
})
