// `admit`: the app's auth and middleware, for a request that reaches the user's own server.

import type { MiddlewareRequest } from "../authoring/middleware.js"
import type { RouteModule } from "../route.js"
import { onlyLogged } from "../secrets.js"
import { requireGuards } from "./guards.js"
import { type AdmissionOptions, createAdmission } from "./index.js"
import type { Caller } from "./owner.js"

export interface AdmitOptions extends AdmissionOptions, Partial<Pick<MiddlewareRequest, "params" | "body">> {}

/** Gives the caller, to spread into the options of an adapter or a call, or else the response that refuses the request. */
export async function admit(
  route: RouteModule,
  request: Request,
  options: AdmitOptions = {},
): Promise<Caller | Response> {
  const { auth, middleware, params, body } = options
  requireGuards(route, { auth, middleware })
  const admission = createAdmission(options)
  const asked = { method: request.method, url: request.url, headers: Object.fromEntries(request.headers), params, body }
  const admitted = await onlyLogged("a guard", () => admission.admit(route, asked))
  if (!("rejection" in admitted)) return admitted
  const { status, headers, body: reason = { error: "The request was rejected." } } = admitted.rejection
  return Response.json(reason, { status, headers })
}
