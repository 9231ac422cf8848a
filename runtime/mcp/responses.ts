import type { Rejection } from "./source.js"

export function errorResponse(status: number, message: string, code = -32000): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status })
}

/** It has the status and the body that the app's guard chose. */
export function rejectionResponse({ status, body }: Rejection): Response {
  const response =
    body === undefined ? errorResponse(status, "The request was rejected.") : Response.json(body, { status })
  if (status === 401) response.headers.set("www-authenticate", "Bearer")
  return response
}
