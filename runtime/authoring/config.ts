import type { B4Principal } from "./auth.js"
import type { BackendContext, FilesystemBackend } from "./backends.js"

/**
 * Patterns by key: `tool`, `subagent`, `bash`, `readFile`, `writeFile`, `listDir` or `memory`. An allow rule under a key
 * such as `tool@account:ann` holds for that account alone.
 */
export type PermissionRules = Readonly<Record<string, readonly string[]>>

/** Where Always answers are kept. The default is `.b4/permissions.json`. */
export interface PermissionStore {
  /** Called for each call, so a rule saved elsewhere counts at once. */
  load(): Promise<{ readonly allow?: PermissionRules; readonly deny?: PermissionRules }>
  addAllow(key: string, pattern: string): Promise<void>
}

/** An object with B4's other settings, which are accepted and not read. `toolc build` reports those that it knows. */
type WithOthers<Settings> = Settings | (Settings & { readonly [setting: string]: unknown })

/** The default export of `b4.config.ts`. */
export interface B4Config {
  readonly appDir?: string
  /** Patterns of the files that have the shared tools, in place of `src/tools`. One that starts with `!` leaves files out. */
  readonly toolFiles?: readonly string[]
  /** Gives every tool an output schema, from the type of its result. */
  readonly outputSchemas?: boolean
  /** Lists the routes in `subagents/` in `langgraph.json`, so that a client can run them without their parent. */
  readonly serveSubagents?: boolean
  /** For `toolc build --target mcp`, `toolc mcp` and `toolc call`. It must be a constant. */
  readonly bundle?: {
    /** What an import of a file gives, by its ending, as in `{ ".sql": "text" }`. */
    readonly loaders?: Readonly<Record<`.${string}`, "text" | "json" | "base64" | "dataurl" | "binary" | "empty">>
    /** Packages that stay out of the bundle, and are installed beside it. */
    readonly external?: readonly string[]
  }
  readonly permissions?: {
    readonly mode?: "interactive" | "non-interactive" | "bypass"
    readonly allow?: PermissionRules
    readonly deny?: PermissionRules
    readonly store?: PermissionStore
    /** The ids of the accounts that may approve a command or a path outside the workspace, and so reach all data. */
    readonly operators?: readonly string[] | "all"
  }
  readonly memory?: WithOthers<{
    /** Defaults to `auto`. `candidate` is left out. */
    readonly writes?: "candidate" | "auto" | "ask" | "off"
    /** Left out. */
    resolveScope?(ctx: {
      readonly routePath: string
      readonly appRoot: string
      readonly principal?: B4Principal
    }): unknown
  }>
  readonly toolOutput?: WithOthers<{
    /** Longer tool results move to `workspace/tool-outputs/`. Defaults to 40,000. */
    readonly offloadThresholdChars?: number
    /** Tools whose results never move. */
    readonly noOffloadTools?: readonly string[]
    /** How long a moved result is kept. Defaults to 3 hours. */
    readonly ttlMs?: number
    /** Past this total, the oldest moved results go. Defaults to 256 MiB. */
    readonly maxBytes?: number
    /** The least time between two clean-ups. Defaults to 10 seconds. */
    readonly gcThrottleMs?: number
  }>
  /** Limits of `runBash`: 120 seconds, and 100,000 characters of each stream, by default. */
  readonly bash?: {
    readonly timeoutMs?: number
    readonly maxOutputChars?: number
    /** The server's variables that a command gets, beyond `PATH`, `HOME` and the like. */
    readonly env?: readonly string[]
  }
  readonly backends?: WithOthers<{
    /** Serves `ctx.fs` and the built-in file tools in place of the disk. */
    readonly filesystem?: FilesystemBackend
    /** Left out. */
    readonly exec?: {
      runCommand(args: { readonly command: string; readonly cwd?: string }, ctx: BackendContext): unknown
    }
  }>
  /** With `writable: false`, `ctx.fs` and the file tools can't write `workspace/AGENTS.md`. */
  readonly agentsMd?: WithOthers<{ readonly writable?: boolean }>
  /** Left out. */
  readonly summarization?: WithOthers<{
    readonly enabled?: boolean
    tokenCounter?(text: string): unknown
    summarize?(args: {
      readonly messages: readonly unknown[]
      readonly model: string
      readonly previousSummary?: string
      readonly signal: AbortSignal
    }): unknown
  }>
  /** A LangGraph checkpointer for agent routes. LangGraph's server puts its own in its place. */
  readonly checkpointer?: unknown
  /** A LangChain chat model, or a function from a route module to one. It replaces the descriptors' models. */
  readonly model?: unknown
  /** The parts of B4 that the app has, and that you know toolc does not act on. */
  readonly leftOut?: readonly string[]
  readonly [setting: string]: unknown
}

export function config(settings: B4Config): B4Config {
  return settings
}
