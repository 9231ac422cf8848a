// Where toolc's agent loop departs from that of `createAgent`.

import { AIMessage, type BaseMessage, ToolMessage } from "@langchain/core/messages"
import { type AgentMiddleware, createMiddleware } from "langchain"
import type { Middleware } from "../authoring/middleware.js"
import type { GatedTool } from "../pipeline/types.js"
import type { RouteModule } from "../route.js"
import { isRecord } from "../values.js"
import { RejectedError, runOf } from "./run.js"
import { endsRun, UNPARSED } from "./tool.js"

type Finish = (finalMessage: string, runtime: Parameters<typeof runOf>[0]) => Promise<undefined>

/** LangGraph's own default. */
const RECURSION_LIMIT = 25

/** Providers refuse a thread that holds a call without a result, so one such call would end the thread for good. */
const answerEveryCall = createMiddleware({
  name: "answerEveryCall",
  async wrapModelCall(request, callModel) {
    const reply = await callModel({ ...request, messages: request.messages.flatMap(withMissingResults) })
    // `createAgent` would end the run on a call whose arguments are not JSON.
    const unparsed = (reply.invalid_tool_calls ?? []).flatMap(({ id, name, args }) =>
      id && name ? [{ type: "tool_call" as const, id, name, args: { [UNPARSED]: args } }] : [],
    )
    if (unparsed.length === 0) return reply
    return Object.assign(reply, { tool_calls: [...(reply.tool_calls ?? []), ...unparsed], invalid_tool_calls: [] })
  },
})

/** A call has no result if its run was cancelled, or if a new message came in place of an approval. */
function withMissingResults(message: BaseMessage, at: number, thread: readonly BaseMessage[]): BaseMessage[] {
  const calls = (AIMessage.isInstance(message) && message.tool_calls) || []
  const results = thread.slice(at + 1, at + 1 + calls.length).filter(ToolMessage.isInstance)
  const missing = calls.filter(({ id }) => !results.some((result) => result.tool_call_id === id))
  const content = "The run stopped before this call had a result."
  return [message, ...missing.map(({ id = "", name }) => new ToolMessage({ tool_call_id: id, name, content }))]
}

/** LangChain's own `returnDirect` also ends on a denial, and misses a success that is not last in its batch. */
function endOnDirectResult(finish: Finish): AgentMiddleware {
  return createMiddleware({
    name: "returnDirect",
    beforeModel: {
      canJumpTo: ["end"],
      async hook({ messages }, runtime) {
        const batch = messages.slice(messages.findLastIndex((message) => !ToolMessage.isInstance(message)) + 1)
        if (!batch.filter(ToolMessage.isInstance).some(endsRun)) return undefined
        // The jump passes `afterAgent` by.
        await finish("", runtime)
        return { jumpTo: "end" }
      },
    },
  })
}

/** `createAgent` drops calls to tools named `extract-…` as its own, unless an `afterModel` hook routes them. */
const routeEveryCall = createMiddleware({ name: "routeEveryCall", afterModel: () => undefined })

export function loopHooks(
  { pathname: routeId }: RouteModule,
  tools: readonly Pick<GatedTool, "name" | "returnDirect">[],
  after: Middleware["after"],
): AgentMiddleware[] {
  const finish: Finish = async (finalMessage, runtime) => {
    const { threadId, middleware: context } = runOf(runtime)
    const result = await after?.({ routeId, threadId, context, finalMessage } as never)
    if (isRecord(result) && result.action === "reject") throw new RejectedError(Number(result.status), result.body)
  }
  const finishOnReply = createMiddleware({
    name: "after",
    afterAgent: ({ messages }, runtime) => finish(messages.at(-1)?.text ?? "", runtime),
  })
  return [
    answerEveryCall,
    ...(tools.some((tool) => tool.returnDirect) ? [endOnDirectResult(finish)] : []),
    ...(tools.some((tool) => tool.name.startsWith("extract-")) ? [routeEveryCall] : []),
    ...(after ? [finishOnReply] : []),
  ]
}

/** A hook is a step of the graph. The limit is widened to match, so that a turn always counts as two. */
export function stepLimit(hooks: readonly AgentMiddleware[], limit = RECURSION_LIMIT): number {
  const eachTurn = hooks.filter((hook) => hook.beforeModel ?? hook.afterModel).length
  const once = hooks.filter((hook) => hook.afterAgent).length
  return limit + eachTurn * Math.ceil(limit / 2) + once
}
