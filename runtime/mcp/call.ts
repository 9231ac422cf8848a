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
import { fitsInMessage, TOO_LARGE } from "./limits.js"
import { fieldHidingMark } from "./mirrored.js"
import { answerIn, requestOf } from "./question.js"
import { ROUND_SECONDS, type Rounds } from "./rounds.js"
import { type ClientQuestion, errorReply, type Finished, type Listeners, type ToolSource } from "./source.js"
import { HeldCall, type HeldReply } from "./waiting.js"

export interface Answerer {
  readonly server: Server
  readonly source: ToolSource
  readonly rounds: Rounds
  /** Every request over HTTP comes to this process, so a call can wait here for the client's next. */
  readonly isOnlyProcess?: boolean
}

/** Gives the call's end, or the question that the client must first put to its user. */
export async function answerCall(
  { server, source, rounds, isOnlyProcess }: Answerer,
  { name, args }: { readonly name: string; readonly args: unknown },
  ctx: ServerContext,
): Promise<Omit<Finished, "result"> & { readonly result: CallToolResult | InputRequiredResult }> {
  const hiding = ctx.http && fieldHidingMark(source.find(name)?.inputSchema ?? {}, args)
  if (hiding) return errorReply(`Send ${JSON.stringify(hiding)} as an object, and not as JSON text.`)
  const subject = [source.owner, ctx.sessionId, name, args ?? {}]
  const history = await rounds.historyIn(ctx, subject)
  const { callId = crypto.randomUUID(), answers = {} } = history ?? {}
  // The newer protocol states them in each request, and the older one once.
  const stated: ClientCapabilities | undefined = Reflect.get(ctx.mcpReq.envelope ?? {}, CLIENT_CAPABILITIES_META_KEY)
  const abilities = abilitiesOf(stated ?? server.getClientCapabilities())
  const attempt = { name, args: args ?? {}, answers, abilities, session: ctx.sessionId ?? callId }
  const listeners = listenersOf(ctx)

  function run(): Promise<HeldReply> {
    if (history?.isWaiting) return HeldCall.resume(callId, answers, listeners)
    if (abilities.length > 0 && !stated) return source.attempt(attempt, { ...listeners, ask: (it) => askNow(ctx, it) })
    if (abilities.length === 0 || (ctx.http && !isOnlyProcess)) return source.attempt(attempt, listeners)
    return new HeldCall(callId, (held) => source.attempt(attempt, held), listeners).next(listeners)
  }

  const reply = await run()
  if ("result" in reply) {
    return canSend(ctx, reply.result) ? reply : errorReply(`${name} ran, but its result is too large. ${TOO_LARGE}`)
  }
  if ("unknownTool" in reply) {
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${JSON.stringify(name)}.`)
  }
  // A tool that waits has had its answers, and may ask the same again.
  const { question, isWaiting } = reply
  const result = await rounds.ask(question, { callId, answers: isWaiting ? {} : answers, isWaiting }, subject)
  return canSend(ctx, result) ? { result } : errorReply(`The question of ${name} is too large. ${TOO_LARGE}`)
}

/** Over HTTP each call has its own response. Elsewhere a message past the limit would end the connection. */
function canSend({ http }: ServerContext, payload: unknown): boolean {
  return http !== undefined || fitsInMessage(payload)
}

function abilitiesOf({ elicitation, sampling }: ClientCapabilities = {}): ClientQuestion["kind"][] {
  // Naming no mode means forms.
  const hasForms = elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined)
  const abilities: ClientQuestion["kind"][] = hasForms ? ["approval", "elicitation"] : []
  return sampling ? [...abilities, "sampling"] : abilities
}

/** On the 2025 protocol a server asks while the call's own request is open. */
async function askNow(ctx: ServerContext, question: ClientQuestion): Promise<unknown> {
  const { mcpReq } = ctx
  if (!canSend(ctx, question)) throw new Error(`The question is too large. ${TOO_LARGE}`)
  const response = await mcpReq.send(requestOf(question), { signal: mcpReq.signal, timeout: ROUND_SECONDS * 1000 })
  return answerIn(response, question.kind)
}

function listenersOf(ctx: ServerContext): Listeners {
  const { mcpReq } = ctx
  const sendable = <Payload>(payload: Payload): Payload | string => (canSend(ctx, payload) ? payload : TOO_LARGE)
  const progressToken = mcpReq._meta?.progressToken
  // Sending fails if the client has gone, which the signal tells the tool.
  const ignore = (): void => {}
  const onProgress = ({ progress, total, message }: Progress): Promise<void> =>
    mcpReq
      .notify({
        method: "notifications/progress",
        params: { progressToken, progress, total, message: sendable(message) },
      })
      .catch(ignore)
  return {
    signal: mcpReq.signal,
    onLog: ({ level, data }) => void mcpReq.log(level, sendable(data)).catch(ignore),
    ...(progressToken !== undefined && { onProgress }),
  }
}
