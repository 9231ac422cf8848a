import { agent } from "toolc"

// A folder is a route of toolc's through its `index.ts`, and of Next.js's through its `page.tsx` or `route.ts`.
export default agent({ model: "gpt-5", systemPrompt: "You track parcels.", tools: { deny: ["rerouteParcel"] } })
