// Where toolc's agent loop departs from that of `createAgent`.

import { ToolMessage } from "@langchain/core/messages"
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

/** `createAgent` would end the run on a call whose arguments are not JSON, and leave the call unanswered. */
const answerUnparsedCalls = createMiddleware({
  name: "answerUnparsedCalls",
  async wrapModelCall(request, callModel) {
    const reply = await callModel(request)
    const unparsed = (reply.invalid_tool_calls ?? []).flatMap(({ id, name, args }) =>
      id && name ? [{ type: "tool_call" as const, id, name, args: { [UNPARSED]: args } }] : [],
    )
    if (unparsed.length === 0) return reply
    return Object.assign(reply, { tool_calls: [...(reply.tool_calls ?? []), ...unparsed], invalid_tool_calls: [] })
  },
})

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
    const result = await after?.({ routeId, threadId, context, finalMessage })
    if (isRecord(result) && result.action === "reject") throw new RejectedError(Number(result.status), result.body)
  }
  const finishOnReply = createMiddleware({
    name: "after",
    afterAgent: ({ messages }, runtime) => finish(messages.at(-1)?.text ?? "", runtime),
  })
  return [
    answerUnparsedCalls,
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
