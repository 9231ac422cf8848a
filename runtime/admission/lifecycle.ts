// `setup` and `dispose`. Every route of a process shares the app's definitions, so the state is keyed by the definition.

import type { Lifecycle } from "../authoring/hooks.js"
import { messageOf } from "../values.js"

const setups = new WeakMap<Lifecycle, Promise<unknown>>()
const disposals = new WeakMap<Lifecycle, Promise<void>>()

/** Requests that come together share one attempt. A failed one is forgotten, so the next request tries again. */
export function ensureSetUp(definition: Lifecycle, appRoot: string): Promise<unknown> {
  let attempt = setups.get(definition)
  if (!attempt) {
    attempt = Promise.resolve(disposals.get(definition)).then(() => definition.setup?.({ appRoot }))
    attempt.catch(() => setups.delete(definition))
    setups.set(definition, attempt)
    disposals.delete(definition)
  }
  return attempt
}

/** Never throws, so that one failure does not hold up a shutdown. A later request sets the definition up again. */
export function dispose(definition: Lifecycle): Promise<void> {
  const disposal = disposals.get(definition) ?? disposeAfter(definition, setups.get(definition))
  setups.delete(definition)
  disposals.set(definition, disposal)
  return disposal
}

async function disposeAfter(definition: Lifecycle, setup: Promise<unknown> | undefined): Promise<void> {
  const [outcome] = await Promise.allSettled([setup])
  if (definition.setup && (!setup || outcome.status === "rejected")) return
  try {
    await definition.dispose?.()
  } catch (error) {
    console.warn(`toolc: dispose failed: ${messageOf(error)}`)
  }
}
