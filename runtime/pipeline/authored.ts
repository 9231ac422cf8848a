import { requireCaller } from "../admission/guards.js"
import type { RuntimeContext } from "../authoring/tool.js"
import type { JsonSchema } from "../facts.js"
import { Gatekeeper } from "../permissions/gatekeeper.js"
import { toolQuestion } from "../permissions/questions.js"
import type { CompiledTool, RouteModule } from "../route.js"
import { readSchema } from "../schemas/exported.js"
import { impossibleFieldOf } from "../schemas/keywords.js"
import { asToolSchema } from "../schemas/root.js"
import { explainingUnions } from "../schemas/standard.js"
import { jsonValidator } from "../validation/index.js"
import { messageOf, warnOnce } from "../values.js"
import { gateTool } from "./call.js"
import { callerIn, permitOf, toolContext } from "./context.js"
import { wrapperTestOf } from "./output.js"
import { createPipeline, type Pipeline } from "./pipeline.js"
import { ProgressReporter } from "./progress.js"
import { timeLimitOf, withinTime } from "./timeout.js"
import type { AppOptions, CallerOptions, CallOptions, GatedTool, ToolSpec } from "./types.js"

/** A route's authored tools, each behind its validation and the route's gates. The caller is given here, or to each call. */
export function createTools(route: RouteModule, options: AppOptions & CallerOptions = {}): GatedTool[] {
  const pipeline = createPipeline(route, options)
  const withCaller = (call: CallOptions = {}): CallOptions => {
    // A call's own principal also replaces the account that `options` had.
    const given = { ...options, ...("principal" in call && { account: undefined }), ...call }
    requireCaller(route, given)
    return { ...call, ...callerIn(given) }
  }
  return authoredSpecs(pipeline).map((spec): GatedTool => {
    const tool = gateTool(pipeline, spec)
    return {
      ...tool,
      approvalFor: async (args, call) => tool.approvalFor(args, withCaller(call)),
      prepare: async (args, call) => tool.prepare(args, withCaller(call)),
      call: async (args, call) => tool.call(args, withCaller(call)),
    }
  })
}

type WorkflowOptions = CallerOptions & Pick<CallOptions, "signal" | "onProgress">

/** The `ctx` of a workflow. Its own code makes the calls, so only deny rules apply to `ctx.tools`. */
export function createRuntimeContext<Tools = RuntimeContext["tools"]>(
  route: RouteModule,
  options: AppOptions & WorkflowOptions = {},
): RuntimeContext<Tools> {
  requireCaller(route, options)
  return workflowContext(createPipeline(route, options), options, crypto.randomUUID())
}

/** `session` tells one visitor from another. */
export function workflowContext<Tools>(
  pipeline: Pipeline,
  options: WorkflowOptions,
  session: string,
): RuntimeContext<Tools> {
  const { signal = new AbortController().signal } = options
  const shared = { signal, ...callerIn(options) }
  const owner = pipeline.ownerOf(shared, session)
  const gatekeeper = new Gatekeeper(pipeline.policy, pipeline.route.flavour, { owner })
  const permit = permitOf(gatekeeper, undefined)

  async function run(name: string, tool: CompiledTool, input: never): Promise<unknown> {
    await gatekeeper.checkDenyRules(toolQuestion(name, input, true))
    const reporter = new ProgressReporter(name, options)
    try {
      return await withinTime(name, timeLimitOf(name, tool.timeoutMs), signal, async (signal) =>
        tool.run(input, toolContext(pipeline, { ...shared, signal, progress: reporter.report }, permit, owner)),
      )
    } finally {
      await reporter.close()
    }
  }

  const tools = inScope(pipeline).map(([name, tool]) => [name, (input: never) => run(name, tool, input)])
  return { signal, fs: toolContext(pipeline, shared, permit, owner).fs, tools: Object.fromEntries(tools) }
}

export function authoredSpecs(pipeline: Pipeline): ToolSpec[] {
  return inScope(pipeline).map(([name, tool]) => {
    const { description, title, annotations, outputSchema, display, returnDirect } = tool
    const listed = { name, description, title, annotations, outputSchema }
    try {
      const settings = {
        display,
        returnDirect,
        timeoutMs: timeLimitOf(name, tool.timeoutMs),
        isWrapper: wrapperTestOf(tool),
      }
      const schemas = schemasOf(tool)
      const field = schemas.isLenient ? impossibleFieldOf(schemas.parameters) : undefined
      if (field !== undefined)
        warnOnce(`no model can call ${name}, since JSON has no value for its required field "${field}".`)
      const run: ToolSpec["run"] = (input, ctx, { args }) => tool.run(tool.parsesInput ? (args as never) : input, ctx)
      return { ...listed, ...schemas, ...settings, run }
    } catch (error) {
      throw new Error(`${pipeline.route.pathname}: the schema of "${name}" cannot be used: ${messageOf(error)}.`)
    }
  })
}

function inScope({ route, scope }: Pipeline): [string, CompiledTool][] {
  return Object.entries(route.tools).filter(([name]) => !scope.withholds(name))
}

/** An exported schema is the one enforced. It is shown as the compiler read it, else as its library writes it. */
export function schemasOf({
  schema,
  schemaCompiled,
  parameters,
}: CompiledTool): Pick<ToolSpec, "parameters" | "validate" | "isLenient"> {
  const isExported = schema !== undefined && schema !== null
  if (parameters && !isExported) return { parameters, validate: jsonValidator(parameters) }
  const { validate, jsonSchema, isLenient } = readSchema(schema)
  if (parameters && schemaCompiled) return { parameters, validate: explainingUnions(validate, parameters), isLenient }
  let written: JsonSchema | undefined
  try {
    written = jsonSchema()
  } catch (error) {
    if (!parameters) throw error
  }
  const shown = written ? asToolSchema(written) : parameters
  if (!shown) throw new Error("it gives no JSON Schema. Declare the type of the tool's input as well")
  return { parameters: shown, validate: explainingUnions(validate, shown), isLenient }
}
