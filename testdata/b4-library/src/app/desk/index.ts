import { agent } from "@b4run/sdk"

export default agent({
  model: "gpt-5",
  systemPrompt: "You run the front desk of a library.",
  reasoning: { openai: { effort: "low" } },
  tools: { deny: ["runBash"] },
})
