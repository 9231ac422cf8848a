import { warnOnce } from "../values.js"

/** A timer that is set for longer fires at once. */
const LONGEST_MS = 2 ** 31 - 1

/** A tool's `timeoutMs`, if it sets a limit. */
export function timeLimitOf(name: string, timeoutMs: unknown): number | undefined {
  if (typeof timeoutMs === "number" && timeoutMs > 0) return timeoutMs > LONGEST_MS ? undefined : timeoutMs
  if (timeoutMs !== undefined) warnOnce(`${name} has no time limit, since its timeoutMs is not a number above 0.`)
  return undefined
}

/** When the time is up, this aborts the signal of `work` and rejects, whether or not `work` heeds it. */
export function withinTime<Result>(
  name: string,
  limitMs: number | undefined,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  if (limitMs === undefined) return work(signal)
  const controller = new AbortController()
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      const text = `${name} timed out after ${limitMs} ms, and was told to stop. It may have done some or all of its work.`
      const reason = new DOMException(text, "TimeoutError")
      reject(reason)
      controller.abort(reason)
    }, limitMs)
    work(AbortSignal.any([signal, controller.signal]))
      .then(resolve, reject)
      .finally(() => clearTimeout(timer))
  })
}
