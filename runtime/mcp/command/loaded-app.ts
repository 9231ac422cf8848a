// The app's code, inside the tools' process.

import type { Tool } from "@modelcontextprotocol/server"
import { type Admission, createAdmission } from "../../admission/index.js"
import { type Caller, ownerOf } from "../../admission/owner.js"
import type { B4Config } from "../../authoring/config.js"
import type { RouteModule } from "../../route.js"
import { onlyLogged } from "../../secrets.js"
import { LocalTools } from "../local.js"
import { type Attempt, errorReply, type Listeners, type Rejection, type Reply } from "../source.js"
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
  readonly #callers = new Map<number, Caller>()
  #guarded: { readonly route: RouteModule; readonly admission: Admission } | undefined

  constructor(private readonly importer: Importer) {}

  async load({ appRoot, code, provider, ...files }: Params<"load">): Promise<Tool[]> {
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
    for (const { name } of tools.listed) this.#tools.set(name, tools)
    return tools.listed
  }

  async admit(ticket: Ticket): Promise<Answer<"admit">> {
    const admitted = await this.#runGuards(ticket)
    if ("rejection" in admitted) return admitted
    const { id } = ticket
    this.#callers.set(id, admitted)
    setTimeout(() => this.#callers.delete(id), TICKET_MS).unref()
    return { owner: ownerOf(admitted, this.#guarded?.admission.hasAuth === true) }
  }

  async attempt(attempt: Attempt, listeners: Listeners, ticket: Ticket | undefined): Promise<Reply> {
    // Over stdio there is no request. Whoever can start the server can call its tools.
    const caller = ticket
      ? (this.#callers.get(ticket.id) ?? (await onlyLogged("a guard", () => this.#runGuards(ticket))))
      : ({ auth: false, middleware: false } as const)
    if ("rejection" in caller) return errorReply(`The request was rejected with status ${caller.rejection.status}.`)
    return this.#tools.get(attempt.name)?.for(caller).attempt(attempt, listeners) ?? { unknownTool: true }
  }

  async dispose(): Promise<void> {
    await this.#guarded?.admission.dispose()
  }

  async #runGuards({ request }: Ticket): Promise<Caller | { readonly rejection: Rejection }> {
    if (!this.#guarded) throw new Error("The guards are not loaded.")
    return this.#guarded.admission.admit(this.#guarded.route, { ...request, params: {} })
  }
}

/** Rules in any export but the default one would be passed over. */
function configIn({ default: config, ...named }: Record<string, unknown> = {}): B4Config | undefined {
  const stray = Object.keys(named).find((name) => name === "permissions" || Object(named[name]).permissions)
  if (!config && stray) throw new Error(`the config exports \`${stray}\`, but only its default export is read`)
  return config as B4Config | undefined
}
