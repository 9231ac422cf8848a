// Each way in that takes requests, behind one interface. `door(headers, call)` starts a call in a new thread or session,
// and gives `{ text }`, or `{ asked, answer }` if it has paused. `answer(headers, decision)` sends the answer as anyone.

import { generateText, stepCountIs } from "ai"
import { admit, createToolSet } from "../../runtime/ai/index.js"
import { script } from "../runtime/script.js"
import { sdkModel } from "./hosts.js"

const JSON_HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" }

export function langGraphApi(url: string) {
  async function send(headers, path, body, method = body ? "POST" : "GET") {
    const response = await fetch(url + path, {
      method,
      headers: { ...JSON_HEADERS, ...headers },
      body: JSON.stringify(body),
    })
    const text = await response.text()
    return { status: response.status, text, json: /^\s*[[{]/.test(text) ? JSON.parse(text) : undefined }
  }
  const saying = (...turns) => ({ input: { messages: [{ role: "user", content: script(...turns) }] } })
  const run = (headers, thread, more) =>
    send(headers, `/threads/${thread}/runs/wait`, { assistant_id: "/shop#agent", ...more })
  async function chat(headers, ...turns) {
    const created = await send(headers, "/threads", {})
    const thread = created.json?.thread_id
    const reply = thread ? await run(headers, thread, saying(...turns)) : created
    return { ...reply, thread, said: reply.json?.messages?.at(-1).content }
  }
  return { send, saying, run, chat }
}

export function langGraphDoor(url: string) {
  const { run, chat } = langGraphApi(url)
  return async (headers, call) => {
    const { thread, json, said, status, text } = await chat(headers, [call])
    const request = json?.__interrupt__?.[0].value
    if (!request) return { text: said ?? `${status} ${text}` }
    const answer = (as, resume) => run(as, thread, { command: { resume } })
    return { asked: { offersAlways: request.allowAlways !== false }, answer }
  }
}

async function* messagesOf(response: Response) {
  if (!response.headers.get("content-type")?.includes("event-stream")) return yield await response.json()
  let held = ""
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const lines = (held + text).split("\n")
    held = lines.pop()
    for (const line of lines) if (line.startsWith("data: {")) yield JSON.parse(line.slice("data: ".length))
  }
}

const capabilities = { elicitation: { form: {} } }
const clientInfo = { name: "test", version: "1" }
const accepting = (decision) => ({ action: "accept", content: decision === "always" ? { always: true } : {} })
const askedIn = ({ requestedSchema }) => ({ offersAlways: "always" in requestedSchema.properties })

/** By hand, since a client keeps one account throughout. `send(init)` makes a request of the endpoint. */
export function mcpDoors(send) {
  const post = (headers, message) =>
    send({
      method: "POST",
      headers: { ...JSON_HEADERS, ...headers },
      body: JSON.stringify({ jsonrpc: "2.0", ...message }),
    })

  async function inSession(headers, [name, args]) {
    const protocolVersion = "2025-11-25"
    const opened = await post(headers, {
      id: 0,
      method: "initialize",
      params: { protocolVersion, capabilities, clientInfo },
    })
    const greeting = await opened.text()
    if (!opened.ok) return { text: `${opened.status} ${greeting}` }
    const session = { "mcp-session-id": opened.headers.get("mcp-session-id"), "mcp-protocol-version": protocolVersion }
    const stream = messagesOf(
      await post({ ...headers, ...session }, { id: 1, method: "tools/call", params: { name, arguments: args } }),
    )
    const { id, params, result } = (await stream.next()).value
    if (result) return { text: result.content[0].text }
    async function answer(as, decision) {
      const { ok } = await post({ ...as, ...session }, { id, result: accepting(decision) })
      if (ok) return stream.next()
      // Whoever can't answer must not be able to call it off either.
      await post({ ...as, ...session }, { method: "notifications/cancelled", params: { requestId: 1 } })
      await send({ method: "DELETE", headers: { ...as, ...session } })
    }
    return { asked: askedIn(params), answer }
  }

  async function inRounds(headers, [name, args]) {
    const meta = { protocolVersion: "2026-07-28", clientInfo, clientCapabilities: capabilities }
    const _meta = Object.fromEntries(
      Object.entries(meta).map(([key, value]) => [`io.modelcontextprotocol/${key}`, value]),
    )
    const routing = { "mcp-protocol-version": meta.protocolVersion, "mcp-method": "tools/call", "mcp-name": name }
    const round = (as, more) =>
      post({ ...as, ...routing }, { id: 1, method: "tools/call", params: { name, arguments: args, _meta, ...more } })
    const response = await round(headers)
    if (!response.ok) return { text: `${response.status} ${await response.text()}` }
    const { content, inputRequests, requestState } = (await messagesOf(response).next()).value.result
    if (content) return { text: content[0].text }
    const answer = async (as, decision) =>
      (await round(as, { requestState, inputResponses: { approval: accepting(decision) } })).text()
    return { asked: askedIn(inputRequests.approval.params), answer }
  }

  return { "2025-11-25": inSession, "2026-07-28": inRounds }
}

/** As in a chat whose messages the browser sends. */
export function aiSdkDoor(route, { auth, middleware, ...options }) {
  return (headers, call) => {
    const threadId = crypto.randomUUID()
    async function turn(as, messages) {
      const caller = await admit(route, new Request("http://localhost/chat", { headers: as }), { auth, middleware })
      if (caller instanceof Response) return { text: `${caller.status} ${await caller.text()}` }
      const [model, tools] = [sdkModel([call]), createToolSet(route, { ...options, ...caller, threadId })]
      const { content, responseMessages } = await generateText({ model, tools, messages, stopWhen: stepCountIs(2) })
      const request = content.find(({ type }) => type === "tool-approval-request")
      if (!request) return { text: model.told.get("c0").replace(/^Error: /, "") }
      const approval = { type: "tool-approval-response", approvalId: request.approvalId, approved: true }
      const answered = [...messages, ...responseMessages, { role: "tool", content: [approval] }]
      // The SDK's answer is a yes or a no.
      return { asked: { offersAlways: false }, answer: (other) => turn(other, answered) }
    }
    return turn(headers, [{ role: "user", content: "Go." }])
  }
}
