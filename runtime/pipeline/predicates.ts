// Runs the app's own checks of a call: a tool's constraint, or the predicate of a delegation rule.

import { isRecord, messageOf } from "../values.js"
import type { CallOptions, ValidCall } from "./types.js"

export function predicateContext({
  signal,
  options: { threadId, params },
}: ValidCall<CallOptions>): Pick<CallOptions, "threadId" | "params"> & { signal: AbortSignal } {
  return { signal, ...(threadId !== undefined && { threadId }), ...(params && { params }) }
}

/** A predicate's verdict, or `false` for a throw or any other value. The cause goes to the log, not to the model. */
export async function judge(what: string, predicate: () => unknown): Promise<boolean | string | { reason?: string }> {
  try {
    const verdict = await predicate()
    if (verdict === true || typeof verdict === "string") return verdict
    if (!isRecord(verdict) || verdict.approve !== true) {
      throw new Error("it must return true, a string or { approve: true }")
    }
    return typeof verdict.reason === "string" ? { reason: verdict.reason } : {}
  } catch (error) {
    console.warn(`toolc: ${what} denied a call: ${messageOf(error)}`)
    return false
  }
}
