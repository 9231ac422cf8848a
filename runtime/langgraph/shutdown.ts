// Calls the app's `dispose` hooks. LangGraph's server has no hook for its end, so this listens to the process, but only
// in an app that has something to dispose of.

import type { Admission } from "../admission/index.js"

const SIGNALS = ["SIGINT", "SIGTERM"] as const
const MAX_WAIT_FOR_RUNS_MS = 10_000

const admissions = new Set<Admission>()
const runs = new Set<Promise<void>>()

/** Gives the function to call when the run has ended. */
export function runStarted(): () => void {
  let end = (): void => {}
  const run = new Promise<void>((resolve) => (end = resolve))
  runs.add(run)
  return () => {
    runs.delete(run)
    end()
  }
}

export function disposeAtShutdown(admission: Admission): void {
  if (!admission.needsDisposal) return
  if (admissions.size === 0) {
    process.once("beforeExit", shutdown)
    for (const signal of SIGNALS) process.once(signal, onSignal)
  }
  admissions.add(admission)
}

/** Waits up to ten seconds for the runs under way, and then calls `dispose` of the app's middleware and auth. */
export async function shutdown(): Promise<void> {
  const closing = [...admissions]
  admissions.clear()
  process.off("beforeExit", shutdown)
  for (const signal of SIGNALS) process.off(signal, onSignal)

  let timer: NodeJS.Timeout | undefined
  await Promise.race([Promise.all(runs), new Promise((resolve) => (timer = setTimeout(resolve, MAX_WAIT_FOR_RUNS_MS)))])
  clearTimeout(timer)
  for (const admission of closing) await admission.dispose()
}

/** Listening keeps a signal from ending the process, so it is sent again, unless the host listens too. */
async function onSignal(signal: NodeJS.Signals): Promise<void> {
  const isAlone = process.listenerCount(signal) === 0
  await shutdown()
  if (isAlone) process.kill(process.pid, signal)
}
