// What happens once for each run, resumed ones included: the app's middleware, the
// route's params, and the reading of answers.
//
// It is not a node. A node does not run again on a resume, and what it gave the tools
// would be written to checkpoints, where a middleware's secrets do not belong.

import type { RunnableConfig } from "@langchain/core/runnables"
import { type Interrupt, isCommand, type Pregel } from "@langchain/langgraph"
import type { Middleware } from "../authoring/middleware.js"
import type { CallOptions } from "../pipeline/types.js"
import type { RouteModule } from "../route.js"
import { isRecord, isStringArray } from "../values.js"
import { bindAnswers } from "./approvals.js"

/** A compiled LangGraph graph, of any state. */
export type AnyGraph = Pregel<
  Record<string, never>,
  Record<string, never>,
  Record<string, unknown>,
  unknown,
  Record<string, unknown>
>

export interface Run extends Pick<CallOptions, "threadId" | "params" | "middleware" | "principal"> {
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

/** The value is a function, so that no request can supply it and no checkpoint can keep it. */
const RUN_KEY = "__toolc_run"

export function withRun<Config extends RunnableConfig>(config: Config | undefined, run: Run): Config {
  return { ...config, configurable: { ...config?.configurable, [RUN_KEY]: () => run } } as RunnableConfig as Config
}

export function runOf(config: Pick<RunnableConfig, "configurable">): Run {
  return config.configurable?.[RUN_KEY]()
}

export function paramNames({ pathname }: RouteModule): string[] {
  return [...pathname.matchAll(/\[+(?:\.\.\.)?([^\]]+)\]/g)].flatMap(([, name]) => name ?? [])
}

/** A copy of `graph` that prepares each run. `invoke`, `streamEvents` and LangGraph's server all go through `stream`. */
export function asRoute(graph: AnyGraph, route: RouteModule, middleware: Middleware | undefined): AnyGraph {
  const Base = graph.constructor as new (fields: AnyGraph) => Omit<AnyGraph, "stream"> & Streaming
  class RouteGraph extends Base {
    override async stream(input: unknown, config?: RunnableConfig): Promise<unknown> {
      const configurable = { ...this.config?.configurable, ...config?.configurable }
      const threadId = configurable.thread_id === undefined ? undefined : String(configurable.thread_id)
      const canResume = isRecord(this.checkpointer) && threadId !== undefined
      const saved = canResume ? await this.getState({ configurable }) : undefined
      const params = paramsOf(route, { ...saved?.values, ...(isRecord(input) && !isCommand(input) && input) })
      const context = middleware && (await admit(middleware, route, { configurable, params, body: input }))

      const continues = input === null || isCommand(input)
      const waiting = saved?.tasks.filter((task) => continues && task.result === undefined)
      const pending = waiting?.flatMap((task) => task.interrupts)
      const run = {
        threadId,
        params,
        middleware: context,
        principal: configurable.langgraph_auth_user,
        pending,
        depth: 0,
      }
      return super.stream(isCommand(input) ? bindAnswers(input, pending ?? []) : input, withRun(config, run))
    }
  }
  return new RouteGraph(graph) as unknown as AnyGraph
}

interface Streaming {
  stream(input: unknown, config?: RunnableConfig): Promise<unknown>
}

/** Params are fields of the input. They are state too, so a thread keeps them. */
function paramsOf(route: RouteModule, fields: Record<string, unknown>): Run["params"] {
  const names = paramNames(route)
  const given = names.filter((name) => typeof fields[name] === "string" || isStringArray(fields[name]))
  return names.length > 0
    ? Object.freeze(Object.fromEntries(given.map((name) => [name, fields[name] as string])))
    : undefined
}

async function admit(
  middleware: Middleware,
  { pathname, kind }: RouteModule,
  { configurable, params = {}, body }: { configurable: Record<string, unknown>; params: Run["params"]; body: unknown },
): Promise<Run["middleware"]> {
  // LangGraph's server passes a request's `x-` headers on as configurable values.
  const forwarded = Object.entries(configurable).filter(([name]) => name.startsWith("x-") || name === "user-agent")
  const given = Object.entries(isRecord(configurable.headers) ? configurable.headers : {})
  const headers = Object.fromEntries(
    [...given, ...forwarded].map(([name, value]) => [name.toLowerCase(), String(value)]),
  )
  const request = { assistantId: `${pathname}#${kind}`, routeId: pathname, method: "POST", url: pathname }
  const result = await middleware({ ...request, headers, params, body })
  if (result?.action === "continue") return result.context
  if (result?.action === "reject") throw new RejectedError(result.status, result.body)
  throw new Error("The middleware must return allow() or reject().")
}
