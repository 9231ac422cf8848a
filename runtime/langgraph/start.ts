// What happens once for each run, resumed ones included: the app's auth and middleware, the
// route's params, and the reading of answers.
//
// It is not a node. A node does not run again on a resume, and what it gave the tools
// would be written to checkpoints, where a middleware's secrets do not belong.

import { isCommand } from "@langchain/langgraph"
import { requireGuards } from "../admission/guards.js"
import type { Admission } from "../admission/index.js"
import type { Caller } from "../admission/owner.js"
import type { RouteModule } from "../route.js"
import { onlyLogged } from "../secrets.js"
import { isRecord, warnOnce } from "../values.js"
import { bindAnswers } from "./approvals.js"
import { serverAuthenticates } from "./auth.js"
import { callerOf, isOnServer } from "./caller.js"
import { type AnyGraph, withEntrance } from "./entrance.js"
import { headersIn, sealedHeadersIn } from "./headers.js"
import { type GraphOptions, hasAuth } from "./options.js"
import { paramsOf } from "./params.js"
import { unlessRejected } from "./rejection.js"
import { withRun } from "./run.js"
import { runStarted } from "./shutdown.js"

const OPEN_THREADS =
  "a middleware guards only runs, so anyone who can reach this server can list and read every thread. Add src/auth.ts."

/** A copy of `inner` that prepares each run. */
export function asRoute(
  inner: AnyGraph,
  route: RouteModule,
  admission: Admission,
  options: GraphOptions,
): Promise<AnyGraph> {
  return withEntrance(inner, async function* (graph, input, config, proceed) {
    const ended = runStarted()
    try {
      const configurable = { ...graph.config?.configurable, ...config?.configurable }
      const threadId = configurable.thread_id === undefined ? undefined : String(configurable.thread_id)
      const canResume = isRecord(graph.checkpointer) && threadId !== undefined
      const saved = canResume ? await graph.getState({ configurable }) : undefined
      const fields = isRecord(input) && !isCommand(input) ? input : {}
      const params = paramsOf(route, { ...saved?.values, ...fields })
      const isSealed = admission.hasMiddleware && isOnServer(configurable)
      const known = knownCaller(route, options, configurable)
      if (isSealed && !known) warnOnce(OPEN_THREADS)
      const headers = isSealed ? sealedHeadersIn(configurable) : headersIn(configurable)
      const request = { method: "POST", url: route.pathname, headers, params, body: input, caller: known }
      const caller = unlessRejected(await onlyLogged("a guard", () => admission.admit(route, request)))

      const continues = input === null || isCommand(input)
      const waiting = saved?.tasks.filter((task) => continues && task.result === undefined)
      const pending = waiting?.flatMap((task) => task.interrupts)
      const runId = String(configurable.run_id ?? config?.runId ?? crypto.randomUUID())
      const user = configurable.langgraph_auth_user
      const memoryOwner = memoryOwnerOf(caller, user, hasAuth(route, options) ? (threadId ?? runId) : undefined)
      const run = { ...caller, runId, session: runId, threadId, params, memoryOwner, pending, depth: 0 }
      yield* proceed(isCommand(input) ? bindAnswers(input, pending ?? []) : input, withRun(config, run))
    } finally {
      ended()
    }
  })
}

/** The caller that the server authenticated, if any. Throws if the app has auth and this run would skip it. */
function knownCaller(
  route: RouteModule,
  { auth, serverAuth }: GraphOptions,
  configurable: Record<string, unknown>,
): Caller | undefined {
  const user = configurable.langgraph_auth_user ?? undefined
  const isServed = isOnServer(configurable)
  if (user !== undefined && (!isServed || serverAuth || serverAuthenticates())) return callerOf(user)
  if (isServed && (auth ?? route.guards?.includes("auth"))) {
    throw new Error("The app has auth, and the server does not apply it. Copy the build's langgraph.json, and restart.")
  }
  requireGuards(route, { auth })
  return undefined
}

/**
 * Part of the key of stored memories, so a change here would lose them. In an app without auth, memories are kept
 * under the user in the run's config, if there is one.
 */
function memoryOwnerOf({ principal, account }: Caller, user: unknown, visitor: string | undefined): unknown {
  if (principal !== undefined) return account ?? (user === undefined ? Object(principal).id : user)
  return visitor === undefined ? (callerOf(user).account ?? callerOf(user).principal) : [visitor]
}
