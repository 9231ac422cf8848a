import { agent } from "toolc"

// Over MCP the client brings the model, so only the scope matters.
export default agent({ tools: { approve: ["removeBook"] } })
