// The newest version of a route's tools that compiles and loads.
//
// The list comes from the compiler, and a tool's code is loaded for its first call. That load compiles again, so that
// code is never paired with the schema of an older version of its file.

import type { Tool } from "@modelcontextprotocol/server"
import type { HostedRoute } from "../../client/hosted.js"
import type { OAuthSettings } from "../../runtime/authoring/oauth.js"
import { type Listable, listed } from "../../runtime/mcp/listing.js"
import {
  type Admit,
  type Attempt,
  errorReply,
  type Listeners,
  type Reply,
  type ToolSource,
} from "../../runtime/mcp/source.js"
import { convertSchema } from "../../runtime/providers/convert.js"
import { type Format, rulesOf } from "../../runtime/providers/rules.js"
import { messageOf } from "../../runtime/values.js"
import type { ServedTools } from "../server/serve.js"
import type { Answer, Ticket } from "./messages.js"
import { NotStarted, ToolProcess } from "./tool-process.js"

const NOT_LOADED = "The tools do not load. See the server's log."
/** How many processes a request may wait on in vain. */
const MAX_TRIES = 3

/** Reports errors itself, and then gives nothing. Without names, the route has the code of all its tools. */
type Compile = (names: readonly string[] | undefined) => Promise<HostedRoute | undefined>

interface Mode {
  /** Loads each version whole. Only then can the last good one go on serving after a bad edit. */
  readonly loadsAll: boolean
  /** The app's guards run for every request, so they load at the start. */
  readonly isGuarded: boolean
  readonly provider: Format
}

export class LiveTools implements ServedTools {
  /** Hears that an edit has taken effect. */
  onChange?: () => void
  /** The version that is listed. */
  route: HostedRoute | undefined

  #listed = new Map<string, Tool>()
  #serving: ToolProcess | undefined
  /** The last one started, which may have failed to load. */
  #newest: ToolProcess | undefined
  /** One that has loaded nothing yet. */
  #spare: ToolProcess | undefined
  readonly #started = new Set<ToolProcess>()
  #updating: Promise<void> = Promise.resolve()
  #lastTicket = 0
  #isStopped = false

  constructor(
    private readonly compile: Compile,
    private readonly mode: Mode,
  ) {}

  get count(): number {
    return this.#listed.size
  }

  get isUnguarded(): boolean {
    return this.route !== undefined && !this.route.auth && !this.route.middleware
  }

  get oauth(): OAuthSettings | undefined {
    return this.#serving?.oauth
  }

  find(name: string): Tool | undefined {
    return this.#listed.get(name)
  }

