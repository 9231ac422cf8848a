// One `toolc serve` process, from its handshake to its end.

import { type ChildProcessByStdio, spawn } from "node:child_process"
import type { Socket } from "node:net"
import { createInterface } from "node:readline"
import type { Readable, Writable } from "node:stream"
import { binaryEnvironment, cannotRun, findBinary, packageVersion } from "./binary.js"

const PROTOCOL = 1

/** How long the process may take to end by itself. Killing it is safe, since its writes are atomic. */
const GRACE_MS = 2000

/** The process died after its handshake, so another may well work. */
export class Crash extends Error {}

export interface Listener {
  onEvent(build: unknown): void
  onEnd(reason: Error): void
  /** Whether watching keeps Node from exiting. */
  readonly keepsAlive: boolean
}

type Message =
  | { readonly event: "ready"; readonly protocol: number; readonly version: string }
  | { readonly event: "build"; readonly build: unknown }
  | { readonly event?: undefined; readonly result?: unknown; readonly error?: string }

export class Connection {
  readonly #binary = findBinary()
  readonly #child: ChildProcessByStdio<Writable, Readable, null>
  readonly #listener: Listener
  readonly #closed: Promise<void>
  /** Replies come in the order of their requests. */
  readonly #pending: { settle(result: unknown): void; reject(error: Error): void }[] = []
  #isWatching = false
  #isReady = false
  #isOver = false

  /** Unless it is watching, Node may exit whenever no reply is awaited. The child then ends with its stdin. */
  constructor(args: readonly string[], listener: Listener) {
    this.#listener = listener
    try {
      this.#child = spawn(this.#binary, ["serve", ...args], {
        stdio: ["pipe", "pipe", "inherit"],
        env: binaryEnvironment(),
        // Ctrl-C is for the host to handle. In the host's process group it would look like a crash.
        detached: process.platform !== "win32",
        windowsHide: true,
      })
    } catch (error) {
      throw cannotRun(this.#binary, (error as NodeJS.ErrnoException).code ?? String(error))
    }
    this.#closed = new Promise((resolve) => this.#child.on("close", () => resolve()))
    this.#child.on("error", (error: NodeJS.ErrnoException) => this.#end(cannotRun(this.#binary, `${error.code}`)))
    this.#child.on("close", (status, signal) => {
      const how = signal ?? `exit status ${status}`
      this.#end(this.#isReady ? new Crash(`toolc's compiler stopped (${how})`) : cannotRun(this.#binary, how))
    })
    // A write to a dead child fails, and `close` reports the death.
    this.#child.stdin.on("error", () => {})
    createInterface({ input: this.#child.stdout }).on("line", (line) => this.#receive(line))
  }

  /** `read` runs before the next message is looked at, which keeps replies and events in order. */
  request<Wire, T>(request: object, read: (result: Wire) => T): Promise<T> {
    return new Promise((resolve, reject) => {
      const settle = (result: unknown) => {
        try {
          resolve(read(result as Wire))
        } catch (error) {
          reject(error)
        }
      }
      this.#pending.push({ settle, reject })
      this.#hold(true)
      this.#child.stdin.write(`${JSON.stringify(request)}\n`)
    })
  }

  watch(poll: boolean): void {
    this.#isWatching = true
    // Only the end of the process can fail this, and the listener hears of that.
    this.request({ method: "watch", poll }, () => {}).catch(() => {})
  }

  async close(reason: Error): Promise<void> {
    this.#end(reason)
    await this.#closed
  }

  #receive(line: string): void {
    if (this.#isOver) return
    const message = parse(line)
    if (!this.#isReady) {
      this.#greet(message)
    } else if (!message) {
      this.#end(new Crash("toolc's compiler stopped in the middle of a message"))
    } else if (message.event === "build") {
      this.#listener.onEvent(message.build)
    } else if (message.event === undefined) {
      const waiter = this.#pending.shift()
      this.#hold((this.#isWatching && this.#listener.keepsAlive) || this.#pending.length > 0)
      if (message.error === undefined) waiter?.settle(message.result)
      else waiter?.reject(new Error(message.error))
    }
  }

  #greet(message: Message | undefined): void {
    const version = packageVersion()
    if (message?.event !== "ready") {
      this.#end(cannotRun(this.#binary, "it does not answer like toolc"))
    } else if (message.protocol !== PROTOCOL || message.version !== version) {
      const versions = `toolc ${message.version} (protocol ${message.protocol}), but this package is ${version} (protocol ${PROTOCOL})`
      this.#end(new Error(`${this.#binary} is ${versions}. Rebuild or reinstall it, or unset TOOLC_BINARY.`))
    } else {
      this.#isReady = true
    }
  }

  #end(reason: Error): void {
    if (this.#isOver) return
    this.#isOver = true
    this.#hold(true)
    this.#child.stdin.end()
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), GRACE_MS)
    this.#closed.then(() => clearTimeout(timer))
    for (const waiter of this.#pending.splice(0)) waiter.reject(reason)
    this.#listener.onEnd(reason)
  }

  #hold(isHeld: boolean): void {
    for (const handle of [this.#child, this.#child.stdout as Socket]) {
      if (isHeld) handle.ref()
      else handle.unref()
    }
  }
}

function parse(line: string): Message | undefined {
  try {
    return JSON.parse(line)
  } catch {
    return undefined
  }
}
