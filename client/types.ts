export interface CompilerOptions {
  /** The app is the one at or above this folder. The default is the working directory. */
  readonly cwd?: string
  /** After the first build, build again on each change. The process then stays alive until `dispose`. */
  readonly watch?: boolean | "poll"
  /** Whether builds write the artifacts. The default is `true`. */
  readonly write?: boolean
  /** `false` is the CLI's `--no-checker`. */
  readonly checker?: boolean
  /** `false` is the CLI's `--no-cache`. */
  readonly cache?: boolean
  /** Hears every build in order, whether a call or a change caused it. */
  readonly onBuild?: (build: BuildResult) => void
  /** Hears that the compiler's process died. The default prints the message. */
  readonly onCrash?: (message: string) => void
}

/** A fault in the app is a diagnostic. A call rejects only if the compiler itself can't run. */
export interface Compiler {
  /** Compares all that the last build read with the disk, and builds. */
  build(): Promise<BuildResult>
  /** Like `build`, but looks only at these created, edited or deleted paths, and builds only if they matter. */
  apply(paths: readonly string[]): Promise<BuildResult>
  /** The JavaScript of `b4:routes` or `b4:route/<pathname>` as of the last build, or why there is none. */
  load(specifier: string): Promise<LoadResult>
  /** What the builds have read or looked for in vain, for a watcher of your own. */
  inputs(): Promise<Inputs>
  /** Ends the compiler's process. Calls in progress reject. */
  dispose(): Promise<void>
}

export interface BuildResult {
  /** Absent if no app was found, which `diagnostics` then says. */
  readonly app?: App
  /** All that stand now, not only the new ones. */
  readonly diagnostics: readonly Diagnostic[]
  /** The sources that changed since the last build. Like all paths here, they are absolute. */
  readonly changed: readonly string[]
  readonly written: readonly string[]
  readonly removed: readonly string[]
  /** The specifiers, among those given to `load`, that would now load differently. */
  readonly invalidated: readonly string[]
}

export interface App {
  readonly root: string
  readonly flavour: "b4" | "dawn"
  readonly outputDir: string
}

export interface LoadResult {
  /** An ES module. Absent if the route is unknown or has errors. */
  readonly code?: string
  readonly diagnostics: readonly Diagnostic[]
}

export interface Inputs {
  readonly files: readonly string[]
  /** Folders whose own list of entries matters. */
  readonly folders: readonly string[]
}

/** Lines and columns count from 1, and columns in UTF-16 units. They are null for a whole file or folder. */
export interface Location {
  /** From `cwd`. */
  readonly file: string
  readonly absolutePath: string
  readonly line: number | null
  readonly column: number | null
  readonly endLine: number | null
  readonly endColumn: number | null
  /** Null too if the line is very long. */
  readonly lineText: string | null
}

/** As in the CLI's `--json`. It has the fields of `Location` if it has a place. */
export interface Diagnostic extends Partial<Location> {
  readonly severity: "error" | "warning"
  readonly code: string
  readonly message: string
  readonly help: string
  readonly notes: readonly (Location & { readonly message: string })[]
  /** The tools that it affects, each with the path of the field that leads to it. */
  readonly tools: readonly { readonly file: string; readonly name: string; readonly field: string | null }[]
  /** All of the above as the CLI prints it, with the code frame. */
  readonly rendered: string
}
