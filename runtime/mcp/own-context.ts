// On Workers, an `AbortSignal` can be touched only under the HTTP request that made it. But in a session, the answer to
// a question and the cancellation of a call each arrive with a request of their own. A promise carries them over, since
// what awaits one resumes under the request that made it.

import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/server"

/** For a transport that is connected. */
export function deliverInOwnContext(transport: Transport): void {
  const deliver = transport.onmessage
  const send = transport.send.bind(transport)
  /** Each is by the id of a request: one of the server's, or one of the client's. */
  const answers = new Map<unknown, (message: JSONRPCMessage) => void>()
  const cancellations = new Map<unknown, (message: JSONRPCMessage) => void>()

  function expect(waiting: typeof answers, id: unknown): void {
    void new Promise<JSONRPCMessage>((resolve) => waiting.set(id, resolve)).then((message) => {
      waiting.delete(id)
      deliver?.(message)
    })
  }

  transport.send = (message, options) => {
    if ("id" in message && "method" in message) expect(answers, message.id)
    else if ("id" in message) cancellations.delete(message.id)
    return send(message, options)
  }

  transport.onmessage = (message, extra) => {
    if ("id" in message && "method" in message) expect(cancellations, message.id)
    const isCancellation = "method" in message && message.method === "notifications/cancelled"
    const waiting =
      "method" in message ? isCancellation && cancellations.get(message.params?.requestId) : answers.get(message.id)
    if (waiting) waiting(message)
    else deliver?.(message, extra)
  }
}
