// A command's flags, as the binary hands them over (`compiler/cli/src/handover.rs`).

import type { CompilerOptions } from "../../../plugins/client/index.js"
import type { Format } from "../../providers/rules.js"

interface Common {
  readonly compiler: Pick<CompilerOptions, "cwd" | "checker" | "cache">
  /** As the user typed it. */
  readonly route: string | null
}

export interface HttpSettings {
  readonly port: number
  readonly host: string
  readonly allowedHosts: readonly string[]
  /** Other machines may call the tools of an app that has no guard. */
  readonly noAuth: boolean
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

export type Settings = McpSettings | CallSettings

/** Ends a command with this message and exit status. It has no message if the reason is already on stderr. */
export class Exit extends Error {
  constructor(
    readonly status: number,
    message = "",
  ) {
    super(message)
  }
}
