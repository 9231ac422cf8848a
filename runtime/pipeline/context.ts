import type { Caller, Owner } from "../admission/owner.js"
import type { B4ToolContext, ToolContext } from "../authoring/tool.js"
import type { Approver, Gatekeeper } from "../permissions/gatekeeper.js"
import type { Pipeline } from "./pipeline.js"
import type { CallerOptions, Permit } from "./types.js"
import { createWorkspaceFs } from "./workspace.js"

export function permitOf(gatekeeper: Gatekeeper, approver: Approver | undefined): Permit {
  return (question, needed = true) =>
    needed ? gatekeeper.require(question, approver) : gatekeeper.checkDenyRules(question)
}

export function callerIn({ principal, middleware, account }: CallerOptions): Caller {
  return { principal, middleware: middleware || undefined, account }
}

export function toolContext(
  { workspace }: Pipeline,
  call: Omit<B4ToolContext, "fs" | keyof Caller> & Caller,
  permit: Permit,
  owner: Owner | undefined,
): ToolContext {
  const { signal, threadId, middleware, principal, toolCallId, mcp, progress = () => {} } = call
  return Object.freeze({
    signal,
    fs: createWorkspaceFs(workspace, permit, signal, owner),
    progress,
    ...(mcp && { mcp }),
    ...(toolCallId !== undefined && { toolCallId }),
    ...(threadId !== undefined && { threadId }),
    ...(middleware && { middleware: Object.freeze({ ...middleware }) }),
    ...(principal !== undefined && { principal }),
  })
}
