// How a program ends.

import { messageOf } from "../runtime/values.js"

/** Ends a program with this message and exit status. It has no message if the reason is already on stderr. */
export class Exit extends Error {
  constructor(
    readonly status: number,
    message = "",
  ) {
    super(message)
  }
}

/** Runs a program, whose `ending` a signal aborts, and gives its exit status. */
export async function statusOf(program: (ending: AbortController) => Promise<void>): Promise<number> {
  const ending = new AbortController()
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => ending.abort())
  try {
    await program(ending)
    return 0
  } catch (error) {
    if (messageOf(error)) console.error(`error: ${messageOf(error)}`)
    return error instanceof Exit ? error.status : 1
  }
}
