import type { B4Config } from "../authoring/config.js"
import type { JsonSchema } from "../facts.js"
import type { NestedCallOptions, ToolSpec } from "../pipeline/types.js"
import { jsonValidator } from "../validation/index.js"
import catalog from "./catalog.json" with { type: "json" }
import type { MemoryStore } from "./memory.js"

/** What the host of an agent adds to a call, for the built-in tools. */
export interface AgentCallOptions extends NestedCallOptions {
  readonly store?: MemoryStore
  /** Whose memories the call has. */
  readonly memoryOwner?: unknown
  /** How many dispatches led to this agent. */
  readonly depth: number
  /** Runs a child route on `input` and gives its answer. */
  dispatch(pathname: string, input: string, outerCalls: string): Promise<string>
}

export interface Capability extends ToolSpec<AgentCallOptions> {
  /** Text for the system prompt. */
  readonly instructions?: string
  /** What the state's `todos` start as, if the tool keeps them. */
  readonly todos?: readonly unknown[]
}

export type CapabilitySettings = Partial<Pick<B4Config, "bash" | "memory" | "sandbox" | "backends">>

/** A built-in tool as the compiler also knows it. `narrowed` refines fields in what the model is shown. */
export function declared(
  name: string,
  narrowed: Readonly<Record<string, JsonSchema>> = {},
): Pick<Capability, "name" | "description" | "parameters" | "validate"> {
  const entry = catalog.find((candidate) => candidate.name === name)
  if (!entry) throw new Error(`"${name}" is not a built-in tool.`)
  const properties = Object.entries(entry.parameters.properties).map(([field, schema]) => [
    field,
    { ...schema, ...narrowed[field] },
  ])
  const parameters = { ...entry.parameters, properties: Object.fromEntries(properties) }
  return { name, description: entry.description, parameters, validate: jsonValidator(entry.parameters) }
}
