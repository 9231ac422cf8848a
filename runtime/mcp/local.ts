// Runs calls through the pipeline, in this process.

import { createHash } from "node:crypto"
import type { ContentBlock, Tool } from "@modelcontextprotocol/server"
import type { B4ContentPart } from "../authoring/tool.js"
import { type AppOptions, type ApprovalRequest, type CallOptions, createTools } from "../pipeline/index.js"
import { convertTools } from "../providers/index.js"
import type { RouteModule } from "../route.js"
import { own } from "../values.js"
import { errorReply, type Reply, type ToolSource } from "./source.js"

export interface ToolOptions extends AppOptions, Pick<CallOptions, "params" | "middleware" | "principal"> {}

/** Suspends a call until the client has asked a person. */
class Unanswered {
  constructor(readonly reply: Reply) {}
}

export function localTools(route: RouteModule, options: ToolOptions): ToolSource {
  const { params, middleware, principal } = options
  const tools = new Map(createTools(route, options).map((tool) => [tool.name, tool]))
  const { tools: list, findings } = convertTools("mcp", [...tools.values()])
  // One such tool would make clients refuse the whole list.
  const unlistable = findings.find((finding) => finding.rule === "root")
  if (unlistable) throw new Error(`${route.pathname}: ${unlistable.tool}: ${unlistable.message}.`)

  return {
    list: async () => list as Tool[],
    async attempt({ name, args, answers }, signal) {
      const tool = tools.get(name)
      if (!tool) return { unknownTool: true }
      // An answer counts only for the very call and question that it was given to.
      const keyOf = ({ kind, detail }: ApprovalRequest): string =>
        createHash("sha256")
          .update(JSON.stringify([route.pathname, name, args, kind, detail]))
          .digest("hex")
      const hasAsked = (question: ApprovalRequest): boolean => own(answers, keyOf(question)) !== undefined
      const ask = (question: ApprovalRequest): unknown => {
        if (!hasAsked(question)) throw new Unanswered({ question, key: keyOf(question) })
        return own(answers, keyOf(question))
      }
      try {
        const approver = answers && { ask, hasAsked }
        const outcome = await tool.call(args, { params, middleware, principal, signal, approver })
        if (outcome.status !== "completed") return errorReply(outcome.text)
        return { result: { content: outcome.parts?.map(contentOf) ?? [{ type: "text", text: outcome.text }] } }
      } catch (thrown) {
        if (thrown instanceof Unanswered) return thrown.reply
        throw thrown
      }
    },
  }
}

function contentOf(part: B4ContentPart, index: number): ContentBlock {
  if (part.type === "text") return { type: "text", text: part.text }
  const { type, source } = part
  const { value, mimeType } = source
  const name = part.id ?? `${type}-${index}`
  if (source.type === "url") return { type: "resource_link", uri: value, name, mimeType }
  // Only the provider that holds the file can resolve its id.
  if (source.type === "file") return { type: "text", text: `[${type} file: ${value}]` }
  if (type === "image" || type === "audio") return { type, data: value, mimeType: source.mimeType }
  return { type: "resource", resource: { uri: `toolc:result/${encodeURIComponent(name)}`, blob: value, mimeType } }
}
