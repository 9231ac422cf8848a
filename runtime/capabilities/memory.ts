// `remember` and `recall`. Memories belong to a route, its params and the caller,
// so one tenant's never reach another.

import { createHash, randomUUID } from "node:crypto"
import type { JsonSchema } from "../facts.js"
import { memoryQuestion } from "../permissions/questions.js"
import type { RouteModule } from "../route.js"
import { readSchema } from "../schemas/exported.js"
import { impossibleFieldOf } from "../schemas/keywords.js"
import { respelled } from "../schemas/root.js"
import type { Validate } from "../validation/index.js"
import { isRecord, messageOf } from "../values.js"
import { type AgentCallOptions, type Capability, type CapabilitySettings, declared } from "./catalog.js"

/** The part of LangGraph's `BaseStore` that is used. */
export interface MemoryStore {
  put(namespace: string[], key: string, value: Record<string, unknown>): Promise<void>
  search(namespace: string[], page: { limit: number; offset: number }): Promise<{ value: Record<string, unknown> }[]>
}

interface NewMemory {
  readonly data: unknown
  readonly content: string
  readonly tags?: readonly string[]
  readonly confidence?: number
}

interface Memory extends NewMemory {
  readonly kind: string
  readonly savedAt: string
}

interface Query {
  readonly query?: string
  readonly kind?: string
  readonly tags?: readonly string[]
  readonly limit?: number
  readonly since?: string
  readonly until?: string
}

const PAGE_SIZE = 500

export function remember(route: RouteModule, { writes = "auto" }: CapabilitySettings["memory"] = {}): Capability {
  if (!["candidate", "auto", "ask"].includes(writes)) {
    throw new Error(`memory.writes is ${JSON.stringify(writes)}. Use one of: auto, ask, off.`)
  }
  const { schema = {}, kind = "semantic" } = isRecord(route.memory) ? route.memory : {}
  const data = dataSchemaOf(route, schema)
  const base = declared("remember", { data: data.shown })
  return {
    ...base,
    validate: withData(base.validate, data.validate),
    isLenient: true,
    display: { icon: "memory", running: () => "Save a memory", done: () => "Saved a memory" },
    async run(entry: NewMemory, _ctx, { options, permit }) {
      const store = storeOf(options)
      await permit(memoryQuestion(route.pathname, entry.content), writes === "ask")
      const memory = { ...entry, kind, status: "active", savedAt: new Date().toISOString() }
      await store.put(namespaceOf(route, options), randomUUID(), memory)
      return { result: "Remembered." }
    },
  }
}

export function recall(route: RouteModule): Capability {
  return {
    ...declared("recall"),
    display: { icon: "memory", running: () => "Searching memory", done: () => "Searched memory" },
    async run(query: Query, _ctx, { options }) {
      const found = select(await allMemories(storeOf(options), namespaceOf(route, options)), query)
      return {
        result: found.length > 0 ? found.map((memory) => JSON.stringify(memory)).join("\n") : "No memories match.",
      }
    },
  }
}

function dataSchemaOf({ dir }: RouteModule, schema: unknown): { shown: JsonSchema; validate: Validate } {
  try {
    const { jsonSchema, validate } = readSchema(schema)
    const shown = respelled(jsonSchema() ?? {}, "#/properties/data")
    const field = impossibleFieldOf(shown)
    if (field !== undefined) throw new Error(`JSON has no value for its required field "${field}"`)
    return { shown, validate }
  } catch (error) {
    throw new Error(`${dir}/memory.ts: its schema cannot be used: ${messageOf(error)}.`)
  }
}

function withData(validateEntry: Validate, validateData: Validate): Validate {
  return async (args) => {
    const entry = await validateEntry(args)
    if (entry.issues || !isRecord(entry.value)) return entry
    const data = await validateData(entry.value.data)
    if (data.issues) return { issues: data.issues.map((issue) => ({ ...issue, path: ["data", ...issue.path] })) }
    return { value: { ...entry.value, data: data.value } }
  }
}

function storeOf({ store }: AgentCallOptions): MemoryStore {
  if (!store) throw new Error("Memory is not available: the graph has no store.")
  return store
}

/** The owner is hashed because stores refuse dots in a label, and match labels by prefix. */
function namespaceOf({ pathname }: RouteModule, { params, memoryOwner }: AgentCallOptions): string[] {
  const owner = createHash("sha256").update(JSON.stringify([pathname, params ?? {}, memoryOwner]))
  return ["memories", pathname.replaceAll(/[^\w/-]/g, "_"), owner.digest("hex")]
}

async function allMemories(store: MemoryStore, namespace: string[]): Promise<Memory[]> {
  const memories: Memory[] = []
  for (;;) {
    const page = await store.search(namespace, { limit: PAGE_SIZE, offset: memories.length })
    memories.push(...page.map(({ value }) => value as unknown as Memory))
    if (page.length < PAGE_SIZE) return memories
  }
}

/** Ranks by how many of the query's words a memory has, then newest first. */
function select(
  memories: readonly Memory[],
  { query = "", kind, tags = [], limit = 10, since, until }: Query,
): Memory[] {
  const [from, to] = [timeOf("since", since) ?? -Infinity, timeOf("until", until) ?? Infinity]
  const words = query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []
  const scoreOf = (memory: Memory): number => {
    const text = [memory.content, ...(memory.tags ?? [])].join(" ").toLowerCase()
    return words.filter((word) => text.includes(word)).length
  }
  return memories
    .filter((memory) => (kind ?? memory.kind) === memory.kind && tags.every((tag) => memory.tags?.includes(tag)))
    .map((memory) => ({ memory, score: scoreOf(memory), time: Date.parse(memory.savedAt) }))
    .filter(({ score, time }) => (words.length === 0 || score > 0) && from <= time && time < to)
    .sort((left, right) => right.score - left.score || right.time - left.time)
    .slice(0, Math.max(limit, 0))
    .map(({ memory }) => memory)
}

function timeOf(field: string, text: string | undefined): number | undefined {
  const time = text === undefined ? undefined : Date.parse(text)
  if (Number.isNaN(time)) throw new Error(`${field} must be an ISO 8601 time, such as 2026-01-31T09:00:00Z.`)
  return time
}
