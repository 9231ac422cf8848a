// The `host` request (`compiler/cli/src/serve/hosted.rs`), which serves the programs in `commands`.

import type { CompiledTool } from "../runtime/route.js"
import type { Diagnostic } from "./types.js"

export interface HostRequest {
  readonly route: string | null
  /** The tools whose code is wanted. The default is all. */
  readonly tools?: readonly string[]
  /** Asks for the files that guard HTTP requests. */
  readonly guarded: boolean
}

export interface Hosted {
  /** Null if no route could be chosen. */
  readonly pathname: string | null
  readonly route: HostedRoute | null
  /** Why there is no `route`, unless `choices` says it. */
  readonly diagnostics: readonly Diagnostic[]
  readonly choices: readonly string[] | null
}

export interface HostedRoute {
  /** Changes whenever the module with all of the route's tools would. */
  readonly digest: string
  /** The offered tools' members of `tools.json`. */
  readonly manifest: Readonly<Record<string, Omit<CompiledTool, "run">>>
  /** The tools whose schema only their running code can give. */
  readonly unlisted: readonly string[]
  /** A route module that has the wanted tools. */
  readonly code: string
  readonly appRoot: string
  readonly config: string | null
  readonly auth: string | null
  readonly middleware: string | null
  /** The config's setting of that name, as it was written. */
  readonly bundle: unknown
}
