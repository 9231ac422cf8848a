// The providers' APIs behind a fake `fetch`. Each request gets the next of `calls`, and then a closing text.

const usage = { input_tokens: 1, output_tokens: 1 }

const REPLIES = {
  openai: (name, args, id) => ({
    id: "r",
    object: "response",
    created_at: 0,
    model: "m",
    usage,
    output: [
      name
        ? { type: "function_call", id, call_id: id, name, arguments: JSON.stringify(args) }
        : {
            type: "message",
            id,
            role: "assistant",
            content: [{ type: "output_text", text: "Done.", annotations: [] }],
          },
    ],
  }),
  anthropic: (name, input, id) => ({
    type: "message",
    role: "assistant",
    usage,
    stop_reason: name ? "tool_use" : "end_turn",
    content: [name ? { type: "tool_use", id, name, input } : { type: "text", text: "Done." }],
  }),
  google: (name, args) => ({
    candidates: [
      {
        content: { role: "model", parts: [name ? { functionCall: { name, args } } : { text: "Done." }] },
        finishReason: "STOP",
      },
    ],
  }),
}

export function fakeApi(vendor: keyof typeof REPLIES, calls = []) {
  const bodies = []
  async function fetch(_url, { body }) {
    const [name, args] = calls[bodies.length] ?? []
    return Response.json(REPLIES[vendor](name, args, `call_${bodies.push(JSON.parse(body))}`))
  }
  /** The tools of a request, by name. */
  function toolsAt(index) {
    const tools = bodies[index].tools.flatMap((tool) => tool.functionDeclarations ?? tool)
    return Object.fromEntries(tools.map((tool) => [tool.name ?? tool.type, tool]))
  }
  return { bodies, toolsAt, fetch, settings: { apiKey: "none", baseURL: "http://127.0.0.1:9", fetch } }
}
