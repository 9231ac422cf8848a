// One version of the app's code, in a process of its own. So nothing that a tool prints can reach the protocol's
// stream, a crash ends only the calls in progress, and an edit takes effect however deep in the imports it is.

import { type ChildProcess, fork } from "node:child_process"
import { dirname } from "node:path"
import { fileURLToPath } from "node:url"
import type { Tool } from "@modelcontextprotocol/server"
import { type Attempt, errorReply, type Reply } from "../source.js"
import type { CompiledRoute, FromWorker, ToWorker } from "./messages.js"
import { stampOf } from "./stamp.js"

/** For a process that is stuck, and so cannot end by itself. */
const KILL_AFTER_MS = 1500
const LOAD_SECONDS = 300

export class ToolProcess {
  /** Rejects if the code does not load. */
  readonly tools: Promise<Tool[]>
  hasEnded = false
  isOutdated = false

  readonly #child: ChildProcess
  readonly #waiting = new Map<number, (reply: Reply) => void>()
  readonly #stamps = new Map<string, string>()
  #lastId = 0
  #isRetired = false

  constructor(readonly route: CompiledRoute) {
    const worker = fileURLToPath(new URL("worker.js", import.meta.url))
    const execArgv = ["--enable-source-maps"]
    this.#child = fork(worker, { cwd: route.appRoot, execArgv, stdio: ["ignore", 2, 2, "ipc"] })
    this.tools = new Promise((resolve, reject) => {
      setTimeout(reject, LOAD_SECONDS * 1000, new Error(`importing them took over ${LOAD_SECONDS} s`)).unref()
      const end = (reason: string): void => {
        this.hasEnded = true
        reject(new Error(reason))
        for (const id of this.#waiting.keys()) this.#settle(id, errorReply(`The call did not finish: ${reason}.`))
      }
      this.#child.on("error", (error) => end(error.message))
      this.#child.on("exit", (code, signal) => end(`the tools' process ended with ${signal ?? `status ${code}`}`))
      this.#child.on("message", (message: FromWorker) => {
        if (message.type === "loaded") resolve(message.tools)
        else if (message.type === "unloadable") reject(new Error(message.reason))
        else if (message.type === "reply") this.#settle(message.id, message.reply)
        else if (message.type === "imported" && !this.#stamps.has(message.path)) {
          this.#stamps.set(message.path, message.stamp)
        }
      })
    })
    this.#send({ type: "load", route })
  }

  attempt(attempt: Attempt, signal: AbortSignal): Promise<Reply> {
    signal.throwIfAborted()
    const id = ++this.#lastId
    signal.addEventListener("abort", () => this.#send({ type: "cancel", id }), { once: true })
    this.#send({ type: "attempt", id, attempt })
    return new Promise((resolve) => this.#waiting.set(id, resolve))
  }

  /** Whether a file that it imported has changed since the last look. */
  findChanges(): boolean {
    const changed = [...this.#stamps].filter(([path, stamp]) => stampOf(path) !== stamp)
    for (const [path] of changed) this.#stamps.set(path, stampOf(path))
    this.isOutdated ||= changed.length > 0
    return changed.length > 0
  }

  /** After a failed load, a new file may be the fix: one beside the imported ones, or an installed package. */
  followFolders(): void {
    const folders = [...this.#stamps.keys()].map(dirname)
    for (const path of [...folders, `${this.route.appRoot}/node_modules`]) this.#stamps.set(path, stampOf(path))
  }

  /** Ends the process once its calls have finished. */
  retire(): void {
    this.#isRetired = true
    if (this.#waiting.size === 0) this.stop()
  }

  stop(): void {
    if (this.hasEnded || !this.#child.connected) return
    this.#child.disconnect()
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), KILL_AFTER_MS)
    this.#child.on("exit", () => clearTimeout(timer))
  }

  #settle(id: number, reply: Reply): void {
    this.#waiting.get(id)?.(reply)
    this.#waiting.delete(id)
    if (this.#isRetired) this.retire()
  }

  #send(message: ToWorker): void {
    // A closed channel is reported by the exit that follows.
    this.#child.send(message, () => {})
  }
}
