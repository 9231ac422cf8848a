// What happens once for each run, resumed ones included: the app's middleware, the
// route's params, and the reading of answers.
//
// It is not a node. A node does not run again on a resume, and what it gave the tools
// would be written to checkpoints, where a middleware's secrets do not belong.

import { isCommand } from "@langchain/langgraph"
import type { Admission } from "../admission/index.js"
import type { RouteModule } from "../route.js"
import { isRecord } from "../values.js"
import { bindAnswers } from "./approvals.js"
import { callerOf } from "./auth.js"
import { type AnyGraph, withEntrance } from "./entrance.js"
import { paramsOf } from "./params.js"
import { unlessRejected } from "./rejection.js"
import { withRun } from "./run.js"
import { runStarted } from "./shutdown.js"

/** A copy of `inner` that prepares each run. */
export function asRoute(inner: AnyGraph, route: RouteModule, admission: Admission): Promise<AnyGraph> {
  return withEntrance(inner, async function* (graph, input, config, proceed) {
    const ended = runStarted()
    try {
      const configurable = { ...graph.config?.configurable, ...config?.configurable }
      const threadId = configurable.thread_id === undefined ? undefined : String(configurable.thread_id)
      const canResume = isRecord(graph.checkpointer) && threadId !== undefined
      const saved = canResume ? await graph.getState({ configurable }) : undefined
      const fields = isRecord(input) && !isCommand(input) ? input : {}
      const params = paramsOf(route, { ...saved?.values, ...fields })
      const { principal, owner } = callerOf(configurable.langgraph_auth_user)
      const request = { method: "POST", url: route.pathname, headers: headersOf(configurable), params, body: input }
      const { middleware } = unlessRejected(await admission.admit(route, { ...request, principal }))

      const continues = input === null || isCommand(input)
      const waiting = saved?.tasks.filter((task) => continues && task.result === undefined)
      const pending = waiting?.flatMap((task) => task.interrupts)
      const runId = String(configurable.run_id ?? config?.runId ?? crypto.randomUUID())
      const run = { runId, threadId, params, middleware, principal, owner, pending, depth: 0 }
      yield* proceed(isCommand(input) ? bindAnswers(input, pending ?? []) : input, withRun(config, run))
    } finally {
      ended()
    }
  })
}

/** LangGraph's server passes a request's `x-` headers on as configurable values. */
function headersOf(configurable: Record<string, unknown>): Record<string, string> {
  const forwarded = Object.entries(configurable).filter(([name]) => name.startsWith("x-") || name === "user-agent")
  const given = Object.entries(isRecord(configurable.headers) ? configurable.headers : {})
  return Object.fromEntries([...given, ...forwarded].map(([name, value]) => [name.toLowerCase(), String(value)]))
}
