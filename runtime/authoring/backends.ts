import type { WorkspaceFs } from "./tool.js"

export interface BackendContext {
  readonly signal: AbortSignal
  /** The absolute path of the app's `workspace/`. */
  readonly workspaceRoot: string
}

interface ReadLimit {
  readonly maxBytes?: number
}

/** Serves `ctx.fs` and the built-in file tools. Each path is absolute, and has been permitted already. */
export interface FilesystemBackend {
  readFile(path: string, ctx: BackendContext, options?: ReadLimit): Promise<string>
  readBinaryFile?(path: string, ctx: BackendContext, options?: ReadLimit): Promise<Uint8Array>
  writeFile(path: string, content: string, ctx: BackendContext): Promise<{ readonly bytesWritten: number }>
  listDir(path: string, ctx: BackendContext): Promise<readonly string[]>
  /** Where a path leads, whether or not it exists yet. Permission is judged by this. Without links, give the path back. */
  realPath(path: string, ctx: BackendContext): Promise<string>
  lstat?(path: string, ctx: BackendContext): ReturnType<NonNullable<WorkspaceFs["stat"]>>
  /** Moved results expire only if the backend has these two. `statFile` gives `{ size, mtimeMs }`. */
  statFile?(path: string, ctx: BackendContext): Promise<unknown>
  removeFile?(path: string, ctx: BackendContext): Promise<unknown>
  /** Accepted for B4's sake. toolc calls neither of these two. */
  touchFile?(path: string, ctx: BackendContext): Promise<unknown>
  mkdir?(path: string, ctx: BackendContext): Promise<unknown>
}
