// The owners of the threads on LangGraph's server. The server exposes threads only through its HTTP API, so this calls
// that API from inside the server's process, with a token that never leaves it.

import { randomUUID } from "node:crypto"
import { type Owner, ownerOf } from "../admission/owner.js"
import { messageOf } from "../values.js"
import { callerOf } from "./caller.js"

/** The key in a thread's metadata. */
export const OWNER = "toolc_owner"
export const SERVER_HEADER = "toolc-server"

const TOKEN = randomUUID()
const PAGE_SIZE = 500
/** An item in the store, which records that `adoptOldThreads` has finished. */
const ADOPTED = { namespace: "toolc", key: "thread-owners" }

type Fields = Readonly<Record<string, unknown>>

interface Thread {
  readonly thread_id: string
  readonly metadata?: Fields
}

interface StoredRun {
  readonly created_at: string
  readonly kwargs?: { readonly config?: { readonly configurable?: Fields } }
}

export function isServerItself(token: unknown): boolean {
  return token === TOKEN
}

export function ownerOfUser(user: unknown): Owner | undefined {
  return ownerOf(callerOf(user), true)
}

export async function isOthersThread(id: string, user: unknown): Promise<boolean> {
  const thread = await ask<Thread>("GET", `/threads/${encodeURIComponent(id)}`)
  return thread !== undefined && thread.metadata?.[OWNER] !== ownerOfUser(user)
}

/** Gives each thread that has no owner to whoever ran it first. Until then nobody can reach it, so a failure is safe. */
export async function adoptOldThreads(): Promise<void> {
  try {
    if (!loopback() || (await ask("GET", `/store/items?${new URLSearchParams(ADOPTED)}`))) return
    const order = { select: ["thread_id", "metadata"], sort_by: "thread_id", sort_order: "asc", limit: PAGE_SIZE }
    for (let offset = 0, isDone = false; !isDone; offset += PAGE_SIZE) {
      const page = (await ask<Thread[]>("POST", "/threads/search", { ...order, offset })) ?? []
      for (const thread of page) if (thread.metadata?.[OWNER] === undefined) await adopt(`/threads/${thread.thread_id}`)
      isDone = page.length < PAGE_SIZE
    }
    await ask("PUT", "/store/items", { ...ADOPTED, namespace: [ADOPTED.namespace], value: {} })
  } catch (error) {
    console.warn(`toolc: threads that have no owner stay closed until the next start: ${messageOf(error)}`)
  }
}

async function adopt(thread: string): Promise<void> {
  const runs = (await ask<StoredRun[]>("GET", `${thread}/runs?limit=${PAGE_SIZE}`)) ?? []
  const users = runs
    .sort((left, right) => Date.parse(left.created_at) - Date.parse(right.created_at))
    .map((run) => run.kwargs?.config?.configurable?.langgraph_auth_user)
  // A copy of a thread has checkpoints, and no runs.
  const user = users.find(Boolean) ?? (await ask<Thread>("GET", `${thread}/state`))?.metadata?.langgraph_auth_user
  if (user) await ask("PATCH", thread, { metadata: { [OWNER]: ownerOfUser(user) } })
}

function loopback(): typeof fetch | undefined {
  return Reflect.get(globalThis, Symbol.for("langgraph_api:fetch"))
}

/** Gives nothing for what is not there. */
async function ask<Answer>(method: string, path: string, body?: object): Promise<Answer | undefined> {
  const send = loopback()
  if (!send) throw new Error("the server's API can't be reached from here")
  const headers = { [SERVER_HEADER]: TOKEN, "content-type": "application/json" }
  const response = await send(path, { method, headers, body: body && JSON.stringify(body) })
  if (response.status === 404 || response.status === 204) return undefined
  if (!response.ok) throw new Error(`${method} ${path} gave the status ${response.status}`)
  return (await response.json()) as Answer
}
