// `ctx.progress`. A fault in an update or in its listener never affects the call.

import type { Progress } from "../authoring/tool.js"
import { messageOf } from "../values.js"
import type { CallOptions } from "./types.js"

export class ProgressReporter {
  #delivered: Promise<void> | undefined
  #isClosed = false
  #hasWarned = false

  constructor(
    private readonly toolName: string,
    private readonly options: Pick<CallOptions, "toolCallId" | "onProgress">,
  ) {}

  readonly report = (update: Progress): void => {
    const { toolCallId, onProgress } = this.options
    if (!onProgress || this.#isClosed) return
    // Copied now, since a tool may go on to change the object.
    const { progress, total, message } = { ...update }
    const deliver = (): void | Promise<void> => {
      if (![progress, total ?? 0].every(Number.isFinite)) throw new Error("progress and total must be numbers")
      return onProgress({
        ...(toolCallId !== undefined && { toolCallId }),
        progress,
        ...(typeof total === "number" && { total }),
        ...(message !== undefined && { message: String(message) }),
      })
    }
    this.#delivered = Promise.resolve(this.#delivered)
      .then(deliver)
      .catch((error) => this.#warn(error))
  }

  /** Waits for the updates so far. Later ones are dropped, so that none follows the call's result. */
  close(): Promise<void> | undefined {
    this.#isClosed = true
    return this.#delivered
  }

  #warn(error: unknown): void {
    if (!this.#hasWarned) console.warn(`toolc: ctx.progress of ${this.toolName}: ${messageOf(error)}`)
    this.#hasWarned = true
  }
}
