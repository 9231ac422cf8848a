// Which app an import of `b4:route/…` means. It is the importer's own, and one compiler serves them all.
//
// A module's name is its specifier. For any app but the compiler's own, it also has the way there from the compiler's
// folder, as in `b4:app/../shop/:route/support`. So no name holds an absolute path.

import { dirname, isAbsolute, relative, resolve, sep } from "node:path"
import type { OpenCompiler } from "../../client/compiler.js"
import type { Diagnostic, LoadResult } from "../../client/types.js"
import { withPluginHelp } from "./diagnostics.js"

const NAME = /^(?:b4|dawn):(?:app\/(.*?)\/:)?route/s

export class RouteModules {
  /** A dev server takes names from the browser, which must not be able to name any folder. */
  readonly #otherApps = new Set<string>()

  constructor(
    private readonly compiler: OpenCompiler,
    private readonly bundlerRoot: string,
  ) {}

  /** `importer` is a file's path, or the name of the route module that imports. */
  async resolve(specifier: string, importer: string | undefined): Promise<string> {
    if (!importer) return specifier
    const routeModule = NAME.exec(importer)
    const app = routeModule ? routeModule[1] : await this.#otherAppOf(importer)
    if (!app) return specifier
    this.#otherApps.add(app)
    return specifier.replace(":", () => `:app/${app}/:`)
  }

  async load(name: string): Promise<LoadResult> {
    const app = NAME.exec(name)?.[1]
    if (app !== undefined && !this.#otherApps.has(app)) throw new Error(`Nothing has imported ${name}`)
    const { code, diagnostics } = await this.compiler.load(name)
    return { code, diagnostics: diagnostics.map(withPluginHelp) }
  }

  /** The root of the module's app, or else the compiler's folder. */
  async rootOf(name: string): Promise<string> {
    const folder = resolve(this.compiler.cwd, NAME.exec(name)?.[1] ?? ".")
    return (await this.compiler.findApps([folder]))[0] ?? folder
  }

  /** For the end of a build: the error, if the compiler's folder is in no app and no import has led to one. */
  missingApp(diagnostics: readonly Diagnostic[] = []): Diagnostic[] {
    return diagnostics.filter(({ code }) => code === "no-app" && this.#otherApps.size === 0).map(withPluginHelp)
  }

  /** A package has no routes of its own: it means those of the app that uses it. */
  async #otherAppOf(file: string): Promise<string | undefined> {
    if (!isAbsolute(file) || /[\\/]node_modules[\\/]/.test(file)) return undefined
    const { cwd } = this.compiler
    const [own, ...defaults] = await this.compiler.findApps([dirname(file), cwd, resolve(this.bundlerRoot)])
    return own && !defaults.includes(own) ? relative(cwd, own).replaceAll(sep, "/") : undefined
  }
}

/** esbuild reads this as a Go expression, so it has no flags and no lookaround. */
export const SPECIFIER = /^(b4|dawn):(routes$|route\/)/
