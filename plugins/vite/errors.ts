import type { Logger } from "vite"
import { warningsOf } from "../client/bundlers.js"
import type { BuildResult, Diagnostic } from "../client/index.js"

/** The first of `errors`, in the shape that Vite's overlay, its bundlers and Vitest all read. */
export function toViteError([first, ...others]: readonly Diagnostic[]) {
  if (!first) throw new Error("toolc gave neither a module nor a reason")
  const { code, message, help, absolutePath, line, column, rendered } = first
  const more = others.length > 0 ? ` (and ${others.length} more error${others.length > 1 ? "s" : ""})` : ""
  // The overlay wraps the message, and would cut the help off in the frame.
  const [frame] = rendered.replace(/^.*\n?/, "").split(/^ *= help: /m)
  return {
    message: `[${code}] ${message}${more}${help && `\nhelp: ${help}`}`,
    stack: "",
    plugin: "toolc",
    frame: frame?.trimEnd(),
    ...(absolutePath && { id: absolutePath }),
    ...(line && column && { loc: { file: absolutePath, line, column } }),
  }
}

export function toThrowable(errors: readonly Diagnostic[]): Error {
  const error = toViteError(errors)
  // Where the plugin threw says nothing about the app.
  return Object.assign(new Error(), error, { stack: `Error: ${error.message}` })
}

export function isSame(left: readonly Diagnostic[], right: readonly Diagnostic[]): boolean {
  return left.length === right.length && left.every(({ rendered }, index) => rendered === right[index]?.rendered)
}

export function logNewWarnings(logger: Logger, build: BuildResult, previous: BuildResult | undefined): void {
  const said = new Set(previous?.diagnostics.map(({ rendered }) => rendered))
  for (const { rendered } of warningsOf(build)) if (!said.has(rendered)) logger.warn(`${rendered}\n`)
}
