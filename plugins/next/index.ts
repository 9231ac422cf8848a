// `toolc/next`. Turbopack takes no plugins, so route modules are kept as files, and both bundlers are pointed at those.

import { existsSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import type webpack from "webpack"
import { openCompiler } from "../../client/compiler.js"
import type { App, BuildResult } from "../../client/index.js"
import { errorsOf, newAmong, warningsOf, withPluginHelp } from "../shared/diagnostics.js"
import { relativeImport } from "../shared/module-text.js"
import { compilerOptions, type PluginOptions } from "../shared/options.js"
import { SPECIFIER } from "../shared/route-modules.js"
import { ModuleFiles } from "./module-files.js"

export type { PluginOptions }

/** The parts of Next.js's config that are used, so that Next.js need not be installed to build toolc. */
interface UsedConfig {
  readonly turbopack?: { readonly resolveAlias?: object }
  readonly webpack?: ((config: WebpackConfig, context: { webpack: typeof webpack }) => unknown) | null
}
type WebpackConfig = { readonly plugins: unknown[] }

type ConfigFunction<Config> = (phase: string, context: { defaultConfig: Config }) => Config | Promise<Config>

const DEVELOPMENT = "phase-development-server"
const BUILD = "phase-production-build"
const CONFIG_FRAME = /^\s+at (?:async )?(?:[^(/\\\n]* \()?(.+next\.config\.[.\w]+)(?:\?.*)?:\d+:\d+\)?$/m

/**
 * Makes `b4:routes` and `b4:route/<pathname>` work in `next dev` and `next build`. It goes around any other wrapper.
 */
export function withToolc<Config extends object = object>(
  given: Config | Promise<Config> | ConfigFunction<Config> = {} as Config,
  options: PluginOptions = {},
): (...args: Parameters<ConfigFunction<Config>>) => Promise<Config> {
  const root = folderOfConfig()
  let started: Promise<ModuleFiles> | undefined
  return async (phase, context) => {
    const config = await (typeof given === "function" ? given(phase, context) : given)
    // A server that runs a finished build may have neither the sources nor the binary.
    if (phase !== DEVELOPMENT && phase !== BUILD) return config
    started ??= start(root, options, phase === DEVELOPMENT)
    return { ...config, ...pointedAt(await started, root, config) }
  }
}

/**
 * Next.js does not tell a config its folder, and `next build apps/web` runs in another. So the config file is found in
 * the call stack.
 */
function folderOfConfig(): string {
  const [, path] = CONFIG_FRAME.exec(new Error().stack ?? "") ?? []
  return path ? dirname(path.startsWith("file:") ? fileURLToPath(path) : path) : "."
}

async function start(root: string, options: PluginOptions, watch: boolean): Promise<ModuleFiles> {
  let last: BuildResult | undefined
  let files: ModuleFiles | undefined
  function onBuild(build: BuildResult): void {
    const shown = [...warningsOf(build), ...(watch ? errorsOf(build) : [])]
    for (const { rendered } of newAmong(shown, last?.diagnostics ?? [])) console.error(`${rendered}\n`)
    last = build
    files?.update(build.invalidated).catch((error) => console.error(`toolc: ${error.message}`))
  }
  const compiler = openCompiler({ ...compilerOptions(root, options), watch, keepsAlive: false, onBuild })
  try {
    const { app, diagnostics } = await compiler.build()
    const errors = diagnostics.filter(({ severity }) => severity === "error").map(withPluginHelp)
    if (!app || (!watch && errors.length > 0)) {
      // The stack would point into the plugin, and not at the app.
      const message = `toolc found errors\n\n${errors.map(({ rendered }) => rendered).join("\n\n")}`
      throw Object.assign(new Error(message), { stack: message })
    }
    warnIfUntyped(root, app)
    files = new ModuleFiles(compiler, join(app.outputDir, "next"))
    await files.update()
    return files
  } finally {
    if (!watch || !files) await compiler.dispose()
  }
}

/** Next.js checks types, and the usual patterns of a tsconfig leave out folders whose name starts with a dot. */
function warnIfUntyped(root: string, { flavour, outputDir }: App): void {
  const tsconfig = join(root, "tsconfig.json")
  if (!existsSync(tsconfig) || readFileSync(tsconfig, "utf8").includes(`.${flavour}`)) return
  const declarations = relativeImport(root, join(outputDir, `${flavour}.generated.d.ts`))
  console.error(
    `warning: imports of routes have no types\n  = help: add "${declarations}" to \`include\` in tsconfig.json\n`,
  )
}

function pointedAt(files: ModuleFiles, root: string, config: UsedConfig): UsedConfig {
  const target = relativeImport(root, files.pathOf("b4:route*"))
  return {
    turbopack: {
      ...config.turbopack,
      resolveAlias: { "b4:route*": target, "dawn:route*": target, ...config.turbopack?.resolveAlias },
    },
    webpack(own, context) {
      // webpack reads `b4:` as a URL's scheme, which no alias applies to.
      const redirect = (data: { request: string }): void => {
        data.request = files.pathOf(data.request)
      }
      own.plugins.push(new context.webpack.NormalModuleReplacementPlugin(SPECIFIER, redirect))
      return config.webpack ? config.webpack(own, context) : own
    },
  }
}
