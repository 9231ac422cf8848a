// Deferred tools, which the model's provider searches for it.

import type { BaseChatModel } from "@langchain/core/language_models/chat_models"
import { type AgentMiddleware, providerToolSearchMiddleware } from "langchain"
import { warnOfNoSearch } from "../pipeline/scope.js"
import type { GatedTool } from "../pipeline/types.js"
import { own } from "../values.js"

/** By the chat models that LangChain's middleware takes, the names of the models whose API has a search. */
const SEARCHING: Readonly<Record<string, RegExp>> = {
  ChatAnthropic: /^claude-(?![23])/,
  ChatOpenAI: /^gpt-(?:5\.(?:[4-9]|\d\d)|[6-9])/,
}

/** Nothing if no tool is deferred, or if the request would fail for it. */
export function toolSearch(
  pathname: string,
  model: BaseChatModel,
  tools: readonly Pick<GatedTool, "name" | "deferred">[],
): AgentMiddleware[] {
  const searchableTools = tools.filter(({ deferred }) => deferred).map(({ name }) => name)
  if (searchableTools.length === 0) return []
  const name = model.getLsParams({}).ls_model_name ?? model.getName()
  if (own(SEARCHING, model.getName())?.test(name)) return [providerToolSearchMiddleware({ searchableTools })]
  warnOfNoSearch(pathname, `the model ${name}`)
  return []
}
