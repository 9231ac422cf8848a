import type { AppPrincipal, MiddlewareContext } from "./app.js"
import type { McpClient } from "./mcp.js"

/** Files under the app's `workspace/`. A path that leads anywhere else needs permission, and throws without it. */
export interface WorkspaceFs {
  /** Reads UTF-8 text. A file over `maxBytes` (256 KiB by default) throws. */
  readFile(path: string, options?: { readonly maxBytes?: number }): Promise<string>
  readBinaryFile(path: string, options?: { readonly maxBytes?: number }): Promise<Uint8Array>
  /** Creates missing folders. */
  writeFile(path: string, content: string): Promise<{ readonly bytesWritten: number }>
  listDir(path?: string): Promise<readonly string[]>
  /** Describes the entry itself, so a link is a `symlink` with its `target`. */
  stat?(path: string): Promise<{
    readonly kind: "file" | "directory" | "symlink" | "other"
    readonly size: number
    readonly executable: boolean
    readonly target?: string
  }>
}

/** The generated declarations add `principal` here when the app has `src/auth.ts`. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be augmented
export interface B4Register {}

/** A tool's second parameter. */
export interface B4ToolContext {
  /** Aborts when the run is cancelled, or the tool's `timeoutMs` has passed. */
  readonly signal: AbortSignal
  readonly fs: WorkspaceFs
  /** Absent outside a thread. It says nothing about who is calling. */
  readonly threadId?: string
  /** What the app's middleware passed to `allow`. */
  readonly middleware?: MiddlewareContext
  /** The caller, where the host has authenticated one. */
  readonly principal?: B4Register extends { principal: infer Principal } ? Principal : AppPrincipal<unknown>
  /** The model's id for this call. Absent where the host has none. */
  readonly toolCallId?: string
  /** toolc always gives it, and B4's runtime never does. */
  readonly progress?: (update: Progress) => void
  /** Present in a call over MCP. */
  readonly mcp?: McpClient
}

/** A tool's second parameter, for a tool that runs only on toolc. */
export interface ToolContext extends B4ToolContext {
  /** Tells the host how far a long call has come. It does nothing where nobody listens, and never throws. */
  readonly progress: (update: Progress) => void
}

export interface Progress {
  /** The work done so far, in any unit. */
  readonly progress: number
  readonly total?: number
  readonly message?: string
}

/** The second parameter of a `workflow` or a callable `graph`. */
export interface RuntimeContext<Tools = Record<string, (input?: unknown) => Promise<unknown>>> {
  readonly signal: AbortSignal
  readonly tools: Tools
  readonly fs: WorkspaceFs
}

type Label = string | number | boolean

/** How a call reads to a person. Labels are cut at 120 characters. */
export interface ToolDisplay<Input = unknown, Output = unknown> {
  readonly icon?: "search" | "read" | "write" | "run" | "web" | "memory" | "plan" | "agent" | "think" | "tool"
  readonly running?: (input: Input) => Label
  readonly done?: (input: Input, output: Output) => Label
  readonly failed?: (input: Input, error: string) => Label
  readonly sources?: (output: Output) => readonly { readonly title: string; readonly href?: string }[]
}

type MediaSource =
  | { readonly type: "data"; readonly value: string; readonly mimeType: string }
  | { readonly type: "url"; readonly value: string; readonly mimeType?: string }
  | { readonly type: "file"; readonly value: string; readonly provider?: string; readonly mimeType?: string }

/** A tool returns media as an array of these. `data` is base64, and a `document` must be a PDF. */
export type B4ContentPart = { readonly id?: string; readonly metadata?: unknown } & (
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "image" | "audio" | "video" | "document"; readonly source: MediaSource }
)
