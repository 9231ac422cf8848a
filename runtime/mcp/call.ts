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
import type { Progress } from "../authoring/tool.js"
import type { Rounds } from "./rounds.js"
import type { ClientRequest, Finished, Listeners, ToolSource } from "./source.js"

export interface Host {
  readonly server: Server
  readonly source: ToolSource
  readonly rounds: Rounds
}

/** Gives the call's end, or the question that the client must first put to its user. */
export async function answerCall(
  { server, source, rounds }: Host,
  { name, args }: { readonly name: string; readonly args: unknown },
  ctx: ServerContext,
): Promise<Omit<Finished, "result"> & { readonly result: CallToolResult | InputRequiredResult }> {
  const answered = await rounds.answeredIn(ctx)
  const abilities = abilitiesOf(server, ctx)
  const answers = abilities.includes("elicitation") ? answered.answers : undefined
  const reply = await source.attempt({ name, args: args ?? {}, ...answered, answers, abilities }, listenersOf(ctx))
  if ("result" in reply) return reply
  if ("question" in reply) return { result: await rounds.askApproval(reply.question, reply.key, answered) }
  if ("request" in reply) return { result: await rounds.askForTool(reply.request, answered) }
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${JSON.stringify(name)}.`)
}

function abilitiesOf(server: Server, { mcpReq }: ServerContext): ClientRequest["kind"][] {
  // The newer protocol states them in each request, and the older one once.
  const stated: ClientCapabilities | undefined = Reflect.get(mcpReq.envelope ?? {}, CLIENT_CAPABILITIES_META_KEY)
  const { elicitation, sampling } = stated ?? server.getClientCapabilities() ?? {}
  // Naming no mode means forms.
  const hasForms = elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined)
  const abilities: ClientRequest["kind"][] = []
  if (hasForms) abilities.push("elicitation")
  if (sampling) abilities.push("sampling")
  return abilities
}

function listenersOf({ mcpReq }: ServerContext): Listeners {
  const progressToken = mcpReq._meta?.progressToken
  // Sending fails if the client has gone, which the signal tells the tool.
  const ignore = (): void => {}
  const onProgress = ({ progress, total, message }: Progress): Promise<void> =>
    mcpReq
      .notify({ method: "notifications/progress", params: { progressToken, progress, total, message } })
      .catch(ignore)
  return {
    signal: mcpReq.signal,
    onLog: ({ level, data }) => void mcpReq.log(level, data).catch(ignore),
    ...(progressToken !== undefined && { onProgress }),
  }
}
