import { agent } from "@b4run/sdk"

export default agent({
  model: "gpt-5",
  systemPrompt: "You write the newsletter.",
  reasoning: { openai: { effort: "high", summary: "auto" } },
  builtInTools: { openai: { webSearch: true } },
})
