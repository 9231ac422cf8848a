// The requests that this process has made and not yet seen answered, for hosts whose answers come back through a client.
//
// A call that is found here goes on without its constraint running again. One that is not, because its answer is being
// replayed or another process asked, starts from the top.

import type { ApprovalRequest } from "./questions.js"

const MAX_REMEMBERED = 1000

export class OutstandingRequests {
  readonly #made: { readonly label: string; readonly variant?: string; readonly interruptId: string }[] = []

  /** `label` is what the answer will name. `variant` tells apart calls that may share a label. */
  add(label: string, { interruptId }: ApprovalRequest, variant?: string): void {
    if (this.#made.push({ label, variant, interruptId }) > MAX_REMEMBERED) this.#made.shift()
  }

  /** Gives all the ids under `label`, for a call's `asked`. It removes one of that `variant`, so that each is used once. */
  take(label: string, variant?: string): string[] {
    const namesakes = this.#made.filter((request) => request.label === label)
    const own = namesakes.find((request) => request.variant === variant)
    if (own) this.#made.splice(this.#made.indexOf(own), 1)
    return namesakes.map(({ interruptId }) => interruptId)
  }
}
