// `toolc/webpack`

import { join } from "node:path"
import type { Compiler, WebpackError, WebpackPluginInstance } from "webpack"
import { packageRoot } from "../../client/binary.js"
import type { Diagnostic } from "../../client/index.js"
import { BuildHost } from "../shared/build-host.js"
import { toId } from "../shared/ids.js"
import type { PluginOptions } from "../shared/options.js"
import { SPECIFIER } from "../shared/route-modules.js"
import { HOST } from "./loader.js"

export type { PluginOptions }

const NAME = "toolc"
const LOADER = join(packageRoot, "dist/plugins/webpack/loader.js")

/** Serves `b4:routes` and `b4:route/<pathname>`, and writes the app's artifacts with each build. */
export default function toolc(options: PluginOptions = {}): WebpackPluginInstance {
  return { apply: (compiler) => attach(compiler, options) }
}

function attach(compiler: Compiler, options: PluginOptions): void {
  const logger = compiler.getInfrastructureLogger(NAME)
  let host: BuildHost | undefined

  async function start(watch: boolean | "poll"): Promise<void> {
    host ??= new BuildHost(options, { root: compiler.context, watch, onCrash: (message) => logger.warn(message) })
    Reflect.set(compiler, HOST, host)
    await host.start()
  }

  async function close(): Promise<void> {
    const closing = host
    host = undefined
    await closing?.close()
  }

  compiler.hooks.run.tapPromise(NAME, () => start(false))
  compiler.hooks.watchRun.tapPromise(NAME, () => start(compiler.watching?.watchOptions.poll ? "poll" : true))
  compiler.hooks.watchClose.tap(NAME, () => void close())
  compiler.hooks.shutdown.tapPromise(NAME, close)

  compiler.hooks.normalModuleFactory.tap(NAME, ({ hooks }) => {
    hooks.beforeResolve.tapPromise(NAME, async (data) => {
      if (!host || !SPECIFIER.test(data.request)) return
      // A route module's folder is its app's root, so its own imports find the same app.
      const name = await host.modules.resolve(data.request, join(data.context, "index"))
      data.request = requestFor(name, await host.modules.rootOf(name))
    })
  })

  compiler.hooks.thisCompilation.tap(NAME, (compilation) => {
    if (host?.watchFile) compilation.fileDependencies.add(host.watchFile)
    compilation.hooks.finishModules.tap(NAME, () => {
      const { errors = [], warnings = [] } = host?.finish() ?? {}
      compilation.errors.push(...errors.map((error) => toWebpackError(compiler, error)))
      compilation.warnings.push(...warnings.map((warning) => toWebpackError(compiler, warning)))
    })
  })
}

/** A loader must be applied to a real file, and every app has a package.json. The part before `!=!` names the module. */
function requestFor(name: string, root: string): string {
  const id = toId(name).slice(1)
  return `./${id.replace(":", "-")}!=!${LOADER}?${id}!${join(root, "package.json")}`
}

function toWebpackError({ webpack }: Compiler, { rendered, file, line, column }: Diagnostic): WebpackError {
  const loc = line && column ? { start: { line, column } } : undefined
  return Object.assign(new webpack.WebpackError(rendered), { name: NAME, stack: "", hideStack: true, file, loc })
}
