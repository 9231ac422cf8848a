import type { B4ToolContext, ToolContext } from "../authoring/tool.js"
import type { Approver, Gatekeeper } from "../permissions/gatekeeper.js"
import type { Pipeline } from "./pipeline.js"
import type { Permit } from "./types.js"
import { createWorkspaceFs } from "./workspace.js"

export function permitOf(gatekeeper: Gatekeeper, approver: Approver | undefined): Permit {
  return (question, needed = true) =>
    needed ? gatekeeper.require(question, approver) : gatekeeper.checkDenyRules(question)
}

export function toolContext(
  { workspace }: Pipeline,
  { signal, threadId, middleware, principal, toolCallId, mcp, progress = () => {} }: Omit<B4ToolContext, "fs">,
  permit: Permit,
): ToolContext {
  return Object.freeze({
    signal,
    fs: createWorkspaceFs(workspace, permit, signal),
    progress,
    ...(mcp && { mcp }),
    ...(toolCallId !== undefined && { toolCallId }),
    ...(threadId !== undefined && { threadId }),
    ...(middleware && { middleware: Object.freeze({ ...middleware }) }),
    ...(principal !== undefined && { principal }),
  })
}
