// `toolc/runtime`: the call pipeline, free of any agent framework.

export type { Caller } from "../admission/owner.js"
export { type AdmitOptions, admit } from "../admission/request.js"
export type { Approver } from "../permissions/gatekeeper.js"
export type { ApprovalRequest } from "../permissions/questions.js"
export type { CompiledTool, RouteModule } from "../route.js"
export { createRuntimeContext, createTools } from "./authored.js"
export type { AppOptions, CallerOptions, CallOptions, GatedTool, Outcome, PreparedCall } from "./types.js"
