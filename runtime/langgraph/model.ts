import type { BaseChatModel } from "@langchain/core/language_models/chat_models"
import { ConfigurableModel, initChatModel } from "langchain/chat_models/universal"
import { descriptorOf } from "../pipeline/guards.js"
import type { Format } from "../providers/index.js"
import type { RouteModule } from "../route.js"
import { messageOf } from "../values.js"

/** One model for every route, or a choice by route. `undefined` leaves a route to its descriptor. */
export type ModelChoice = BaseChatModel | ((route: RouteModule) => BaseChatModel | undefined)

export async function loadModel(route: RouteModule, choice: ModelChoice | undefined): Promise<BaseChatModel> {
  const model = (typeof choice === "function" ? choice(route) : choice) ?? (await fromDescriptor(route))
  // The wrapper hides the provider and the profile, and builds a new client for each call.
  return model instanceof ConfigurableModel ? ((await model._getModelInstance()) as BaseChatModel) : model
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
  return /google/i.test(provider) ? "gemini" : undefined
}

async function fromDescriptor(route: RouteModule): Promise<BaseChatModel> {
  const descriptor = descriptorOf(route)
  if (!descriptor) {
    throw new Error(
      `${route.pathname} has no model. Default-export agent() from its index.ts, or set model in the config.`,
    )
  }
  const { model, provider, reasoning, retry, maxOutputTokens } = descriptor
  const fields = {
    modelProvider: provider,
    reasoning,
    // Providers differ in what they call this.
    maxTokens: maxOutputTokens,
    maxOutputTokens,
    maxRetries: retry?.maxAttempts === undefined ? undefined : Math.max(retry.maxAttempts - 1, 0),
  }
  try {
    return await initChatModel(
      model,
      Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)),
    )
  } catch (cause) {
    throw new Error(`${route.pathname}: the model ${JSON.stringify(model)} cannot be loaded: ${messageOf(cause)}`, {
      cause,
    })
  }
}
