// The authoring API. Every tool and route imports it, so it loads no other package.

export {
  type AgentConfig,
  type AgentConfig as B4Agent,
  type AgentConfig as DawnAgent,
  agent,
  type BuiltInToolsConfig,
  type Constraint as ConstraintPredicate,
  type ConstraintContext,
  type DelegationRule,
  type ToolScope,
  type Verdict as ConstraintVerdict,
  type Verdict as DelegationVerdict,
} from "./authoring/agent.js"
export type { MiddlewareContext } from "./authoring/app.js"
export {
  type AuthDefinition,
  type AuthRequest,
  type AuthResult,
  type B4Principal,
  type B4PrincipalShape,
  defineAuth,
} from "./authoring/auth.js"
export type { BackendContext, FilesystemBackend } from "./authoring/backends.js"
export { type B4Config, type B4Config as DawnConfig, config, type PermissionStore } from "./authoring/config.js"
export type { MiddlewareSetupContext, MiddlewareSetupContext as AuthSetupContext } from "./authoring/hooks.js"
export type { McpClient } from "./authoring/mcp.js"
export { defineMemory } from "./authoring/memory.js"
export {
  type AllowResult,
  allow,
  type B4Middleware,
  type B4Middleware as DawnMiddleware,
  type ContinueResult,
  defineMiddleware,
  type FinishedRun,
  type Middleware,
  type MiddlewareAfterHook,
  type MiddlewareAfterResult,
  type MiddlewareAfterRun,
  type MiddlewareDefinition,
  type MiddlewareHandler,
  type MiddlewareRequest,
  type MiddlewareResult,
  type RejectResult,
  reject,
} from "./authoring/middleware.js"
export type {
  B4ContentPart,
  B4Register,
  B4ToolContext,
  B4ToolContext as DawnToolContext,
  Progress,
  RuntimeContext,
  ToolContext,
  ToolDisplay,
  WorkspaceFs,
} from "./authoring/tool.js"
export type { ToolAnnotations } from "./facts.js"
export type { CompiledTool, RouteModule } from "./route.js"
