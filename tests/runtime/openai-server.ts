// A stand-in for OpenAI's Chat Completions on loopback. It plays the script in the user's message.

import { once } from "node:events"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { json } from "node:stream/consumers"
import { nextReply } from "./script.js"

export async function startOpenAi() {
  const requests = []
  const server = createServer(async (request, response) => {
    const body = await json(request)
    requests.push(body)
    const { text, calls } = nextReply(body.messages.map(({ role, content }) => ({ role, text: content })))
    // A string stands for arguments that are not JSON.
    const toolCalls = calls.map(({ id, name, args }, index) => ({
      index,
      id,
      type: "function",
      function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
    }))
    const finish_reason = calls.length > 0 ? "tool_calls" : "stop"
    const completion = (choice: object) =>
      JSON.stringify({ id: `reply-${requests.length}`, model: body.model, choices: [{ index: 0, ...choice }] })

    response.setHeader("content-type", body.stream ? "text/event-stream" : "application/json")
    if (!body.stream) {
      const message = { role: "assistant", content: text, ...(calls.length > 0 && { tool_calls: toolCalls }) }
      return response.end(completion({ message, finish_reason }))
    }
    const callDeltas = toolCalls.flatMap(({ index, function: { name, arguments: text }, ...call }) => [
      { tool_calls: [{ index, ...call, function: { name, arguments: "" } }] },
      { tool_calls: [{ index, function: { arguments: text } }] },
    ])
    const deltas = [{ role: "assistant", content: text }, ...callDeltas]
    const chunks = [...deltas.map((delta) => completion({ delta })), completion({ delta: {}, finish_reason }), "[DONE]"]
    response.end(chunks.map((chunk) => `data: ${chunk}\n\n`).join(""))
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  const { port } = server.address() as AddressInfo
  return {
    requests,
    env: { OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`, OPENAI_API_KEY: "unused" },
    close: () => void server.close().closeAllConnections(),
  }
}
