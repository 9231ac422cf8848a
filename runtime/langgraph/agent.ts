import { type BaseMessage, HumanMessage, ToolMessage } from "@langchain/core/messages"
import { pickRunnableConfigKeys } from "@langchain/core/runnables"
import { isGraphBubbleUp, StateSchema } from "@langchain/langgraph"
import { createAgent } from "langchain"
import type { Admission } from "../admission/index.js"
import type { Capability } from "../capabilities/catalog.js"
import { readFile } from "../capabilities/files.js"
import { loadCapabilities } from "../capabilities/index.js"
import { authoredSpecs } from "../pipeline/authored.js"
import { descriptorOf } from "../pipeline/descriptor.js"
import { gateTools, warnOfRefusals } from "../pipeline/provider.js"
import type { Role, RouteModule } from "../route.js"
import { own } from "../values.js"
import type { AnyGraph } from "./entrance.js"
import { loopHooks, stepLimit } from "./loop.js"
import { callSettingsOf, formatOf, loadModel, type ModelChoice } from "./model.js"
import { type GraphOptions, graphPipeline } from "./options.js"
import { eachRequest } from "./request.js"
import { runOf, withRun } from "./run.js"
import { toolSearch } from "./search.js"
import { stateFieldsOf } from "./state.js"
import { type AgentHost, endsRun, RouteTool } from "./tool.js"

export async function buildAgent(
  route: RouteModule,
  role: Role,
  options: GraphOptions,
  after?: Admission["after"],
): Promise<AnyGraph> {
  const config = options.config || {}
  const descriptor = descriptorOf(route)
  const hasBuiltInTools = route.capabilities[role].length > 0
  const pipeline = { ...graphPipeline(route, options, hasBuiltInTools), isControlFlow: isGraphBubbleUp }
  await pipeline.policy.verify()
  const specs: Capability[] = [...authoredSpecs(pipeline), ...(await loadCapabilities(pipeline, role, config))]
  const { model, builtInTools } = await loadModel(route, options.model ?? (config.model as ModelChoice | undefined))
  const host: AgentHost = {
    pipeline,
    model,
    stateFields: await stateFieldsOf(route, specs.find((spec) => spec.todos)?.todos),
    toolOutput: config.toolOutput,
    canReadBack: specs.includes(readFile),
    dispatch: dispatcher(options),
  }
  const { tools, findings } = gateTools(pipeline, specs, formatOf(model))
  warnOfRefusals(route.pathname, findings)

  const search = toolSearch(route.pathname, model, tools)
  const settings = callSettingsOf(model, builtInTools, search.length > 0)
  // The search comes first, since it must see the model before a review wraps it.
  const hooks = [...search, ...loopHooks(route, tools, after), eachRequest(pipeline, config, tools, settings)]
  const { graph } = createAgent({
    model,
    tools: [...tools.map((tool) => new RouteTool(tool, host)), ...builtInTools],
    systemPrompt: [descriptor?.systemPrompt, ...specs.map((spec) => spec.instructions)].filter(Boolean).join("\n\n"),
    stateSchema: new StateSchema(host.stateFields),
    middleware: hooks,
  })
  return graph.withConfig({ recursionLimit: stepLimit(hooks, descriptor?.recursionLimit) }) as unknown as AnyGraph
}

/** A child is loaded at its first dispatch. It runs as a subgraph, so its interrupts reach the parent's caller. */
function dispatcher(options: GraphOptions): AgentHost["dispatch"] {
  const children = new Map<string, AnyGraph>()
  return async (pathname, input, config) => {
    const load = own(options.routes, pathname)
    if (!load) throw new Error(`createGraph was given no route ${pathname} in routes.`)
    const child = children.get(pathname) ?? (await buildAgent(await load(), "dispatched", options))
    children.set(pathname, child)

    const run = runOf(config)
    const inherited = {
      ...pickRunnableConfigKeys(config),
      recursionLimit: child.config?.recursionLimit,
      // AG-UI would show the child's text as the parent's reply.
      metadata: { ...config.metadata, "emit-messages": false },
    }
    const state = { ...run.params, messages: [new HumanMessage(input)] }
    const { messages } = await child.invoke(state, withRun(inherited, { ...run, depth: run.depth + 1 }))
    const replies = messages as BaseMessage[]
    return (replies.filter(ToolMessage.isInstance).find(endsRun) ?? replies.at(-1))?.text ?? ""
  }
}