  /** Starts the first process ahead of its route. */
  prepare(appRoot: string): void {
    if (this.#isStopped) return
    this.#spare = new ToolProcess(appRoot, this.mode.provider)
    this.#started.add(this.#spare)
  }

  /** Rejects only if there is no route to serve. */
  async start(): Promise<void> {
    const { loadsAll, isGuarded } = this.mode
    const route = await this.compile(loadsAll ? undefined : [])
    if (!route) return
    const hasGuards = isGuarded && (route.auth ?? route.middleware ?? route.config) !== null
    if (loadsAll || hasGuards || route.unlisted.length > 0) return this.#load(route).catch(report)
    this.#list(route)
    // Over HTTP the first request may well be a call.
    if (isGuarded) this.#enqueue(() => this.#load(route))
  }

  async list(): Promise<Tool[]> {
    if (this.mode.loadsAll) await this.#updating
    // A call is likely to follow, and need not wait for a process to start. The list goes out first.
    else if (!this.#newest) setImmediate(() => this.#newest ?? this.update())
    return [...this.#listed.values()]
  }

  async attempt(attempt: Attempt, listeners: Listeners, ticket?: Ticket): Promise<Reply> {
    if (this.mode.loadsAll) await this.#updating
    if (!this.#listed.has(attempt.name)) return this.route ? { unknownTool: true } : errorReply(NOT_LOADED)
    const run = (tools: ToolProcess): Promise<Reply> => tools.attempt(attempt, listeners, ticket)
    return (await this.#withProcess([attempt.name], run, listeners.signal)) ?? errorReply(NOT_LOADED)
  }

  readonly admit: Admit = async (request) => {
    if (this.mode.loadsAll) await this.#updating
    const ticket = { id: ++this.#lastTicket, request }
    // The call gets a ticket even so, since loading its tool may bring in a newer version that has guards.
    const admitted: Answer<"admit"> | undefined = this.isUnguarded
      ? {}
      : await this.#withProcess([], (tools) => tools.admit(ticket))
    if (!admitted) return { rejection: { status: 503, body: { error: NOT_LOADED } } }
    if ("rejection" in admitted) return admitted
    const attempt: ToolSource["attempt"] = (call, listeners) => this.attempt(call, listeners, ticket)
    return { source: { owner: admitted.owner, list: () => this.list(), find: (name) => this.find(name), attempt } }
  }

  /** Compiles, and loads the named tools. If anything has changed, it is in a new process, and calls in progress finish. */
  update(names: readonly string[] = [], signal?: AbortSignal): Promise<void> {
    const reload = async (): Promise<void> => {
      const wereLoadedMeanwhile = names.length > 0 && this.#processWith(names) !== undefined
      if (this.#isStopped || signal?.aborted || wereLoadedMeanwhile) return
      const route = await this.compile(this.mode.loadsAll ? undefined : names)
      if (route) await this.#load(route, signal)
    }
    return this.#enqueue(reload)
  }

  async updateIfOutdated(): Promise<void> {
    await this.#updating
    if (this.#newest?.files.findChanges()) await this.update()
  }

  stop(): void {
    this.#isStopped = true
    for (const started of this.#started) started.stop()
  }

  #enqueue(work: () => Promise<void>): Promise<void> {
    this.#updating = this.#updating.then(work).catch((error) => (this.#isStopped ? undefined : report(error)))
    return this.#updating
  }

  #processWith(names: readonly string[]): ToolProcess | undefined {
    const serving = this.#serving
    return serving?.isOpen && names.every((name) => serving.tools.has(name)) ? serving : undefined
  }

  /** Gives nothing if the tools do not load. */
  async #withProcess<T>(
    names: readonly string[],
    work: (tools: ToolProcess) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T | undefined> {
    for (let tries = 1; ; tries++) {
      if (!this.#processWith(names)) await this.update(names, signal)
      try {
        const tools = this.#processWith(names)
        return tools && (await work(tools))
      } catch (error) {
        if (!(error instanceof NotStarted) || tries === MAX_TRIES) throw error
      }
    }
  }

  async #load(route: HostedRoute, signal?: AbortSignal): Promise<void> {
    const serving = this.#processWith([])
    const known = this.mode.loadsAll ? this.#newest : serving
    known?.files.findChanges()
    const isOutdated = known?.files.areOutdated === true
    const isSameVersion = known?.route !== undefined && versionOf(known.route) === versionOf(route) && !isOutdated
    if (this.#isStopped) return
    if (serving && isSameVersion) return this.#loadMore(serving, route, signal)

    const next = await this.#startProcess(route, signal)
    await this.#loadUnlisted(next, signal)
    this.#serving?.retire()
    this.#serving = next
    const isNew = this.mode.loadsAll || isOutdated || route.digest !== this.route?.digest
    this.#list(route, next)
    if (isNew) this.onChange?.()
  }

  /** Adds tools to a process that runs their version already. */
  async #loadMore(serving: ToolProcess, route: HostedRoute, signal?: AbortSignal): Promise<void> {
    if (this.mode.loadsAll) return
    try {
      await serving.load(route, signal)
    } catch (error) {
      // It may be ended, for another tool's fault, before it gets to this.
      if (!(error instanceof NotStarted)) throw notLoading(error)
      await this.#load(route, signal)
    }
  }

  async #startProcess(route: HostedRoute, signal?: AbortSignal): Promise<ToolProcess> {
    const spare = this.#spare
    this.#spare = undefined
    const isUsable = spare?.isOpen && spare.appRoot === route.appRoot
    if (!isUsable) spare?.stop()
    const next = isUsable ? spare : new ToolProcess(route.appRoot, this.mode.provider)
    this.#newest = next
    for (const started of this.#started) if (started.hasEnded) this.#started.delete(started)
    this.#started.add(next)
    try {
      await next.load(route, signal)
    } catch (error) {
      next.stop()
      throw notLoading(error)
    }
    return next
  }

  /** Loads the tools whose schema only their code can give. One that fails to load is left out of the list. */
  async #loadUnlisted(tools: ToolProcess, signal?: AbortSignal): Promise<void> {
    const load = async (names: readonly string[]): Promise<void> => {
      const route = await this.compile(names)
      if (route && route.digest === tools.route?.digest) await tools.load(route, signal)
    }
    const unlisted = tools.route?.unlisted.filter((name) => !tools.tools.has(name)) ?? []
    try {
      if (unlisted.length > 0) await load(unlisted)
    } catch {
      for (const name of unlisted) {
        await load([name]).catch((error) =>
          report(`${name} is not listed, since it does not load: ${messageOf(error)}`),
        )
      }
    }
  }

  #list(route: HostedRoute, loaded?: ToolProcess): void {
    const names = Object.keys(route.manifest).filter(
      (name) => loaded?.tools.has(name) || !route.unlisted.includes(name),
    )
    const compiled = (tool: Listable): Tool =>
      listed({ ...tool, parameters: convertSchema(rulesOf(this.mode.provider), tool.parameters) })
    const toolOf = (name: string): Tool =>
      loaded?.tools.get(name) ?? compiled({ ...route.manifest[name], name } as Listable)
    this.#listed = new Map(names.map((name) => [name, toolOf(name)]))
    this.route = route
  }
}

function versionOf({ digest, config, auth, middleware, bundle }: HostedRoute): string {
  return JSON.stringify([digest, config, auth, middleware, bundle])
}

function notLoading(error: unknown): Error {
  return new Error(`the tools do not load: ${messageOf(error)}`)
}

function report(error: unknown): void {
  console.error(`error: ${messageOf(error)}`)
}
