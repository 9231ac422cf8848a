// A scripted model, so that the example needs no key. Put a provider's model in its place.

import type { LanguageModel } from "ai"

const usage = {
  inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 0, text: 0, reasoning: 0 },
}

/** It calls one tool, and then repeats the result. */
export const model: LanguageModel = {
  specificationVersion: "v3",
  provider: "scripted",
  modelId: "scripted",
  supportedUrls: {},
  async doGenerate({ prompt }) {
    const last = prompt.at(-1)
    const result = last?.role === "tool" ? last.content.find((part) => part.type === "tool-result") : undefined
    const call = { type: "tool-call", toolCallId: "1", toolName: "trackParcel", input: '{"parcel":"P-100"}' } as const
    return {
      content: [result ? { type: "text", text: JSON.stringify(result.output) } : call],
      finishReason: { unified: result ? "stop" : "tool-calls", raw: undefined },
      usage,
      warnings: [],
    }
  },
  doStream: () => Promise.reject(new Error("The scripted model does not stream.")),
}
