import shop from "b4:route/shop"
import { generateText, stepCountIs } from "ai"
import { createToolSet } from "toolc/ai"
import { createMcpFetchHandler } from "toolc/mcp"
import { model } from "./model"

const mcp = createMcpFetchHandler(shop, { name: "shipping" })

export default {
  async fetch(request: Request): Promise<Response> {
    if (new URL(request.url).pathname === "/mcp") return mcp(request)
    const prompt = (await request.text()) || "What does it cost to send 1.2 kg to Lyon?"
    const { text } = await generateText({ model, prompt, tools: createToolSet(shop), stopWhen: stepCountIs(5) })
    return Response.json({ text })
  },
}
