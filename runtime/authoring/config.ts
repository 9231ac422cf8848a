/** Patterns by key: `tool`, `subagent`, `bash`, `readFile`, `writeFile`, `listDir` or `memory`. */
export type PermissionRules = Readonly<Record<string, readonly string[]>>

/** Where Always answers are kept. The default is `.b4/permissions.json`. */
export interface PermissionStore {
  /** Called for each gated call, so a rule saved elsewhere counts at once. */
  load(): Promise<{ readonly allow?: PermissionRules; readonly deny?: PermissionRules }>
  addAllow(key: string, pattern: string): Promise<void>
}

/** The default export of `b4.config.ts`. */
export interface B4Config {
  readonly appDir?: string
  readonly permissions?: {
    readonly mode?: "interactive" | "non-interactive" | "bypass"
    readonly allow?: PermissionRules
    readonly deny?: PermissionRules
    readonly store?: PermissionStore
  }
  readonly memory?: { readonly writes?: "candidate" | "auto" | "ask" | "off" }
  /** Longer tool results move to `workspace/tool-outputs/`. Defaults to 40,000. */
  readonly toolOutput?: { readonly offloadThresholdChars?: number }
  /** Limits of `runBash`: 120 seconds, and 100,000 characters of each stream, by default. */
  readonly bash?: { readonly timeoutMs?: number; readonly maxOutputChars?: number }
  /** A LangChain chat model, or a function from a route module to one. It replaces the descriptors' models. */
  readonly model?: unknown
  /** B4's other settings are accepted and not read. */
  readonly [setting: string]: unknown
}

export function config(settings: B4Config): B4Config {
  return settings
}

export interface MemoryDefinition {
  /** The schema of `remember`'s `data`: a Standard Schema such as Zod's. */
  readonly schema: unknown
  readonly kind?: "semantic" | "episodic" | "procedural" | "reflection"
  readonly [setting: string]: unknown
}

/** Declares a route's memory: the default export of its `memory.ts`. */
export function defineMemory<Definition extends MemoryDefinition>(definition: Definition): Definition {
  return definition
}
