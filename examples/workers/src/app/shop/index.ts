import { agent } from "toolc"

export default agent({ model: "gpt-5", systemPrompt: "You quote shipping.", tools: { deny: ["waiveShipping"] } })
