// The one path of every model call: validate, gate, run, unwrap.
//
// It keeps nothing between calls, so a host may park a call for approval and
// start it again from the top, in another process if need be.

import { resolve, sep } from "node:path"
import type { B4ToolContext, ToolContext, ToolDisplay } from "../authoring/tool.js"
import { type Approver, Denial, Gatekeeper } from "../permissions/gatekeeper.js"
import { createPolicy, type Policy } from "../permissions/policy.js"
import type { ApprovalRequest, Question } from "../permissions/questions.js"
import type { RouteModule } from "../route.js"
import type { Step } from "../steps.js"
import { describeProblems } from "../validation/problems.js"
import { StepWriter } from "./display.js"
import { drained } from "./json.js"
import { ProgressReporter } from "./progress.js"
import { thrownText, unwrap } from "./results.js"
import { Scope } from "./scope.js"
import type { AppOptions, CallOptions, Gate, GatedTool, Outcome, ToolSpec, ValidCall } from "./types.js"
import { createWorkspaceFs } from "./workspace.js"

/** What the tools of one route share. */
export interface Pipeline {
  readonly route: RouteModule
  readonly appRoot: string
  readonly scope: Scope
  readonly policy: Policy
  /** Recognises what a host throws through a tool to steer its run, which is no failure of the tool. */
  readonly isControlFlow?: (thrown: unknown) => boolean
}

export function createPipeline(route: RouteModule, app: AppOptions): Pipeline {
  const appRoot = resolve(app.appRoot ?? ".")
  const policy = createPolicy(appRoot, route.flavour, app.config?.permissions)
  return { route, appRoot, policy, scope: new Scope(route) }
}

export function gateTool<Options extends CallOptions>(pipeline: Pipeline, spec: ToolSpec<Options>): GatedTool<Options> {
  const { name, description, title, annotations, parameters, outputSchema, validate, returnDirect = false } = spec
  // Validation is what makes the input fit the tool's own types.
  const steps = spec.display && new StepWriter(name, spec.display as ToolDisplay)

  const gateOf = (call: ValidCall<Options>): Promise<Gate> => spec.gate?.(call) ?? pipeline.scope.gate(name, call)

  function gatekeeperFor({ toolCallId, threadId }: Options, running: Omit<Step, "toolCallId"> | undefined): Gatekeeper {
    const { status: _status, ...step } = running ?? {}
    const details = { toolCallId, threadId, step: Object.keys(step).length > 0 ? step : undefined }
    return new Gatekeeper(pipeline.policy, pipeline.route.flavour, details)
  }

  async function accept(args: unknown, options: Options): Promise<ValidCall<Options> | Outcome> {
    try {
      const validation = await validate(args)
      if (validation.issues) return { status: "invalid", text: describeProblems(name, validation.issues) }
      return { args, input: validation.value, signal: options.signal ?? new AbortController().signal, options }
    } catch (error) {
      return { status: "invalid", text: describeProblems(name, [{ path: [], message: errorText(pipeline, error) }]) }
    }
  }

  async function execute(call: ValidCall<Options>, gatekeeper: Gatekeeper): Promise<Outcome> {
    const { input, signal, options } = call
    const permit = (question: Question): Promise<void> => gatekeeper.require(question, options.approver)
    const reporter = new ProgressReporter(name, options)
    try {
      const { question, needed } = await gateOf(call)
      await gatekeeper.require(question, callApprover(options), needed)
      signal.throwIfAborted()
      const ctx = toolContext(pipeline, { ...options, signal, progress: reporter.report }, permit)
      const output = await drained(await spec.run(input as never, ctx, { options, permit }), signal)
      gatekeeper.throwIfSuspended()
      return { status: "completed", ...unwrap(output), output, endsRun: returnDirect }
    } catch (error) {
      gatekeeper.throwIfSuspended()
      signal.throwIfAborted()
      if (pipeline.isControlFlow?.(error)) throw error
      if (error instanceof Denial) return { status: "denied", text: error.message }
      // Hidden as an error's own cause is, so that an outcome can be sent on without it.
      return Object.defineProperty({ status: "failed", text: errorText(pipeline, error) } as const, "cause", {
        value: error,
      })
    } finally {
      await reporter.close()
    }
  }

  async function call(args: unknown = {}, options = {} as Options): Promise<Outcome> {
    options.signal?.throwIfAborted()
    const valid = await accept(args, options)
    if ("status" in valid) return valid
    const report = (step: Omit<Step, "toolCallId"> | undefined): void | Promise<void> =>
      step && options.onStep?.({ toolCallId: options.toolCallId ?? "", ...step })

    const running = steps?.running(valid.input)
    await report(running)
    const outcome = await execute(valid, gatekeeperFor(options, running))
    if (outcome.status === "completed") await report(steps?.completed(valid.input, outcome.output))
    else await report(outcome.status === "denied" ? steps?.denied() : steps?.failed(valid.input, outcome.text))
    return outcome
  }

  async function approvalFor(args: unknown = {}, options = {} as Options): Promise<ApprovalRequest | undefined> {
    const valid = await accept(args, options)
    if ("status" in valid) return undefined
    try {
      const { question, needed } = await gateOf(valid)
      return needed ? await gatekeeperFor(options, steps?.running(valid.input)).requestFor(question) : undefined
    } catch {
      // There is nothing to ask: `call` meets the same refusal, and reports it.
      return undefined
    }
  }

  const optional = {
    ...(title && { title }),
    ...(annotations && { annotations }),
    ...(outputSchema && { outputSchema }),
  }
  return { name, description, ...optional, parameters, returnDirect, validate, approvalFor, call }
}

export function toolContext(
  { appRoot }: Pipeline,
  { signal, threadId, middleware, principal, toolCallId, progress = () => {} }: Omit<B4ToolContext, "fs">,
  permit: (question: Question) => Promise<void>,
): ToolContext {
  return Object.freeze({
    signal,
    fs: createWorkspaceFs(appRoot, permit),
    progress,
    ...(toolCallId !== undefined && { toolCallId }),
    ...(threadId !== undefined && { threadId }),
    ...(middleware && { middleware: Object.freeze({ ...middleware }) }),
    ...(principal !== undefined && { principal }),
  })
}

function callApprover({ decision, approver }: CallOptions): Approver | undefined {
  return decision === undefined ? approver : { ask: () => decision, hasAsked: () => true }
}

/** The message alone, without stack frames or the app's place on disk. */
function errorText({ appRoot }: Pipeline, error: unknown): string {
  return thrownText(error)
    .replace(/\n\s+at .*(?::\d+:\d+\)?|\(<anonymous>\))/g, "")
    .replaceAll(appRoot + sep, "")
}
