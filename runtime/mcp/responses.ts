import type { Rejection } from "./source.js"

export function errorResponse(status: number, message: string, code?: number): Response {
  return Response.json(errorBody(message, code), { status })
}

/** It has the status, the body and the headers that the app's guard chose. */
export function rejectionResponse({ status, body, headers = {} }: Rejection): Response {
  const sent = body === undefined ? errorBody("The request was rejected.") : body
  return Response.json(sent, {
    status,
    headers: { ...(status === 401 && { "www-authenticate": "Bearer" }), ...headers },
  })
}

function errorBody(message: string, code = -32000): object {
  return { jsonrpc: "2.0", id: null, error: { code, message } }
}
