// The authoring API. Every tool and route imports it, so it loads no other package.

export { type AgentConfig, agent, type ToolScope } from "./authoring/agent.js"
export {
  type B4Config,
  type B4Config as DawnConfig,
  config,
  defineMemory,
  type PermissionStore,
} from "./authoring/config.js"
export {
  allow,
  defineMiddleware,
  type FinishedRun,
  type Middleware,
  type MiddlewareRequest,
  type MiddlewareResult,
  reject,
} from "./authoring/middleware.js"
export type {
  AuthDefinition,
  B4ContentPart,
  B4Register,
  B4ToolContext,
  B4ToolContext as DawnToolContext,
  Progress,
  RuntimeContext,
  ToolAnnotations,
  ToolContext,
  ToolDisplay,
  WorkspaceFs,
} from "./authoring/tool.js"
export type { CompiledTool, RouteModule } from "./route.js"
