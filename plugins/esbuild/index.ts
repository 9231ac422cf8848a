// `toolc/esbuild`

import { basename } from "node:path"
import type { BuildOptions, OnLoadResult, Plugin } from "esbuild"
import { compilerOptions, errorsOf, type PluginOptions, SPECIFIER, Trigger, warningsOf } from "../client/bundlers.js"
import { type BuildResult, createCompiler } from "../client/index.js"
import { toMessage } from "./messages.js"

export type { PluginOptions }

const NAME = "toolc"

/** Serves `b4:routes` and `b4:route/<pathname>`, and writes the app's artifacts with each build. */
export default function toolc(options: PluginOptions = {}): Plugin {
  return {
    name: NAME,
    setup(build) {
      const compiler = createCompiler(compilerOptions(build.initialOptions.absWorkingDir ?? ".", options))
      const trigger = new Trigger()
      let current: BuildResult | undefined
      let areListsDue = false

      /** `onStart` can't return the watch lists, so the first other callback of each build does. */
      async function watchLists(): Promise<Pick<OnLoadResult, "watchFiles" | "watchDirs">> {
        if (!areListsDue) return {}
        areListsDue = false
        const { files, folders } = await compiler.inputs()
        return { watchFiles: [...files, trigger.path], watchDirs: [...folders] }
      }

      build.onStart(async () => {
        current = undefined
        current = await compiler.build()
        areListsDue = true
        return { errors: errorsOf(current).map(toMessage), warnings: warningsOf(current).map(toMessage) }
      })

      build.onResolve({ filter: SPECIFIER }, async ({ path }) =>
        // If the build has failed already, a broken route would only repeat the errors.
        current && errorsOf(current).length === 0
          ? { path, namespace: NAME }
          : { path, external: true, ...(await watchLists()) },
      )

      build.onLoad({ filter: SPECIFIER, namespace: NAME }, async ({ path }) => {
        const [{ code, diagnostics }, lists] = await Promise.all([compiler.load(path), watchLists()])
        const errors = diagnostics.map(toMessage)
        return { contents: code, loader: "js", resolveDir: current?.app?.root, errors, ...lists }
      })

      // This loads nothing. It keeps the artifacts current for a bundle that imports no route.
      build.onLoad({ filter: entryFilter(build.initialOptions) }, watchLists)

      // esbuild notes a file's state when it gets the lists, and so would miss a save since the compiler read it.
      build.onEnd(async () => {
        if (current && (await compiler.build()).changed.length > 0) trigger.pull()
      })

      build.onDispose(() => {
        trigger.remove()
        compiler.dispose()
      })
    },
  }
}

/** Matches the entry points and little else, since each match costs esbuild a call into JavaScript. */
function entryFilter({ entryPoints = [] }: BuildOptions): RegExp {
  const paths = Object.values<string | { in: string }>(entryPoints as Record<string, string>)
  const names = paths.map((entry) => basename(typeof entry === "string" ? entry : entry.in))
  const patterns = names.map((name) => name.replace(/[^\w*]+/g, ".+").replaceAll("*", ".*"))
  return new RegExp(`(${patterns.join("|")})(.index)?([.][a-z]+)?$`)
}
