import type { BaseChatModel } from "@langchain/core/language_models/chat_models"
import { ConfigurableModel, initChatModel } from "langchain/chat_models/universal"
import type { AgentConfig } from "../authoring/agent.js"
import { descriptorOf } from "../pipeline/descriptor.js"
import type { Format } from "../providers/index.js"
import type { RouteModule } from "../route.js"
import { messageOf } from "../values.js"
import { builtInToolsFor, type ProviderTool, reasoningFields, vendorOf } from "./model-settings.js"

/** One model for every route, or a choice by route. `undefined` leaves a route to its descriptor. */
export type ModelChoice = BaseChatModel | ((route: RouteModule) => BaseChatModel | undefined)

export interface RouteModel {
  readonly model: BaseChatModel
  readonly builtInTools: readonly ProviderTool[]
}

/** B4's provider for a model's name. LangChain guesses for any other. */
const PROVIDERS_BY_NAME = [
  [/^(?:gpt-|o3|o4)/i, "openai"],
  [/^claude-/i, "anthropic"],
  [/^gemini-/i, "google"],
  [/^(?:mistral|mixtral|codestral)-/i, "mistral"],
  [/^grok-/i, "xai"],
] as const

export async function loadModel(route: RouteModule, choice: ModelChoice | undefined): Promise<RouteModel> {
  const descriptor = descriptorOf(route)
  const chosen = typeof choice === "function" ? choice(route) : choice
  const given = chosen ?? (await fromDescriptor(route.pathname, descriptor))
  // The wrapper hides the provider and the profile, and builds a new client for each call.
  const model = given instanceof ConfigurableModel ? ((await given._getModelInstance()) as BaseChatModel) : given
  const builtInTools = builtInToolsFor(route.pathname, descriptor, vendorOf(providerOf(model)), chosen !== undefined)
  return { model, builtInTools }
}

/**
 * What each request binds beside the tools. Unless told otherwise, OpenAI's Responses API tries strict mode, which
 * makes every optional field required. A search for tools always goes to that API.
 */
export function callSettingsOf(
  model: BaseChatModel,
  tools: readonly ProviderTool[],
  hasSearch: boolean,
): { strict?: false } {
  const client = model as { supportsStrictToolCalling?: boolean; _useResponsesApi?(options: object): boolean }
  if (formatOf(model) !== "openai" || client.supportsStrictToolCalling !== undefined) return {}
  return hasSearch || (client._useResponsesApi?.({ tools }) ?? true) ? { strict: false } : {}
}

/** LangChain's name for the model's provider, such as `openai`, `anthropic` or `google_genai`. */
export function providerOf(model: BaseChatModel): string {
  return model.getLsParams({}).ls_provider ?? ""
}

/** The rules that the model's API puts on schemas, if they are known. */
export function formatOf(model: BaseChatModel): Format | undefined {
  const provider = providerOf(model)
  if (/openai|azure/i.test(provider)) return "openai"
  if (/anthropic|bedrock/i.test(provider)) return "anthropic"
  if (provider === "google_genai") return "gemini-openapi"
  return /google/i.test(provider) ? "gemini" : undefined
}

async function fromDescriptor(pathname: string, descriptor: AgentConfig | undefined): Promise<BaseChatModel> {
  if (descriptor?.model === undefined) {
    throw new Error(
      `${pathname} has no model. Default-export agent({ model }) from its index.ts, or set model in the config.`,
    )
  }
  const { model, retry, maxOutputTokens } = descriptor
  const provider = descriptor.provider ?? PROVIDERS_BY_NAME.find(([start]) => start.test(model))?.[1]
  const settings = {
    ...reasoningFields(pathname, descriptor, vendorOf(provider ?? String(model).replace(/:.*/s, ""))),
    // Providers differ in what they call this.
    maxTokens: maxOutputTokens,
    maxOutputTokens,
    maxRetries: retry?.maxAttempts === undefined ? undefined : Math.max(retry.maxAttempts - 1, 0),
  }
  const fields = Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined))
  try {
    if (provider === "openrouter") return await openRouterModel({ model, ...fields })
    // In B4, `google` is the Gemini API. LangChain would choose Vertex AI.
    return await initChatModel(model, { ...fields, modelProvider: provider === "google" ? "google-genai" : provider })
  } catch (cause) {
    throw new Error(`${pathname}: the model ${JSON.stringify(model)} cannot be loaded: ${messageOf(cause)}`, { cause })
  }
}

/** LangChain's loader does not know it. */
async function openRouterModel(fields: object): Promise<BaseChatModel> {
  const optionalPackage: string = "@langchain/openrouter"
  const { ChatOpenRouter } = await import(/* @vite-ignore */ /* webpackIgnore: true */ optionalPackage)
  return new ChatOpenRouter(fields)
}
