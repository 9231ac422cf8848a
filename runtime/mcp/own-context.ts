// On Workers, an `AbortSignal` can be touched only under the HTTP request that made it. But in a session, the answer to
// a question and the cancellation of a call each arrive with a request of their own. A promise carries them over, since
// what awaits one resumes under the request that made it.

import type { JSONRPCMessage, JSONRPCRequest, Transport } from "@modelcontextprotocol/server"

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

  function waiterOf(message: JSONRPCMessage): ((message: JSONRPCMessage) => void) | undefined {
    if (!("method" in message)) return answers.get(message.id)
    return message.method === "notifications/cancelled" ? cancellations.get(message.params?.requestId) : undefined
  }

  transport.send = (message, options) => {
    if (isRequest(message)) expect(answers, message.id)
    else if ("id" in message) cancellations.delete(message.id)
    return send(message, options)
  }

  transport.onmessage = (message, extra) => {
    if (isRequest(message)) expect(cancellations, message.id)
    const waiter = waiterOf(message)
    if (waiter) waiter(message)
    else deliver?.(message, extra)
  }
}

function isRequest(message: JSONRPCMessage): message is JSONRPCRequest {
  return "id" in message && "method" in message
}
