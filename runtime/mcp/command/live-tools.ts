// The newest version of a route's tools that compiles and loads.

import type { Tool } from "@modelcontextprotocol/server"
import { messageOf } from "../../values.js"
import { type Attempt, errorReply, type Reply, type ToolSource } from "../source.js"
import type { CompiledRoute } from "./messages.js"
import { ToolProcess } from "./tool-process.js"

export class LiveTools implements ToolSource {
  /** Hears that an edit has taken effect. */
  onChange?: () => void

  #serving: ToolProcess | undefined
  /** The last one started, which may have failed to load. */
  #newest: ToolProcess | undefined
  readonly #started = new Set<ToolProcess>()
  #updating: Promise<void> = Promise.resolve()
  #isStopped = false

  /** `compile` reports errors itself, and then gives nothing. */
  constructor(private readonly compile: () => Promise<CompiledRoute | undefined>) {}

  get isLoaded(): boolean {
    return this.#serving !== undefined
  }

  async list(): Promise<Tool[]> {
    await this.#updating
    return this.#serving?.tools ?? []
  }

  async attempt(attempt: Attempt, signal: AbortSignal): Promise<Reply> {
    await (this.#serving?.hasEnded ? this.update() : this.#updating)
    if (!this.#serving || this.#serving.hasEnded) return errorReply("The tools do not load. See the server's log.")
    return this.#serving.attempt(attempt, signal)
  }

  /** Loads the tools again if the route or a file that they import has changed. Calls in progress finish as they are. */
  update(): Promise<void> {
    this.#updating = this.#updating.then(() => this.#reload()).catch(report)
    return this.#updating
  }

  /** The compiler follows types, and not the files that only running code imports. */
  async updateIfOutdated(): Promise<void> {
    await this.#updating
    if (this.#newest?.findChanges()) await this.update()
  }

  stop(): void {
    this.#isStopped = true
    for (const started of this.#started) started.stop()
  }

  async #reload(): Promise<void> {
    const route = await this.compile()
    const newest = this.#newest
    newest?.findChanges()
    const isCurrent = route?.code === newest?.route.code && !newest?.isOutdated && !this.#serving?.hasEnded
    if (!route || isCurrent || this.#isStopped) return

    const next = new ToolProcess(route)
    this.#newest = next
    for (const started of this.#started) if (started.hasEnded) this.#started.delete(started)
    this.#started.add(next)
    try {
      await next.tools
    } catch (error) {
      next.stop()
      next.followFolders()
      throw new Error(`the tools do not load: ${messageOf(error)}`)
    }
    this.#serving?.retire()
    this.#serving = next
    this.onChange?.()
  }
}

function report(error: unknown): void {
  console.error(`error: ${messageOf(error)}`)
}
