// `toolc/langgraph`: a compiled route as a LangGraph graph.

import { resolve } from "node:path"
import { entrypoint, isGraphBubbleUp, type LangGraphRunnableConfig } from "@langchain/langgraph"
import { requireGuards } from "../admission/guards.js"
import { createAdmission } from "../admission/index.js"
import { workflowContext } from "../pipeline/authored.js"
import { descriptorOf } from "../pipeline/descriptor.js"
import type { RouteModule } from "../route.js"
import { withoutSecrets } from "../secrets.js"
import { isRecord, messageOf, warnOnce } from "../values.js"
import { buildAgent } from "./agent.js"
import type { AnyGraph } from "./entrance.js"
import { emit } from "./events.js"
import { requireNoGuardLeftOut } from "./left-out.js"
import { type GraphOptions, graphPipeline } from "./options.js"
import { runOf } from "./run.js"
import { disposeAtShutdown } from "./shutdown.js"
import { asRoute } from "./start.js"

export { createAuth, type ServerAuth } from "./auth.js"
export type { AnyGraph as RouteGraph } from "./entrance.js"
export { createHttpApp, sealHeaders } from "./headers.js"
export type { GraphOptions } from "./options.js"
export { RejectedError } from "./rejection.js"
export { shutdown } from "./shutdown.js"

/** A graph that the route compiled itself comes back as it is, unless `options` has something to add to it. */
export async function createGraph(route: RouteModule, options: GraphOptions = {}): Promise<AnyGraph> {
  const { auth, middleware, checkpointer, store } = options
  const config = options.config || undefined
  // Auth may come from LangGraph's server, so `start.ts` requires it for each run.
  requireGuards(route, { middleware })
  requireNoGuardLeftOut(config)
  const admission = createAdmission({ auth, middleware, appRoot: resolve(options.appRoot ?? ".") })
  disposeAtShutdown(admission)
  const exported = (route.entry as Record<string, unknown>)[route.kind]
  const isImplied = Object.keys(route.entry).length === 0
  const isAgent = route.kind === "agent" && (isImplied || descriptorOf(route) !== undefined)
  const precompiled = isAgent ? undefined : compiledGraphOf(exported)
  const isGuarded = middleware || (auth ?? route.guards?.includes("auth"))
  if (precompiled && !isGuarded && !checkpointer && !store) return precompiled

  if (admission.after && !isAgent) {
    warnOnce(`${route.pathname} is no agent(), so the middleware's after does not see its replies.`)
  }
  const inner = isAgent
    ? await buildAgent(route, "direct", options, admission.after)
    : (precompiled ?? callable(route, exported, options))
  const graph = await asRoute(inner, route, admission, options)
  if (isAgent) graph.checkpointer = config?.checkpointer as GraphOptions["checkpointer"]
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
  const graphOf = (step: (input: unknown, config: LangGraphRunnableConfig) => Promise<unknown>): AnyGraph =>
    entrypoint(route.kind, async (input: unknown, config) =>
      step(input, config).catch(rethrowWithoutSecrets),
    ) as unknown as AnyGraph

  if (typeof exported === "function") {
    const pipeline = graphPipeline(route, options)
    return graphOf(async (input, config) => {
      const run = runOf(config)
      const onProgress = (update: object): Promise<void> => emit(`${route.flavour}.progress`, update, config)
      const call = { ...run, signal: config.signal, onProgress }
      return exported(input, workflowContext(pipeline, call, run.threadId ?? run.runId))
    })
  }
  const invoke = isRecord(exported) && exported.invoke
  if (typeof invoke === "function") return graphOf(async (input, config) => invoke.call(exported, input, config))
  throw new Error(`${route.pathname}: its ${route.kind} export must be a function, or have an invoke method.`)
}

/** The error of a workflow goes straight to the client. */
function rethrowWithoutSecrets(cause: unknown): never {
  const message = withoutSecrets(messageOf(cause))
  throw message === messageOf(cause) || isGraphBubbleUp(cause) ? cause : new Error(message, { cause })
}
