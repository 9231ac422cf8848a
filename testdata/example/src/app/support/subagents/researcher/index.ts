import { agent } from "toolc"

export default agent({
  model: "gpt-5-mini",
  description: "Answers questions about the shop's policies. Changes nothing.",
  systemPrompt: "Find the policy that applies and quote it.",
  tools: { deny: ["refund", "deleteOrder"] },
})
