import { agent } from "@b4run/sdk"

export default agent({
  model: "claude-sonnet-4-5",
  systemPrompt: "You answer the questions of readers.",
  reasoning: { anthropic: { budgetTokens: 2048 } },
  builtInTools: { anthropic: { webSearch: { max_uses: 2 } } },
})
