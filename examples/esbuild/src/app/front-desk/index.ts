import { agent } from "toolc"

export default agent({ model: "gpt-5", systemPrompt: "You take bookings.", tools: { deny: ["cancelAll"] } })
