// What a bundle runs once the app's modules have loaded. The tools share the server's process.

import { requireGuards } from "../../runtime/admission/guards.js"
import { createAdmission } from "../../runtime/admission/index.js"
import { LocalTools } from "../../runtime/mcp/local.js"
import type { ServerOptions } from "../../runtime/mcp/server.js"
import type { RouteModule } from "../../runtime/route.js"
import { configIn } from "../config.js"
import { statusOf } from "../exit.js"
import { serve } from "../server/serve.js"
import { logUnhandledRejections } from "../unhandled.js"
import { flags, stdout } from "./prelude.js"

/** How long cancelled tools and `dispose` hooks get to clean up. */
const GRACE_MS = 1000

type Module = Record<string, unknown>

export interface BundledApp {
  readonly route: RouteModule
  readonly identity: ServerOptions
  readonly config?: Module
  /** These load only for HTTP, so that stdio needs none of their secrets. */
  readonly auth?: () => Promise<Module>
  readonly middleware?: () => Promise<Module>
}

export async function runBundle(app: BundledApp): Promise<void> {
  logUnhandledRejections()
  process.exitCode = await statusOf((ending) => serveApp(app, ending))
  // A pool or a timer of the app's would keep the process alive.
  setTimeout(() => process.exit(), GRACE_MS).unref()
}

async function serveApp({ route, identity, config, ...files }: BundledApp, ending: AbortController): Promise<void> {
  const { http, provider } = flags
  const guards = http ? { auth: await files.auth?.(), middleware: await files.middleware?.() } : {}
  const admission = createAdmission({ ...guards, appRoot: process.cwd() })
  try {
    requireGuards(route, guards)
    // Without `appRoot`, the deny rules of the build hold beside those of any `permissions.json` that is found here.
    const tools = new LocalTools(route, { config: configIn(config), auth: admission.hasAuth, provider })
    const served = {
      ...tools.for({ auth: false, middleware: false }),
      ...tools.behind(admission),
      count: tools.count,
      isUnguarded: !admission.hasAuth && !admission.hasMiddleware,
    }
    await serve(served, { identity, pathname: route.pathname, http, stdout }, ending)
  } finally {
    if (!http) process.stdin.destroy()
    void admission.dispose()
  }
}
