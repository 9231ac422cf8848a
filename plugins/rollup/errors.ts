import type { Diagnostic } from "../../client/index.js"

/** The first of `errors`, in the shape that Rollup, Rolldown, Vite's overlay and Vitest all read. */
export function toRollupLog([first, ...others]: readonly Diagnostic[]) {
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
  const error = toRollupLog(errors)
  // The stack would point into the plugin, and not at the app.
  return Object.assign(new Error(), error, { stack: `Error: ${error.message}` })
}
