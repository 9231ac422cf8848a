import { agent } from "toolc"

// Over MCP the client brings the model, so only the scope matters.
export default agent({ model: "gpt-5", systemPrompt: "You keep a reading list.", tools: { approve: ["removeBook"] } })
