// The compiler, as a command that works on one route sees it.

import { type OpenCompiler, openCompiler } from "../client/compiler.js"
import type { HostedRoute } from "../client/hosted.js"
import type { BuildResult } from "../client/index.js"
import { checkNames } from "../runtime/mcp/listing.js"
import { messageOf } from "../runtime/values.js"
import { bundlingOf } from "./bundling.js"
import { Exit } from "./exit.js"
import type { Settings } from "./settings.js"

const MAX_CHOICES_SHOWN = 10

export class RouteCompiler {
  /** Known from the first `compile` on. */
  pathname: string | undefined
  appRoot = "."
  outputDir = "."
  /** Hears of each build that a change has caused. */
  onChange?: () => void

  readonly #compiler: OpenCompiler
  #buildsAskedFor = 0
  #reported = ""

  constructor(private readonly settings: Settings) {
    const onBuild = ({ app }: BuildResult): void => {
      this.appRoot = app?.root ?? this.appRoot
      this.outputDir = app?.outputDir ?? this.outputDir
      if (this.#buildsAskedFor > 0) this.#buildsAskedFor--
      else this.onChange?.()
    }
    const watch = settings.command === "mcp" && settings.watch
    this.#compiler = openCompiler({ ...settings.compiler, watch, write: false, onBuild })
  }

  /** The app's root, which is known long before its routes. `compile` reports it if there is none. */
  async findApp(): Promise<string | undefined> {
    const [root] = await this.#compiler.findApps([this.#compiler.cwd])
    return root ?? undefined
  }

  /**
   * The route as it is on disk now, with the code of `tools`, or of all. After errors, it prints them and gives
   * nothing.
   */
  async compile(tools: readonly string[] | undefined): Promise<HostedRoute | undefined> {
    const { settings } = this
    const guarded = settings.command === "build" || (settings.command === "mcp" && settings.http !== null)
    this.#buildsAskedFor++
    // An edit that the watcher has yet to see must not pair new code with an old schema.
    const [, { pathname, route, diagnostics, choices }] = await Promise.all([
      this.#compiler.build(),
      this.#compiler.host({ route: this.pathname ?? this.settings.route, tools, guarded }),
    ])
    const fault = route && this.#faultIn(route)
    const text = fault ? `error: ${fault}\n` : diagnostics.map(({ rendered }) => `${rendered}\n\n`).join("")
    if (text !== this.#reported) process.stderr.write(text)
    this.#reported = text
    this.pathname ??= pathname ?? undefined
    if (this.pathname === undefined) throw this.#noRoute(choices)
    return route && !fault ? route : undefined
  }

  dispose(): Promise<void> {
    return this.#compiler.dispose()
  }

  #faultIn(route: HostedRoute): string | undefined {
    try {
      bundlingOf(route)
      if (this.settings.command !== "call") checkNames(Object.keys(route.manifest))
      return undefined
    } catch (error) {
      return messageOf(error)
    }
  }

  #noRoute(choices: readonly string[] | null): Exit {
    if (!choices) return new Exit(1)
    if (choices.length === 0) return new Exit(1, "the app has no routes and no tools. Run `toolc init` to add a tool")
    const more = choices.length - MAX_CHOICES_SHOWN
    const shown = [...choices.slice(0, MAX_CHOICES_SHOWN), ...(more > 0 ? [`and ${more} more`] : [])]
    return new Exit(2, `name a route${this.settings.command === "call" ? " with --route" : ""}: ${shown.join(", ")}`)
  }
}
