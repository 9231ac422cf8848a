// Compiled, never run: a tool set keeps its tools' types, and the SDK takes it.

import { generateText, stepCountIs } from "ai"
import { createToolSet, returnedDirect } from "../../runtime/ai/index.js"
import type { B4ToolContext, CompiledTool, RouteModule } from "../../runtime/index.js"

declare const untyped: RouteModule
declare const route: RouteModule<{
  readonly pay: CompiledTool<(input: { cents: number }, ctx: B4ToolContext) => Promise<{ ok: boolean }>>
  readonly now: CompiledTool<() => string>
}>

const request = { model: "any", prompt: "" }
const tools = createToolSet(route)
const result = await generateText({ ...request, tools, stopWhen: [stepCountIs(3), returnedDirect(route)] })
for (const call of result.staticToolResults) {
  if (call.toolName !== "pay") continue
  call.input.cents satisfies number
  // @ts-expect-error: the input has no such field
  call.input.euros
  // @ts-expect-error: the call may have been denied
  call.output.ok
}

const validation = await tools.pay.inputSchema["~standard"].validate({})
if (!validation.issues) validation.value.cents satisfies number

await generateText({ ...request, tools: createToolSet(route, { provider: "openai" }) })
await generateText({ ...request, tools: createToolSet(untyped) })
