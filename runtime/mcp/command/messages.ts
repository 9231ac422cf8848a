// What the server's process and the tools' process say to each other.

import type { Tool } from "@modelcontextprotocol/server"
import type { Attempt, Reply } from "../source.js"

/** A route as the compiler gives it. */
export interface CompiledRoute {
  readonly appRoot: string
  readonly configFile?: string
  /** The route module, which is on no disk. */
  readonly code: string
}

export type ToWorker =
  | { readonly type: "load"; readonly route: CompiledRoute }
  | { readonly type: "attempt"; readonly id: number; readonly attempt: Attempt }
  | { readonly type: "cancel"; readonly id: number }

export type FromWorker =
  | { readonly type: "loaded"; readonly tools: Tool[] }
  | { readonly type: "unloadable"; readonly reason: string }
  | { readonly type: "reply"; readonly id: number; readonly reply: Reply }
  | ({ readonly type: "imported" } & ImportedFile)

export interface ImportedFile {
  readonly path: string
  /** Taken before the file was read. */
  readonly stamp: string
}
