// Where toolc's agent loop departs from that of `createAgent`.

import type { BaseChatModel } from "@langchain/core/language_models/chat_models"
import { AIMessage, type BaseMessage, HumanMessage, ToolMessage } from "@langchain/core/messages"
import { type AgentMiddleware, createMiddleware } from "langchain"
import type { Admission } from "../admission/index.js"
import type { GatedTool } from "../pipeline/types.js"
import type { RouteModule } from "../route.js"
import { onlyLogged } from "../secrets.js"
import { unlessRejected } from "./rejection.js"
import { type Review, ReviewedModel } from "./review.js"
import { type Run, runOf } from "./run.js"
import { endsRun, UNPARSED } from "./tool.js"

/** Absent where the middleware has no `after`. */
type Reviewer = ((run: Run, thread: readonly BaseMessage[]) => Review) | undefined

const ROLES: Readonly<Record<string, string>> = { human: "user", ai: "assistant" }

/** LangGraph's own default. */
const RECURSION_LIMIT = 25

/** Providers refuse a thread that holds a call without a result, so one such call would end the thread for good. */
const answerEveryCall = createMiddleware({
  name: "answerEveryCall",
  async wrapModelCall(request, callModel) {
    const reply = await callModel({
      ...request,
      messages: request.messages.flatMap(withMissingResults).filter(hasContent),
    })
    // `createAgent` would end the run on a call whose arguments are not JSON.
    const unparsed = (reply.invalid_tool_calls ?? []).flatMap(({ id, name, args }) =>
      id && name ? [{ type: "tool_call" as const, id, name, args: { [UNPARSED]: args } }] : [],
    )
    if (unparsed.length === 0) return reply
    return Object.assign(reply, { tool_calls: [...(reply.tool_calls ?? []), ...unparsed], invalid_tool_calls: [] })
  },
})

/** `after` may have replaced a reply with nothing, and some providers refuse an empty turn. */
function hasContent(message: BaseMessage): boolean {
  return !AIMessage.isInstance(message) || message.content.length > 0 || Boolean(message.tool_calls?.length)
}

/** A call has no result if its run was cancelled, or if a new message came in place of an approval. */
function withMissingResults(message: BaseMessage, at: number, thread: readonly BaseMessage[]): BaseMessage[] {
  const calls = (AIMessage.isInstance(message) && message.tool_calls) || []
  const results = thread.slice(at + 1, at + 1 + calls.length).filter(ToolMessage.isInstance)
  const missing = calls.filter(({ id }) => !results.some((result) => result.tool_call_id === id))
  const content = "The run stopped before this call had a result."
  return [message, ...missing.map(({ id = "", name }) => new ToolMessage({ tool_call_id: id, name, content }))]
}

/** LangChain's own `returnDirect` also ends on a denial, and misses a success that is not last in its batch. */
function endOnDirectResult(reviewer: Reviewer): AgentMiddleware {
  return createMiddleware({
    name: "returnDirect",
    beforeModel: {
      canJumpTo: ["end"],
      async hook({ messages }, runtime) {
        const batch = messages.slice(messages.findLastIndex((message) => !ToolMessage.isInstance(message)) + 1)
        if (!batch.filter(ToolMessage.isInstance).some(endsRun)) return undefined
        const reply = await reviewer?.(runOf(runtime), messages)("")
        return { jumpTo: "end", ...(reply && { messages: [new AIMessage(reply)] }) }
      },
    },
  })
}

/** `createAgent` drops calls to tools named `extract-…` as its own, unless an `afterModel` hook routes them. */
const routeEveryCall = createMiddleware({ name: "routeEveryCall", afterModel: () => undefined })

/** No model is called in a run that was not admitted, and no reply leaves it unreviewed. */
function guardModel(reviewer: Reviewer): AgentMiddleware {
  return createMiddleware({
    name: "guardModel",
    wrapModelCall(request, callModel) {
      const run = runOf(request.runtime)
      if (!reviewer) return callModel(request)
      const model = new ReviewedModel(request.model as BaseChatModel, reviewer(run, request.state.messages))
      return callModel({ ...request, model })
    },
  })
}

function reviewerOf({ pathname: routeId, kind }: RouteModule, after: Admission["after"]): Reviewer {
  if (!after) return undefined
  return ({ runId, threadId, middleware: context }, thread) =>
    async (finalMessage) => {
      const messages = thread
        .slice(0, thread.findLastIndex(HumanMessage.isInstance) + 1)
        .map(({ id, type, text }) => ({ role: ROLES[type] ?? type, content: text, ...(id && { id }) }))
      const finished = { assistantId: `${routeId}#${kind}`, routeId, runId, threadId, context, messages, finalMessage }
      return unlessRejected(await onlyLogged("the middleware's after", () => after(finished))).finalMessage
    }
}

export function loopHooks(
  route: RouteModule,
  tools: readonly Pick<GatedTool, "name" | "returnDirect">[],
  after: Admission["after"],
): AgentMiddleware[] {
  const reviewer = reviewerOf(route, after)
  return [
    guardModel(reviewer),
    answerEveryCall,
    ...(tools.some((tool) => tool.returnDirect) ? [endOnDirectResult(reviewer)] : []),
    ...(tools.some((tool) => tool.name.startsWith("extract-")) ? [routeEveryCall] : []),
  ]
}

/** A hook is a step of the graph. The limit is widened to match, so that a turn always counts as two. */
export function stepLimit(hooks: readonly AgentMiddleware[], limit = RECURSION_LIMIT): number {
  const eachTurn = hooks.filter((hook) => hook.beforeModel ?? hook.afterModel).length
  return limit + eachTurn * Math.ceil(limit / 2)
}
