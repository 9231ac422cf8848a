import type { Rejected } from "../admission/index.js"

/** What a run throws when the app's auth or middleware rejects it. */
export class RejectedError extends Error {
  override readonly name = "RejectedError"

  constructor(
    readonly status: number,
    readonly body?: unknown,
  ) {
    super(`A guard rejected the run with status ${status}${body === undefined ? "" : `: ${JSON.stringify(body)}`}`)
  }
}

export function unlessRejected<Result extends object>(result: Result | Rejected): Result {
  if ("rejection" in result) throw new RejectedError(result.rejection.status, result.rejection.body)
  return result
}
