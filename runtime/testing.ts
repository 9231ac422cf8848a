// `toolc/testing`: a route's tools as a model would call them, away from the app's own files.

/// <reference lib="esnext.disposable" preserve="true" />

import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises"
import { tmpdir } from "node:os"
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path"
import { isMiddleware } from "./admission/guards.js"
import { type Admission, createAdmission } from "./admission/index.js"
import type { Caller } from "./admission/owner.js"
import type { MiddlewareContext, ToolModule } from "./authoring/app.js"
import type { B4Config, PermissionStore } from "./authoring/config.js"
import type { B4Middleware } from "./authoring/middleware.js"
import type { ToolContext } from "./authoring/tool.js"
import type { AppGuard } from "./facts.js"
import type { ApprovalRequest } from "./permissions/questions.js"
import { createTools } from "./pipeline/authored.js"
import type { CallOptions, Outcome } from "./pipeline/types.js"
import type { RouteModule } from "./route.js"

/** Each route's authored tools, by pathname. `scenarios.generated.d.ts` fills it in. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be augmented
export interface RouteScenarioMap {}

export interface TestCaller {
  /** As `src/auth.ts` would return it. `undefined` is a visitor. An app with auth needs it here or in each call. */
  readonly principal?: ToolContext["principal"]
  /** The app's middleware, to run before each call. Or what it would pass to `allow`, or `false` to go without it. */
  readonly middleware?: B4Middleware | MiddlewareContext | false
  /** What the middleware sees. */
  readonly headers?: Readonly<Record<string, string>>
}

export interface TestRouteOptions extends TestCaller {
  /** The default export of `b4.config.ts`, or `false` to go without its guards. */
  readonly config?: B4Config | false
  /** What the workspace starts with, by path. */
  readonly files?: Readonly<Record<string, string | Uint8Array>>
}

export interface TestCallOptions
  extends TestCaller,
    Pick<CallOptions, "params" | "threadId" | "signal" | "mcp" | "onStep" | "onProgress"> {
  /** What a person answers to each question. The default is `"deny"`. */
  readonly decision?: "once" | "always" | "deny"
}

type Completed = Extract<Outcome, { status: "completed" }>

export type TestOutcome<Output = unknown> = (
  | (Omit<Completed, "output"> & { readonly output: Output })
  | (Exclude<Outcome, Completed> & { readonly output?: undefined })
) & {
  /** What a person was asked during the call. */
  readonly asked: readonly ApprovalRequest[]
}

type SchemaOf<Module> = Module extends { schema: infer Schema }
  ? Schema
  : Module extends { default: infer Definition }
    ? Definition[keyof Definition & ("schema" | "inputSchema" | "parameters")]
    : never

type InputOf<Run> = Run extends (input: infer Input, ...rest: never[]) => unknown ? Input : never

/** A model may leave out a field that the schema has a default for, though the function always gets it. */
type Sent<Schema, Run> = [Schema] extends [never]
  ? InputOf<Run>
  : [Schema] extends [{ "~standard": { types?: { input: infer Input } | undefined } }]
    ? Input
    : InputOf<Run>

type ArgumentsOf<Route extends RouteModule, Name extends keyof Route["tools"]> = string extends Route["pathname"]
  ? unknown
  : Sent<SchemaOf<ToolModule<Route["pathname"], Name>>, Route["tools"][Name]["run"]>

type OutputOf<Run> = Run extends (...args: never[]) => infer Output ? Drained<Awaited<Output>> : unknown
type Drained<Output> = Output extends AsyncIterable<infer Item> | Generator<infer Item> ? Item[] : Output

export interface TestRoute<Route extends RouteModule = RouteModule> extends AsyncDisposable {
  /** The temporary folder that `ctx.fs` works in. */
  readonly workspace: string
  /** Repairs, validates, gates and runs. A refusal is an outcome. Throws if the route offers no such tool. */
  call<Name extends keyof Route["tools"] & string>(
    name: Name,
    args: ArgumentsOf<Route, Name>,
    options?: TestCallOptions,
  ): Promise<TestOutcome<OutputOf<Route["tools"][Name]["run"]>>>
  /** Removes the workspace, and runs the middleware's `dispose`. */
  dispose(): Promise<void>
}

