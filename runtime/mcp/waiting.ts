// A tool that waits where it asked, on the 2026 protocol. A question ends the request there, so the call is held in this
// process until the client's retry brings the answer.

import { own } from "../values.js"
import { invalidState, ROUND_SECONDS } from "./rounds.js"
import type { ClientQuestion, Listeners, Reply } from "./source.js"

/** A client may never retry, so past this number the call that has waited longest is dropped. */
const MAX_WAITING = 1000

/** By id, in the order in which they began to wait. */
const waiting = new Map<string, HeldCall>()

export type HeldReply = Reply & { readonly isWaiting?: true }

interface Open {
  readonly question: ClientQuestion
  resolve(answer: unknown): void
}

export class HeldCall {
  readonly #controller = new AbortController()
  readonly #reply: Promise<Reply>
  #open: Open[] = []
  /** Those of the request that the call is serving, if any. */
  #listeners: Listeners | undefined
  #onQuestion: (() => void) | undefined
  #timer: ReturnType<typeof setTimeout> | undefined

  constructor(
    private readonly id: string,
    start: (listeners: Listeners) => Promise<Reply>,
    first: Listeners,
  ) {
    const { signal } = this.#controller
    this.#listeners = first
    this.#reply = start({
      signal,
      onLog: (message) => this.#listeners?.onLog?.(message),
      ...(first.onProgress && { onProgress: (update) => this.#listeners?.onProgress?.(update) }),
      ask: (question) =>
        new Promise((resolve, reject) => {
          signal.throwIfAborted()
          signal.addEventListener("abort", () => reject(signal.reason))
          this.#open.push({ question, resolve })
          this.#onQuestion?.()
        }),
    })
  }

  static resume(id: string, answers: Readonly<Record<string, unknown>>, listeners: Listeners): Promise<HeldReply> {
    const call = waiting.get(id)
    if (!call) throw invalidState()
    call.#release()
    call.#open = call.#open.filter(({ question, resolve }) => {
      const answer = own(answers, question.key)
      if (answer !== undefined) resolve(answer)
      return answer === undefined
    })
    return call.next(listeners)
  }

  /** Gives the call's end, or its next question. */
  async next(listeners: Listeners): Promise<HeldReply> {
    const cancel = (): void => this.#controller.abort(listeners.signal.reason)
    if (listeners.signal.aborted) cancel()
    listeners.signal.addEventListener("abort", cancel)
    this.#listeners = listeners
    try {
      const asked = new Promise<void>((resolve) => {
        this.#onQuestion = resolve
        if (this.#open.length > 0) resolve()
      })
      const reply = await Promise.race([this.#reply, asked])
      if (reply) return reply
      this.#hold()
      return { question: (this.#open[0] as Open).question, isWaiting: true }
    } finally {
      listeners.signal.removeEventListener("abort", cancel)
      this.#listeners = undefined
    }
  }

  #hold(): void {
    waiting.set(this.id, this)
    this.#timer = setTimeout(() => this.#giveUp(), ROUND_SECONDS * 1000)
    this.#timer.unref?.()
    const [longest] = waiting.values()
    if (longest && waiting.size > MAX_WAITING) longest.#giveUp()
  }

  #release(): void {
    waiting.delete(this.id)
    clearTimeout(this.#timer)
  }

  #giveUp(): void {
    this.#release()
    this.#controller.abort(new Error("The client did not answer."))
  }
}
