// The app's code, inside the tools' process.

import { type Admission, createAdmission } from "../../runtime/admission/index.js"
import { type Caller, ownerOf } from "../../runtime/admission/owner.js"
import { LocalTools } from "../../runtime/mcp/local.js"
import { type Attempt, errorReply, type Listeners, type Rejection, type Reply } from "../../runtime/mcp/source.js"
import type { RouteModule } from "../../runtime/route.js"
import { onlyLogged } from "../../runtime/secrets.js"
import { configIn } from "../config.js"
import type { Answer, Params, Ticket } from "./messages.js"

/** How long an admitted request may take to make its call, before the guards have to run again. */
const TICKET_MS = 60_000

export interface Importer {
  file(path: string): Promise<Record<string, unknown>>
  code(text: string): Promise<Record<string, unknown>>
}

export class LoadedApp {
  readonly #tools = new Map<string, LocalTools>()
  /** By ticket. */
  readonly #callers = new Map<number, { readonly caller: Caller; readonly expiry: NodeJS.Timeout }>()
  #guarded: { readonly route: RouteModule; readonly admission: Admission } | undefined

  constructor(private readonly importer: Importer) {}

  async load({ appRoot, code, provider, ...files }: Params<"load">): Promise<Answer<"load">> {
    const read = (path: string | null) => (path === null ? undefined : this.importer.file(path))
    // The config comes first, since it may set up what the tools read.
    const config = configIn(await read(files.config))
    const route = (await this.importer.code(code)).default as RouteModule
    this.#guarded ??= {
      route,
      admission: createAdmission({ appRoot, auth: await read(files.auth), middleware: await read(files.middleware) }),
    }
    const tools = new LocalTools(route, {
      appRoot,
      config,
      auth: this.#guarded.admission.hasAuth,
      provider,
      isListed: provider !== undefined,
    })
    const { listed } = tools
    for (const { name } of listed) this.#tools.set(name, tools)
    return { tools: listed, oauth: this.#guarded.admission.oauth }
  }

  async admit(ticket: Ticket): Promise<Answer<"admit">> {
    const admitted = await this.#runGuards(ticket)
    if ("rejection" in admitted) return admitted
    const { id } = ticket
    this.#callers.set(id, { caller: admitted, expiry: setTimeout(() => this.#forget(id), TICKET_MS).unref() })
    return { owner: ownerOf(admitted, this.#guarded?.admission.hasAuth === true) }
  }

  async attempt(attempt: Attempt, listeners: Listeners, ticket: Ticket | undefined): Promise<Reply> {
    // Over stdio there is no request. Whoever can start the server can call its tools.
    const caller = ticket
      ? (this.#callers.get(ticket.id)?.caller ?? (await onlyLogged("a guard", () => this.#runGuards(ticket))))
      : ({ auth: false, middleware: false } as const)
    if ("rejection" in caller) return errorReply(`The request was rejected with status ${caller.rejection.status}.`)
    const reply = await this.#tools.get(attempt.name)?.for(caller).attempt(attempt, listeners)
    // A request is over with its result, unless it is a batch of calls.
    if (ticket && reply && "result" in reply && !Array.isArray(ticket.request.body)) this.#forget(ticket.id)
    return reply ?? { unknownTool: true }
  }

  async dispose(): Promise<void> {
    await this.#guarded?.admission.dispose()
  }

  #forget(ticketId: number): void {
    clearTimeout(this.#callers.get(ticketId)?.expiry)
    this.#callers.delete(ticketId)
  }

  async #runGuards({ request }: Ticket): Promise<Caller | { readonly rejection: Rejection }> {
    if (!this.#guarded) throw new Error("The guards are not loaded.")
    return this.#guarded.admission.admit(this.#guarded.route, { ...request, params: {} })
  }
}