/** Loads a route's own tools for a test. `route` is the default export of `b4:route/<pathname>`. */
export async function testRoute<Route extends RouteModule>(
  route: Route,
  { config, files = {}, ...caller }: TestRouteOptions = {},
): Promise<TestRoute<Route>> {
  const appRoot = await realpath(await mkdtemp(join(tmpdir(), "toolc-test-")))
  const workspace = join(appRoot, "workspace")
  const admissions = new Map<unknown, Admission>()

  async function dispose(): Promise<void> {
    await rm(appRoot, { recursive: true, force: true })
    for (const admission of admissions.values()) await admission.dispose()
  }

  try {
    await fill(workspace, files)
    const tools = createTools(route, { appRoot, config: config && isolated(config) })

    async function call(name: string, args: unknown, more: TestCallOptions = {}): Promise<TestOutcome> {
      const tool = tools.find((it) => it.name === name)
      if (!tool) throw new Error(`${route.pathname} offers no tool "${name}". Its scope may withhold it.`)
      const { decision = "deny", headers = {}, ...options } = { ...caller, ...more }
      const { middleware, principal, params } = options
      requireOption(route, "auth", "principal" in options, "a principal, which is undefined for a visitor")
      requireOption(route, "middleware", middleware !== undefined, "a middleware, what it gives, or false")
      if (isMiddleware(middleware)) {
        const admission = admissions.get(middleware) ?? createAdmission({ middleware, appRoot })
        admissions.set(middleware, admission)
        const request = { method: "POST", url: "/", headers: Object.fromEntries(new Headers(headers)), params }
        const admitted = await admission.admit(route, { ...request, caller: { principal } })
        if ("rejection" in admitted) {
          return {
            status: "denied",
            text: `The request was rejected with status ${admitted.rejection.status}.`,
            asked: [],
          }
        }
        options.middleware = admitted.middleware
      }
      const asked: ApprovalRequest[] = []
      const approver = { ask: (request: ApprovalRequest) => asked.push(request) && decision }
      const outcome = await tool.call(args, { ...(options as Caller), approver })
      // A spread would lose `cause`, which is not enumerable.
      return Object.assign(outcome, { asked })
    }

    return { workspace, call: call as TestRoute<Route>["call"], dispose, [Symbol.asyncDispose]: dispose }
  } catch (error) {
    await dispose()
    throw error
  }
}

function requireOption(route: RouteModule, guard: AppGuard, isGiven: boolean, option: string): void {
  if (isGiven || !route.guards?.includes(guard)) return
  throw new Error(`${route.pathname}: the app has ${guard}. Pass testRoute or the call ${option}.`)
}

async function fill(workspace: string, files: NonNullable<TestRouteOptions["files"]>): Promise<void> {
  await mkdir(workspace)
  for (const [name, content] of Object.entries(files)) {
    const path = resolve(workspace, name)
    const inside = relative(workspace, path)
    if (isAbsolute(inside) || inside.split(sep)[0] === "..") {
      throw new Error(`files has ${JSON.stringify(name)}, which is outside the workspace.`)
    }
    await mkdir(dirname(path), { recursive: true })
    await writeFile(path, content)
  }
}

/** The config's rules hold, but a test writes to neither its filesystem nor its store of permissions. */
function isolated(config: B4Config): B4Config {
  const { backends, permissions } = config
  // The pipeline must see a malformed config as it is, to refuse it.
  if (!backends && !permissions?.store) return config
  return {
    ...config,
    ...(backends && { backends: { ...backends, filesystem: undefined } }),
    ...(permissions?.store && { permissions: { ...permissions, store: withOwnAnswers(permissions.store) } }),
  }
}

function withOwnAnswers(store: PermissionStore): PermissionStore {
  const answers: [key: string, pattern: string][] = []
  return {
    async load() {
      const rules = await store.load()
      const allow = { ...rules.allow }
      for (const [key, pattern] of answers) allow[key] = [...(allow[key] ?? []), pattern]
      return { ...rules, allow }
    },
    addAllow: async (key, pattern) => void answers.push([key, pattern]),
  }
}
