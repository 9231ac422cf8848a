// `toolc/esbuild`

import { basename } from "node:path"
import type { BuildOptions, OnLoadResult, Plugin } from "esbuild"
import { openCompiler } from "../../client/compiler.js"
import type { BuildResult, Diagnostic } from "../../client/index.js"
import { errorsOf, newAmong, warningsOf } from "../shared/diagnostics.js"
import { withRelativeImports } from "../shared/module-text.js"
import { compilerOptions, type PluginOptions } from "../shared/options.js"
import { RouteModules, SPECIFIER } from "../shared/route-modules.js"
import { Trigger } from "../shared/trigger.js"
import { toMessage } from "./messages.js"

export type { PluginOptions }

const NAME = "toolc"

/** Serves `b4:routes` and `b4:route/<pathname>`, and writes the app's artifacts with each build. */
export default function toolc(options: PluginOptions = {}): Plugin {
  return {
    name: NAME,
    setup(build) {
      const root = build.initialOptions.absWorkingDir ?? "."
      const compiler = openCompiler({ ...compilerOptions(root, options), onBuild })
      const modules = new RouteModules(compiler, root)
      const trigger = new Trigger()
      let current: BuildResult | undefined
      /** What this build has been told so far. */
      let reported: readonly Diagnostic[] = []
      let hasFailed = false
      let areListsDue = false

      function onBuild(result: BuildResult): void {
        current = result
        areListsDue = true
      }

      /** A load may lead to another app, whose faults count as the first one's do. */
      function news(own: readonly Diagnostic[] = []): Pick<OnLoadResult, "errors" | "warnings"> {
        const errors = [...own, ...newAmong(errorsOf(current), [...reported, ...own])]
        const warnings = newAmong(warningsOf(current), reported)
        reported = [...reported, ...errors, ...warnings]
        return { errors: errors.map(toMessage), warnings: warnings.map(toMessage) }
      }

      /** `onStart` can't return the watch lists, so the first other callback of each build does. */
      async function watchLists(): Promise<Pick<OnLoadResult, "watchFiles" | "watchDirs">> {
        if (!areListsDue) return {}
        areListsDue = false
        const { files, folders } = await compiler.inputs()
        return { watchFiles: [...files, trigger.path], watchDirs: [...folders] }
      }

      build.onStart(async () => {
        current = undefined
        reported = []
        hasFailed = errorsOf(await compiler.build()).length > 0
        return news()
      })

      build.onResolve({ filter: SPECIFIER }, async ({ path, importer }) =>
        // If the build has failed already, a broken route would only repeat the errors.
        current && !hasFailed
          ? { path: await modules.resolve(path, importer), namespace: NAME }
          : { path, external: true, ...(await watchLists()) },
      )

      build.onLoad({ filter: /^/, namespace: NAME }, async ({ path }) => {
        const [{ code, diagnostics }, resolveDir] = await Promise.all([modules.load(path), modules.rootOf(path)])
        const contents = code && withRelativeImports(code, resolveDir)
        return { contents, loader: "js", resolveDir, ...news(diagnostics), ...(await watchLists()) }
      })

      // This loads nothing. It keeps the artifacts current for a bundle that imports no route.
      build.onLoad({ filter: entryFilter(build.initialOptions) }, watchLists)

      // esbuild notes a file's state when it gets the lists, and so would miss a save since the compiler read it.
      build.onEnd(async ({ errors }) => {
        if (current && (await compiler.build()).changed.length > 0) trigger.pull()
        return { errors: errors.length > 0 ? [] : modules.missingApp(current?.diagnostics).map(toMessage) }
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
