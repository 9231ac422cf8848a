// A command's flags, as the binary hands them over (`compiler/cli/src/handover.rs`).

import type { CompilerOptions } from "../client/index.js"
import type { Format } from "../runtime/providers/rules.js"
import type { HttpSettings } from "./server/listen.js"

interface Common {
  readonly compiler: Pick<CompilerOptions, "cwd" | "checker" | "cache">
  /** As the user typed it. */
  readonly route: string | null
}

export interface McpSettings extends Common {
  readonly command: "mcp"
  readonly watch: boolean | "poll"
  readonly http: HttpSettings | null
  readonly provider: Format
}

export interface CallSettings extends Common {
  readonly command: "call"
  readonly tool: string
  /** The arguments, or `-` for stdin. */
  readonly json: string
}

export interface BuildSettings extends Common {
  readonly command: "build"
}

export type Settings = McpSettings | CallSettings | BuildSettings
