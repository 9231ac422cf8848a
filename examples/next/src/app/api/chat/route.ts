import assistant from "b4:route/assistant"
import { generateText, stepCountIs } from "ai"
import { createToolSet } from "toolc/ai"
import { model } from "@/model"

export async function POST(request: Request): Promise<Response> {
  const prompt = await request.text()
  const { text } = await generateText({ model, prompt, tools: createToolSet(assistant), stopWhen: stepCountIs(5) })
  return Response.json({ text })
}
