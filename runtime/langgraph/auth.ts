// The app's `src/auth.ts` as the authentication of LangGraph's server, which also keeps each thread to its owner.

import { createRequire } from "node:module"
import { createAdmission, type Rejected } from "../admission/index.js"
import { isVisitor } from "../admission/owner.js"
import { onlyLogged } from "../secrets.js"
import { isRecord } from "../values.js"
import { type ServerUser, userOf } from "./caller.js"
import { disposeAtShutdown } from "./shutdown.js"
import { adoptOldThreads, isOthersThread, isServerItself, OWNER, ownerOfUser, SERVER_HEADER } from "./threads.js"

interface AuthEvent {
  readonly resource: string
  readonly action: string
  readonly user: ServerUser
  readonly value: { thread_id?: string; metadata?: object }
}

/** The part of `Auth`, from LangGraph's SDK, that is used. */
export interface ServerAuth {
  authenticate(check: (request: Request) => Promise<ServerUser>): ServerAuth
  on(event: "*", check: (event: AuthEvent) => boolean | object): ServerAuth
}

/** The server calls no authorization handler for these paths, so `authenticate` checks the thread's owner. */
const THREAD_STREAM = /^\/threads\/([^/]+)\/(?:commands|stream\/events)\/?$/

let isCreated = false

/** Whether the server has loaded toolc's auth. If not, a client can write any user into a run's config. */
export function serverAuthenticates(): boolean {
  return isCreated
}

/** What `auth.path` in `langgraph.json` leads to. `definition` is the default export of `src/auth.ts`. */
export function createAuth(definition: unknown, appRoot = process.cwd()): ServerAuth {
  const admission = createAdmission({ auth: definition || null, appRoot })
  disposeAtShutdown(admission)
  let adoption: Promise<void> | undefined

  async function authenticate({ method, url, headers }: Request): Promise<ServerUser> {
    const token = headers.get(SERVER_HEADER)
    if (isServerItself(token)) return { identity: "toolc", permissions: [], [SERVER_HEADER]: token }
    const asked = { method, url, headers: Object.fromEntries(headers) }
    const caller = await onlyLogged("src/auth.ts", () => admission.authenticate(asked))
    if ("rejection" in caller) throw httpError(caller.rejection)
    adoption ??= adoptOldThreads()
    await adoption

    const user = userOf(caller)
    const path = decodeURIComponent(new URL(url).pathname)
    // `/internal/truncate` of the development server would erase all that it stores.
    if (path.startsWith("/internal/")) throw httpError({ status: 403 })
    const [, threadId] = THREAD_STREAM.exec(path) ?? []
    if (threadId && (await isOthersThread(threadId, user))) throw httpError({ status: 404, body: "Thread not found" })
    return user
  }

  // The SDK is LangGraph's dependency, so under pnpm or Yarn it resolves only from there.
  const fromLangGraph = createRequire(createRequire(import.meta.url).resolve("@langchain/langgraph"))
  const { Auth }: { Auth: new () => ServerAuth } = fromLangGraph("@langchain/langgraph-sdk/auth")
  isCreated = true
  return new Auth().authenticate(authenticate).on("*", authorize)
}

/** Gives whether the event may happen, or the metadata that a thread must have for it. */
function authorize({ resource, action, user, value }: AuthEvent): boolean | object {
  if (isServerItself(user[SERVER_HEADER])) return true
  if (resource === "assistants") return action === "read" || action === "search"
  // The store is for `remember` and `recall`, which reach it from inside a run.
  if (resource !== "threads") return false
  const owner = ownerOfUser(user)
  if (["create", "create_run", "update"].includes(action)) {
    value.metadata = Object.assign(isRecord(value.metadata) ? value.metadata : {}, { [OWNER]: owner })
  }
  // A thread's id is a visitor's only proof of owning it, so a visitor's search must find nothing.
  const isListing = action === "search" && value.thread_id === undefined
  return { [OWNER]: isListing && isVisitor(owner) ? "nobody" : owner }
}

/** The server answers with any error that has a status and headers, and sends its message as the body. */
function httpError({ status, body = "Rejected", headers: own }: Rejected["rejection"]): Error {
  const isText = typeof body === "string"
  const headers = { ...(!isText && { "content-type": "application/json" }), ...own }
  return Object.assign(new Error(isText ? body : JSON.stringify(body)), { status, headers })
}
