// One version of the app's code, in a process of its own. So nothing that a tool prints can reach the protocol's
// stream, a stuck tool can be ended, and an edit takes effect however deep in the imports it is.

import { type ChildProcess, fork } from "node:child_process"
import { setTimeout as sleep } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import type { Tool } from "@modelcontextprotocol/server"
import type { HostedRoute } from "../../client/hosted.js"
import type { OAuthSettings } from "../../runtime/authoring/oauth.js"
import { killTree, STOPPABLE } from "../../runtime/capabilities/process-tree.js"
import { type Attempt, errorReply, type Listeners, type Reply } from "../../runtime/mcp/source.js"
import type { Format } from "../../runtime/providers/rules.js"
import { messageOf } from "../../runtime/values.js"
import { bundlingOf } from "../bundling.js"
import { ImportedFiles } from "./imported-files.js"
import type { Answer, FromWorker, Method, Params, Ticket, ToWorker } from "./messages.js"

/** For a process that is stuck, and so cannot end by itself. */
const KILL_AFTER_MS = 1500
/** A process that answers nothing for this long after a cancellation is stuck. */
const STUCK_AFTER_MS = 2000
/** How long a cancelled tool may go on while its process still answers. */
const OVERDUE_AFTER_MS = 10_000
const LOAD_SECONDS = 300

/** The process ended before it took the request up, so another can. */
export class NotStarted extends Error {}

interface Pending extends Partial<Listeners> {
  readonly what: string
  resolve(answer: unknown): void
  reject(error: Error): void
  hasStarted: boolean
}

export class ToolProcess {
  readonly files = new ImportedFiles()
  /** By name. */
  readonly tools = new Map<string, Tool>()
  /** The version that it runs, from the first `load` on. */
  route: HostedRoute | undefined
  oauth: OAuthSettings | undefined
  /** Whether it takes new calls. */
  isOpen = true
  hasEnded = false

  readonly #child: ChildProcess
  readonly #pending = new Map<number, Pending>()
  #lastId = 0
  #killedFor: string | undefined

