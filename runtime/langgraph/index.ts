// `toolc/langgraph`: a compiled route as a LangGraph graph.

import { resolve } from "node:path"
import { entrypoint, type LangGraphRunnableConfig } from "@langchain/langgraph"
import { createAdmission } from "../admission/index.js"
import { createRuntimeContext } from "../pipeline/authored.js"
import { descriptorOf } from "../pipeline/descriptor.js"
import type { RouteModule } from "../route.js"
import { isRecord, warnOnce } from "../values.js"
import { buildAgent } from "./agent.js"
import type { AnyGraph } from "./entrance.js"
import { emit } from "./events.js"
import { requireNoGuardLeftOut } from "./left-out.js"
import type { GraphOptions } from "./options.js"
import { runOf } from "./run.js"
import { disposeAtShutdown } from "./shutdown.js"
import { asRoute } from "./start.js"

export { createAuthenticator } from "./auth.js"
export type { AnyGraph as RouteGraph } from "./entrance.js"
export type { GraphOptions } from "./options.js"
export { RejectedError } from "./rejection.js"
export { shutdown } from "./shutdown.js"

/** A graph that the route compiled itself comes back as it is, unless `options` has something to add to it. */
export async function createGraph(route: RouteModule, options: GraphOptions = {}): Promise<AnyGraph> {
  const { middleware, checkpointer, store } = options
  requireNoGuardLeftOut(options.config)
  const admission = createAdmission({ middleware, appRoot: resolve(options.appRoot ?? ".") })
  disposeAtShutdown(admission)
  const exported = (route.entry as Record<string, unknown>)[route.kind]
  const isImplied = Object.keys(route.entry).length === 0
  const isAgent = route.kind === "agent" && (isImplied || descriptorOf(route) !== undefined)
  const precompiled = isAgent ? undefined : compiledGraphOf(exported)
  if (precompiled && !middleware && !checkpointer && !store) return precompiled

  if (admission.after && !isAgent) {
    warnOnce(`${route.pathname} is no agent(), so the middleware's after does not see its replies.`)
  }
  const inner = isAgent
    ? await buildAgent(route, "direct", options, admission.after)
    : (precompiled ?? callable(route, exported, options))
  const graph = await asRoute(inner, route, admission)
  if (isAgent) graph.checkpointer = options.config?.checkpointer as GraphOptions["checkpointer"]
  graph.checkpointer = checkpointer ?? graph.checkpointer
  graph.store = store ?? graph.store
  return graph
}

/** Accepts a compiled graph, a builder, and the wrapper that `createAgent` returns. */
function compiledGraphOf(exported: unknown): AnyGraph | undefined {
  if (!isRecord(exported)) return undefined
  if (exported.lg_is_pregel === true) return exported as unknown as AnyGraph
  return typeof exported.compile === "function" ? exported.compile() : compiledGraphOf(exported.graph)
}

/** LangGraph's server takes only graphs, so a function or a chain becomes a graph of one step. */
function callable(route: RouteModule, exported: unknown, options: GraphOptions): AnyGraph {
  const graphOf = (step: (input: unknown, config: LangGraphRunnableConfig) => unknown): AnyGraph =>
    entrypoint(route.kind, async (input: unknown, config) => step(input, config)) as unknown as AnyGraph

  if (typeof exported === "function") {
    return graphOf((input, config) => {
      const { middleware, principal } = runOf(config)
      const onProgress = (update: object): Promise<void> => emit(`${route.flavour}.progress`, update, config)
      const run = { signal: config.signal, middleware, principal, onProgress }
      return exported(input, createRuntimeContext(route, { ...options, ...run }))
    })
  }
  const invoke = isRecord(exported) && exported.invoke
  if (typeof invoke === "function") return graphOf((input, config) => invoke.call(exported, input, config))
  throw new Error(`${route.pathname}: its ${route.kind} export must be a function, or have an invoke method.`)
}
