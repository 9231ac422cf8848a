// B4 keys `reasoning` and `builtInTools` by provider. Here they become each provider's own settings.

import type { AgentConfig } from "../authoring/agent.js"
import { isRecord, own, warnOnce } from "../values.js"

export type ProviderTool = Readonly<Record<string, unknown>>

type Fields = Record<string, unknown>

const MIN_THINKING_BUDGET = 1024

const REASONING: Readonly<Record<string, { readonly keys: readonly string[]; fields(given: Fields): Fields }>> = {
  // LangChain turns to the Responses API by itself if there is a summary.
  openai: { keys: ["effort", "summary"], fields: (reasoning) => ({ reasoning }) },
  anthropic: {
    keys: ["effort", "budgetTokens"],
    // Current models take no budget. They decide for themselves how long to think.
    fields: ({ effort, budgetTokens }) => ({
      thinking: budgetTokens === undefined ? { type: "adaptive" } : { type: "enabled", budget_tokens: budgetTokens },
      ...(effort !== undefined && { outputConfig: { effort } }),
    }),
  },
}

const BUILT_IN_TOOLS: Readonly<Record<string, Readonly<Record<string, (options: Fields) => ProviderTool>>>> = {
  openai: {
    webSearch: (options) => ({ type: "web_search", ...options }),
    codeExecution: (options) => ({ type: "code_interpreter", container: { type: "auto" }, ...options }),
    imageGeneration: (options) => ({ type: "image_generation", ...options }),
  },
  anthropic: { webSearch: (options) => ({ type: "web_search_20250305", name: "web_search", ...options }) },
  google: {
    webSearch: (googleSearch) => ({ googleSearch }),
    webFetch: (urlContext) => ({ urlContext }),
    codeExecution: (codeExecution) => ({ codeExecution }),
  },
}

/** The key under which B4 files one of LangChain's providers. */
export function vendorOf(provider: string): string {
  if (/openai|azure/i.test(provider)) return "openai"
  return /google/i.test(provider) ? "google" : provider
}

/** For the constructor of the chat model. Throws on a setting that would do nothing. */
export function reasoningFields(pathname: string, { reasoning, maxOutputTokens }: AgentConfig, vendor: string): Fields {
  const isKeyed = Object.keys(reasoning ?? {}).some((key) => Object.hasOwn(BUILT_IN_TOOLS, key))
  if (!reasoning || !isKeyed) return { reasoning }
  const subject = `${pathname}: reasoning`
  requireKeys(subject, reasoning, Object.keys(REASONING))
  const given = own(reasoning, vendor)
  const provider = own(REASONING, vendor)
  if (given === undefined || !provider) {
    if (Object.values(reasoning).every((block) => block === undefined)) return {}
    throw new Error(nothingFor(subject, vendor))
  }
  requireKeys(`${subject}.${vendor}`, given, provider.keys)
  const needsBudget = vendor === "anthropic" && (given.effort === undefined || given.budgetTokens !== undefined)
  if (needsBudget && !isThinkingBudget(given.budgetTokens, maxOutputTokens)) {
    const range = `at least ${MIN_THINKING_BUDGET} and below maxOutputTokens`
    throw new Error(`${subject}.anthropic.budgetTokens must be a whole number, ${range}.`)
  }
  return provider.fields(given)
}

function isThinkingBudget(tokens: unknown, maxOutputTokens = Number.POSITIVE_INFINITY): boolean {
  return Number.isInteger(tokens) && Number(tokens) >= MIN_THINKING_BUDGET && Number(tokens) < maxOutputTokens
}

/** With `isReplaced`, the model is not the descriptor's, so another provider's tools are no fault of the route. */
export function builtInToolsFor(
  pathname: string,
  descriptor: AgentConfig | undefined,
  vendor: string,
  isReplaced: boolean,
): readonly ProviderTool[] {
  const byVendor: unknown = descriptor?.builtInTools ?? []
  if (Array.isArray(byVendor)) return byVendor
  const subject = `${pathname}: builtInTools`
  requireKeys(subject, byVendor, Object.keys(BUILT_IN_TOOLS))
  const given = own(byVendor, vendor)
  if (given === undefined) {
    if (!Object.values(byVendor).some(Boolean)) return []
    if (!isReplaced) throw new Error(nothingFor(subject, vendor))
    warnOnce(nothingFor(subject, vendor))
    return []
  }
  const makers = own(BUILT_IN_TOOLS, vendor) ?? {}
  requireKeys(`${subject}.${vendor}`, given, Object.keys(makers))
  return Object.entries(makers).flatMap(([name, make]) => {
    const options = given[name]
    if (options === undefined || options === false) return []
    if (options === true) return [make({})]
    if (isRecord(options)) return [make(options)]
    throw new Error(`${subject}.${vendor}.${name} must be true or an object.`)
  })
}

function nothingFor(subject: string, vendor: string): string {
  return `${subject} has nothing for ${vendor}, which is the provider of the route's model.`
}

function requireKeys(subject: string, value: unknown, keys: readonly string[]): asserts value is Fields {
  if (!isRecord(value)) throw new Error(`${subject} must be an object with any of: ${keys.join(", ")}.`)
  const stray = Object.keys(value).find((key) => !keys.includes(key))
  if (stray !== undefined) throw new Error(`${subject} has no setting "${stray}". Use any of: ${keys.join(", ")}.`)
}
