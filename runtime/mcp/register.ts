// A route's tools on a server that has others.

import type { McpServer, RegisteredTool, ServerContext, StandardSchemaWithJSON } from "@modelcontextprotocol/server"
import { requireCaller } from "../admission/guards.js"
import type { Caller } from "../admission/owner.js"
import type { JsonSchema } from "../facts.js"
import type { RouteModule } from "../route.js"
import { answerCall } from "./call.js"
import { LocalTools, type ToolOptions } from "./local.js"
import { type RoundOptions, Rounds } from "./rounds.js"

export interface RegisterOptions extends ToolOptions, RoundOptions {
  /** Gives each call its own `principal` and `middleware`, from `ctx.http?.authInfo` for instance. */
  readonly caller?: (ctx: ServerContext) => Caller | Promise<Caller>
}

/** Adds the route's tools, behind their validation and gates, and gives the SDK's handle of each by name. */
export function registerTools(
  server: McpServer,
  route: RouteModule,
  options: RegisterOptions = {},
): Record<string, RegisteredTool> {
  if (!options.caller) requireCaller(route, options)
  const tools = new LocalTools(route, options)
  const rounds = new Rounds(options)
  const registered = tools.listed.map(({ name, title, description, annotations, inputSchema, outputSchema }) => {
    const schemas = { inputSchema: onlyShown(inputSchema), outputSchema: outputSchema && onlyShown(outputSchema) }
    const handle = server.registerTool(name, { title, description, annotations, ...schemas }, async (args, ctx) => {
      const source = tools.for({ ...options, ...(await options.caller?.(ctx)) })
      return (await answerCall({ server: server.server, source, rounds }, { name, args }, ctx)).result
    })
    return [name, handle] as const
  })
  return Object.fromEntries(registered)
}

/** The pipeline validates, and its messages are the ones that a model can act on. */
function onlyShown(schema: JsonSchema): StandardSchemaWithJSON {
  const shown = (): JsonSchema => schema
  const jsonSchema = { input: shown, output: shown }
  return { "~standard": { version: 1, vendor: "toolc", validate: (value) => ({ value }), jsonSchema } }
}
