import { agent } from "@b4run/sdk"

export default agent({
  model: "gemini-2.5-flash",
  systemPrompt: "You keep the catalog.",
  builtInTools: { google: { codeExecution: true } },
})
