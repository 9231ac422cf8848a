// What happens once for each run, resumed ones included: the app's middleware, the
// route's params, and the reading of answers.
//
// It is not a node. A node does not run again on a resume, and what it gave the tools
// would be written to checkpoints, where a middleware's secrets do not belong.

import type { RunnableConfig } from "@langchain/core/runnables"
import { type Interrupt, isCommand } from "@langchain/langgraph"
import type { Admission, Rejected } from "../admission/index.js"
import type { NestedCallOptions } from "../pipeline/types.js"
import type { RouteModule } from "../route.js"
import { isRecord, isStringArray } from "../values.js"
import { bindAnswers } from "./approvals.js"
import { callerOf } from "./auth.js"
import { type AnyGraph, withEntrance } from "./entrance.js"
import { runStarted } from "./shutdown.js"

export interface Run
  extends Pick<NestedCallOptions, "threadId" | "params" | "middleware" | "principal" | "outerCalls"> {
  readonly runId: string
  /** Whose memories the run has. */
  readonly owner?: unknown
  /** What was waiting when the run started. Absent if the run cannot be resumed, and so cannot ask. */
  readonly pending?: readonly Interrupt<unknown>[]
  readonly depth: number
}

/** What a run throws when the app's middleware rejects it. */
export class RejectedError extends Error {
  override readonly name = "RejectedError"

  constructor(
    readonly status: number,
    readonly body?: unknown,
  ) {
    super(
      `The middleware rejected the run with status ${status}${body === undefined ? "" : `: ${JSON.stringify(body)}`}`,
    )
  }
}

export function unlessRejected<Result extends object>(result: Result | Rejected): Result {
  if ("rejection" in result) throw new RejectedError(result.rejection.status, result.rejection.body)
  return result
}

/** The value is a function, so that no request can supply it and no checkpoint can keep it. */
const RUN_KEY = "__toolc_run"

export function withRun<Config extends RunnableConfig>(config: Config | undefined, run: Run): Config {
  return { ...config, configurable: { ...config?.configurable, [RUN_KEY]: () => run } } as RunnableConfig as Config
}

/** The model and every tool ask for this first, so a run that got past the entrance does nothing. */
export function runOf(config: Pick<RunnableConfig, "configurable">): Run {
  const give: unknown = config.configurable?.[RUN_KEY]
  if (typeof give !== "function") throw new Error("This run did not start at the graph that createGraph returned.")
  return give()
}

export function paramNames({ pathname }: RouteModule): string[] {
  return [...pathname.matchAll(/\[+(?:\.\.\.)?([^\]]+)\]/g)].flatMap(([, name]) => name ?? [])
}

/** A copy of `inner` that prepares each run. */
export function asRoute(inner: AnyGraph, route: RouteModule, admission: Admission): Promise<AnyGraph> {
  return withEntrance(inner, async function* (graph, input, config, proceed) {
    const ended = runStarted()
    try {
      const configurable = { ...graph.config?.configurable, ...config?.configurable }
      const threadId = configurable.thread_id === undefined ? undefined : String(configurable.thread_id)
      const canResume = isRecord(graph.checkpointer) && threadId !== undefined
      const saved = canResume ? await graph.getState({ configurable }) : undefined
      const params = paramsOf(route, { ...saved?.values, ...(isRecord(input) && !isCommand(input) && input) })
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

/** Params are fields of the input. They are state too, so a thread keeps them. */
function paramsOf(route: RouteModule, fields: Record<string, unknown>): Run["params"] {
  const names = paramNames(route)
  const given = names.filter((name) => typeof fields[name] === "string" || isStringArray(fields[name]))
  return names.length > 0
    ? Object.freeze(Object.fromEntries(given.map((name) => [name, fields[name] as string])))
    : undefined
}

/** LangGraph's server passes a request's `x-` headers on as configurable values. */
function headersOf(configurable: Record<string, unknown>): Record<string, string> {
  const forwarded = Object.entries(configurable).filter(([name]) => name.startsWith("x-") || name === "user-agent")
  const given = Object.entries(isRecord(configurable.headers) ? configurable.headers : {})
  return Object.fromEntries([...given, ...forwarded].map(([name, value]) => [name.toLowerCase(), String(value)]))
}
