// The one path of every model call: repair, validate, gate, run, unwrap.
//
// It keeps nothing between calls, so a host may park a call for approval and
// start it again from the top, in another process if need be.

import { withoutRoot } from "#platform"
import type { Owner } from "../admission/owner.js"
import type { ToolDisplay } from "../authoring/tool.js"
import type { JsonSchema } from "../facts.js"
import { type Approver, Denial, Gatekeeper } from "../permissions/gatekeeper.js"
import { toolQuestion } from "../permissions/questions.js"
import { leanSchema } from "../schemas/lean.js"
import { withoutSecrets } from "../secrets.js"
import { describeIssues } from "../validation/issues.js"
import { argumentReader } from "./arguments.js"
import { permitOf, toolContext } from "./context.js"
import { type StepContent, StepWriter } from "./display.js"
import { drained } from "./json.js"
import type { Pipeline } from "./pipeline.js"
import { ProgressReporter } from "./progress.js"
import { thrownText, unwrap } from "./results.js"
import { withinTime } from "./timeout.js"
import type {
  CallOptions,
  Gate,
  GatedTool,
  NestedCallOptions,
  Outcome,
  PreparedCall,
  ToolSpec,
  ValidCall,
} from "./types.js"

const STACK_FRAME = /\n\s+at .*(?::\d+:\d+\)?|\(<anonymous>\))/g

/** Arguments that have passed validation. */
type Accepted = Pick<ValidCall<unknown>, "args" | "input">

/** One attempt at a call whose arguments are valid. */
interface Attempt<Options> extends ValidCall<Options> {
  readonly owner: Owner | undefined
  readonly gatekeeper: Gatekeeper
  readonly running: StepContent | undefined
}

/** A tool's schema as a model is sent it, and the way back from arguments that were written for that. */
interface SentSchema {
  readonly parameters: JsonSchema
  restore(args: unknown): unknown
}

