// One `tools/call`, for toolc's own server and for a user's.

import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server"
import type { Approvals } from "./approvals.js"
import type { Finished, Listeners, ToolSource } from "./source.js"

export interface Host {
  readonly server: Server
  readonly source: ToolSource
  readonly approvals: Approvals
}

/** Gives the call's end, or the question that the client must first put to its user. */
export async function answerCall(
  { server, source, approvals }: Host,
  { name, args }: { readonly name: string; readonly args: unknown },
  ctx: ServerContext,
): Promise<Omit<Finished, "result"> & { readonly result: CallToolResult | InputRequiredResult }> {
  const answers = await approvals.answersOf(ctx)
  const attempt = { name, args: args ?? {}, answers: canAsk(server, ctx) ? answers : undefined }
  const reply = await source.attempt(attempt, listenersOf(ctx))
  if ("result" in reply) return reply
  if ("question" in reply) return { result: await approvals.ask(reply.question, { answers, pending: reply.key }) }
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${JSON.stringify(name)}.`)
}

function canAsk(server: Server, { mcpReq }: ServerContext): boolean {
  // The newer protocol states them in each request, and the older one once.
  const stated: ClientCapabilities | undefined = Reflect.get(mcpReq.envelope ?? {}, CLIENT_CAPABILITIES_META_KEY)
  const { elicitation } = stated ?? server.getClientCapabilities() ?? {}
  // Naming no mode means forms.
  return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined)
}

function listenersOf({ mcpReq }: ServerContext): Listeners {
  const { signal, _meta } = mcpReq
  const progressToken = _meta?.progressToken
  if (progressToken === undefined) return { signal }
  return {
    signal,
    onProgress: ({ progress, total, message }) =>
      mcpReq
        .notify({ method: "notifications/progress", params: { progressToken, progress, total, message } })
        // The client has gone, which the signal tells the tool.
        .catch(() => {}),
  }
}
