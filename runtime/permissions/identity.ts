// What an approval is for. A request's id ends in digests of its call and of its question, so an answer counts only for
// the very arguments that a person saw, on any attempt and in any process.

import { canonicalJson } from "../values.js"
import type { ApprovalRequest, Question } from "./questions.js"

const DIGEST_LENGTH = 24

export async function digest(...parts: readonly unknown[]): Promise<string> {
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(canonicalJson(parts)))
  return Array.from(new Uint8Array(hash, 0, DIGEST_LENGTH / 2), (byte) => byte.toString(16).padStart(2, "0")).join("")
}

/** `outerCalls` are the digests of the `task` calls that led to this one. */
export async function interruptIdOf(outerCalls: string, call: string, { kind, detail }: Question): Promise<string> {
  const { reason: _mayVary, ...asked } = detail
  return `perm-${Date.now()}-${crypto.randomUUID().slice(0, 8)}${outerCalls}${call}${await digest(kind, asked)}`
}

/** The part of an id that is equal for the same question of the same call. It takes a request, an id or a key. */
export function approvalKey(request: ApprovalRequest | string): string {
  return (typeof request === "string" ? request : request.interruptId).slice(-2 * DIGEST_LENGTH)
}
