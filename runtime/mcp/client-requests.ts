// `ctx.mcp`. A request to the client ends the attempt. The next attempt runs the tool from its top, with the answers.

import type { McpClient } from "../authoring/mcp.js"
import { jsonForm } from "../pipeline/json.js"
import type { Attempt, ClientRequest, Listeners } from "./source.js"

export class ClientRequests {
  /** The first request that has no answer yet. It is kept here, since a tool may catch what suspends it. */
  pending: ClientRequest | undefined
  #count = 0

  constructor(
    private readonly attempt: Attempt,
    private readonly listeners: Listeners,
  ) {}

  readonly client: McpClient = {
    log: (level, data) => this.listeners.onLog?.({ level, data: JSON.parse(JSON.stringify(jsonForm(data)) ?? "null") }),
    elicit: (params) => this.#request({ kind: "elicitation", params }),
    sample: (params) => this.#request({ kind: "sampling", params }),
  }

  async #request<Answer>(request: ClientRequest): Promise<Answer> {
    const { abilities = [], responses = [] } = this.attempt
    if (!abilities.includes(request.kind)) throw new Error(`The client does not offer ${request.kind}.`)
    const index = this.#count++
    if (index < responses.length) return responses[index] as Answer
    this.pending ??= request
    throw new Error("The call is suspended until the client answers.")
  }
}