export function gateTool<Options extends NestedCallOptions>(
  pipeline: Pipeline,
  spec: ToolSpec<Options>,
  { parameters, restore }: SentSchema = { parameters: leanSchema(spec.parameters), restore: (args) => args },
): GatedTool<Options> {
  const { name, description, title, annotations, outputSchema, returnDirect = false } = spec
  const { route, policy, scope } = pipeline
  const read = argumentReader(spec)
  // Validation is what makes the input fit the tool's own types.
  const steps = spec.display && new StepWriter(name, spec.display as ToolDisplay)

  async function accept(sent: unknown): Promise<Accepted | Outcome> {
    try {
      const args = restore(sent)
      const validation = await read(args)
      if (validation.issues) return { status: "invalid", text: describeIssues(name, validation.issues) }
      return { args: validation.repaired ?? args, input: validation.value }
    } catch (error) {
      return { status: "invalid", text: describeIssues(name, [{ path: [], message: errorText(pipeline, error) }]) }
    }
  }

  async function begin({ args, input }: Accepted, options: Options): Promise<Attempt<Options>> {
    const { toolCallId, threadId, params, taskId, asked, outerCalls, signal = new AbortController().signal } = options
    const running = steps?.running(input)
    const step = running && captionOf(running)
    const owner = pipeline.ownerOf(options, threadId ?? options.session)
    // A visitor without a thread or a session can't be recognised again, so each call gets files of its own.
    const fileOwner: Owner | undefined = owner === "visitor:" ? `visitor:${crypto.randomUUID()}` : owner
    const identity = [route.pathname, name, args, toolCallId, threadId, params, taskId, ...(owner ? [owner] : [])]
    const gatekeeper = new Gatekeeper(policy, route.flavour, {
      toolCallId,
      threadId,
      step,
      owner,
      identity,
      asked,
      outerCalls,
    })
    const isResumed = await gatekeeper.isResumed()
    return { args, input, signal, options, running, owner: fileOwner, gatekeeper, isResumed }
  }

  /** Deny rules come first, so that a constraint with side effects never sees a call that can't run. */
  async function gateOf(attempt: Attempt<Options>): Promise<Gate> {
    const { gatekeeper, options, isResumed } = attempt
    const ofTool = toolQuestion(name, attempt.args, true)
    await gatekeeper.checkDenyRules(ofTool)
    const isAnswer = options.decision !== undefined && Boolean(options.asked?.length)
    if (isAnswer && !isResumed)
      throw gatekeeper.denial(ofTool, "the approval was given for other arguments, or by another caller")
    if (!spec.gate) return scope.gate(name, attempt)
    const gate = await spec.gate(attempt)
    await gatekeeper.checkDenyRules(gate.question)
    return gate
  }

  async function execute(attempt: Attempt<Options>, gate: Promise<Gate>): Promise<Outcome> {
    const { args, input, signal, options, owner, gatekeeper } = attempt
    const permit = permitOf(gatekeeper, options.approver)
    const reporter = new ProgressReporter(name, options)
    try {
      const { question, needed } = await gate
      await gatekeeper.require(question, callApprover(options), needed)
      signal.throwIfAborted()
      const output = await withinTime(name, spec.timeoutMs, signal, async (signal) => {
        const ctx = toolContext(pipeline, { ...options, signal, progress: reporter.report }, permit, owner)
        const returned = await spec.run(input as never, ctx, {
          args,
          options,
          permit,
          lineage: () => gatekeeper.lineage(),
        })
        return drained(returned, signal)
      })
      gatekeeper.throwIfSuspended()
      return { status: "completed", ...unwrap(output, spec.isWrapper), output, endsRun: returnDirect }
    } catch (error) {
      gatekeeper.throwIfSuspended()
      signal.throwIfAborted()
      if (pipeline.isControlFlow?.(error)) throw error
      if (error instanceof Denial) return { status: "denied", text: error.message }
      const failure: Outcome = { status: "failed", text: errorText(pipeline, error) }
      // Not enumerable, so that the outcome can be sent as JSON without it.
      return Object.defineProperty(failure, "cause", { value: error })
    } finally {
      await reporter.close()
    }
  }

  /** `gate` is given if it has been worked out already. */
  async function finish(attempt: Attempt<Options>, gate?: Promise<Gate>): Promise<Outcome> {
    const { input, options } = attempt
    const report = (step: StepContent | undefined): void | Promise<void> =>
      step && options.onStep?.({ toolCallId: options.toolCallId ?? "", ...step })

    await report(attempt.running)
    const outcome = await execute(attempt, gate ?? gateOf(attempt))
    if (outcome.status === "completed") await report(steps?.completed(input, outcome.output))
    else if (outcome.status === "denied") await report(steps?.denied())
    else await report(steps?.failed(input, outcome.text))
    return outcome
  }

  async function call(args: unknown = {}, options = {} as Options): Promise<Outcome> {
    options.signal?.throwIfAborted()
    const valid = await accept(args)
    return "status" in valid ? valid : finish(await begin(valid, options))
  }

  async function prepare(args: unknown = {}, options = {} as Options): Promise<PreparedCall<Options>> {
    const valid = await accept(args)
    if ("status" in valid) return { call: async () => valid }
    const first = await begin(valid, options)
    let unused: Promise<Gate> | undefined = gateOf(first)
    // A denial needs no approval. `call` reports it.
    const request = await unused
      .then((gate) => (gate.needed ? first.gatekeeper.requestFor(gate.question) : undefined))
      .catch(() => undefined)
    return {
      ...(request && { request }),
      async call(more) {
        // A second `call` runs the constraint again.
        const gate = unused
        unused = undefined
        const attempt = await begin(valid, { ...options, ...more })
        attempt.signal.throwIfAborted()
        return finish(attempt, gate)
      },
    }
  }

  return {
    name,
    description,
    ...(title && { title }),
    ...(annotations && { annotations }),
    parameters,
    ...(outputSchema && { outputSchema }),
    returnDirect,
    ...(scope.defers(name) && { deferred: true }),
    validate: (args) => read(restore(args)),
    approvalFor: async (args, options) => (await prepare(args, options)).request,
    prepare,
    call,
  }
}

/** What a request for approval shows of a step. */
function captionOf({ status: _status, ...caption }: StepContent): Omit<StepContent, "status"> | undefined {
  return Object.keys(caption).length > 0 ? caption : undefined
}

function callApprover({ decision, approver }: CallOptions): Approver | undefined {
  return decision === undefined ? approver : { ask: () => decision, hasAsked: () => true }
}

/** The message alone, without stack frames, secrets or the app's place on disk. */
function errorText({ appRoot }: Pipeline, error: unknown): string {
  return withoutRoot(withoutSecrets(thrownText(error)).replace(STACK_FRAME, ""), appRoot)
}