  /** It can start while its route is being compiled. Without `provider`, the tools are called and never listed. */
  constructor(
    readonly appRoot: string,
    private readonly provider?: Format,
  ) {
    const worker = fileURLToPath(new URL("worker.js", import.meta.url))
    this.#child = fork(worker, [], {
      cwd: appRoot,
      // tsx turns on source maps by itself, once toolc's own modules have loaded.
      execArgv: [],
      // The last is the lifeline.
      stdio: ["ignore", 2, 2, "ipc", "pipe"],
      // What a server's tools start ends with them. A single call stays on its terminal instead.
      ...(provider && STOPPABLE),
    })
    this.#child.on("error", (error) => this.#end(error.message))
    const onEnd = (code: number | null, signal: string | null): void =>
      this.#end(`the tools' process ended with ${signal ?? `status ${code}`}`)
    // Unlike `exit`, this follows the process's last message.
    this.#child.on("close", onEnd)
    this.#child.on("exit", (code, signal) => {
      this.isOpen = false
      // A tool's own child may hold the channel open.
      setTimeout(onEnd, 100, code, signal).unref()
    })
    this.#child.on("message", (message: FromWorker) => this.#receive(message))
  }

  /** Rejects if the code does not load. */
  async load(whole: HostedRoute, signal?: AbortSignal): Promise<void> {
    this.route ??= whole
    const { manifest: _manifest, bundle: _bundle, ...route } = whole
    const params = { ...route, provider: this.provider, loaders: bundlingOf(whole).loaders }
    const timer = setTimeout(() => this.#kill(`importing took over ${LOAD_SECONDS} s`), LOAD_SECONDS * 1000).unref()
    try {
      const loaded = await this.#request("load", params, "an import", { signal })
      for (const tool of loaded.tools) this.tools.set(tool.name, tool)
      this.oauth = loaded.oauth
    } catch (error) {
      this.files.followFolders(route.appRoot)
      throw error
    } finally {
      clearTimeout(timer)
    }
  }

  admit(ticket: Ticket): Promise<Answer<"admit">> {
    return this.#request("admit", ticket, "a guard")
  }

  async attempt(attempt: Attempt, listeners: Listeners, ticket?: Ticket): Promise<Reply> {
    const params = {
      attempt,
      ticket,
      wantsProgress: listeners.onProgress !== undefined,
      canWait: listeners.ask !== undefined,
    }
    try {
      return await this.#request("attempt", params, attempt.name, listeners)
    } catch (error) {
      if (error instanceof NotStarted) throw error
      return errorReply(`The call did not finish: ${messageOf(error)}.`)
    }
  }

  /** Ends the process once its calls have finished. */
  retire(): void {
    this.isOpen = false
    if (this.#pending.size === 0) this.stop()
  }

  stop(): void {
    this.isOpen = false
    if (this.hasEnded || !this.#child.connected) return
    // It has run none of the app's code, and may still be starting.
    if (!this.route) return void this.#child.kill("SIGKILL")
    this.#child.disconnect()
    const timer = setTimeout(() => this.#killTree(), KILL_AFTER_MS)
    this.#child.on("exit", () => clearTimeout(timer))
  }

  async #request<Name extends Method>(
    method: Name,
    params: Params<Name>,
    what: string,
    listeners: Partial<Listeners> = {},
  ): Promise<Answer<Name>> {
    const { signal } = listeners
    signal?.throwIfAborted()
    if (this.hasEnded) throw new NotStarted("the tools' process has ended")
    const id = ++this.#lastId
    const cancel = (): void => void this.#cancel(id)
    signal?.addEventListener("abort", cancel)
    try {
      return await new Promise((resolve, reject) => {
        this.#pending.set(id, { what, ...listeners, resolve, reject, hasStarted: false })
        this.#send({ type: "request", id, method, params })
      })
    } finally {
      signal?.removeEventListener("abort", cancel)
    }
  }

  /** Tells the tool, and sees to it that it stops. */
  async #cancel(id: number): Promise<void> {
    this.#send({ type: "cancel", id })
    const overdueAt = Date.now() + OVERDUE_AFTER_MS
    while (this.#pending.has(id)) {
      const isBlocked = await this.#isBlocked()
      const call = this.#pending.get(id)
      // One that is still waiting its turn is not what blocks the process.
      if (!call?.hasStarted) continue
      const isOverdue = Date.now() >= overdueAt
      // The process may be blocked by a later call, which has not been cancelled.
      const isLatest = [...this.#pending].every(([other, { hasStarted }]) => other <= id || !hasStarted)
      if (isBlocked && (isLatest || isOverdue)) return this.#kill(`${call.what} was stuck after its call was cancelled`)
      if (!isOverdue) continue
      console.error(`toolc: ${call.what} goes on after its call was cancelled, so its process is being replaced`)
      this.isOpen = false
      this.#take(id)?.reject(new Error("it was cancelled"))
    }
  }

  /** Always takes `STUCK_AFTER_MS`, which also paces its caller. */
  async #isBlocked(): Promise<boolean> {
    let hasAnswered = false
    this.#request("ping", null, "a ping").then(
      () => (hasAnswered = true),
      () => {},
    )
    await sleep(STUCK_AFTER_MS, undefined, { ref: false })
    return !hasAnswered
  }

  #receive(message: FromWorker): void {
    const pending = "id" in message ? this.#pending.get(message.id) : undefined
    if (message.type === "imported") this.files.add(message)
    else if (message.type === "unsound") this.retire()
    else if (message.type === "answered") this.#take(message.id)?.resolve(message.answer)
    else if (message.type === "failed") this.#take(message.id)?.reject(new Error(message.reason))
    else if (message.type === "progress") void pending?.onProgress?.(message.update)
    else if (message.type === "log") pending?.onLog?.(message.message)
    else if (message.type === "asked") void this.#relay(message, pending)
    else if (message.type === "started" && pending) pending.hasStarted = true
  }

  async #relay({ questionId, question }: Extract<FromWorker, { type: "asked" }>, call?: Pending): Promise<void> {
    try {
      this.#send({ type: "told", questionId, answer: await call?.ask?.(question) })
    } catch (error) {
      this.#send({ type: "told", questionId, failure: messageOf(error) })
    }
  }

  #take(id: number): Pending | undefined {
    const pending = this.#pending.get(id)
    this.#pending.delete(id)
    if (!this.isOpen) this.retire()
    return pending
  }

  #kill(reason: string): void {
    console.error(`toolc: ending the tools' process, since ${reason}`)
    this.isOpen = false
    this.#killedFor = reason
    this.#killTree()
  }

  #killTree(): void {
    killTree(this.#child.pid)
    this.#child.kill("SIGKILL")
  }

  #end(reason: string): void {
    this.isOpen = false
    this.hasEnded = true
    const message = this.#killedFor ? `the tools' process was ended, since ${this.#killedFor}` : reason
    for (const { reject, hasStarted } of this.#pending.values()) {
      reject(hasStarted ? new Error(message) : new NotStarted(message))
    }
    this.#pending.clear()
  }

  #send(message: ToWorker): void {
    // A closed channel is reported by the exit that follows.
    this.#child.send(message, () => {})
  }
}
