// The answers that this process has acted on, for hosts whose answers come through a client that could send one again.

const MAX_REMEMBERED = 100_000

export class SpentAnswers {
  /** When each was asked for, by id, in the order of their use. */
  readonly #spent = new Map<string, number>()
  #newestForgotten = 0

  /** False if the answer has been spent, or was asked for so long ago that this can no longer be told. */
  spend(id: string, askedAt = Date.now()): boolean {
    if (this.#spent.has(id) || askedAt <= this.#newestForgotten) return false
    this.#spent.set(id, askedAt)
    for (const [oldest, time] of this.#spent) {
      if (this.#spent.size <= MAX_REMEMBERED) break
      this.#spent.delete(oldest)
      this.#newestForgotten = Math.max(this.#newestForgotten, time)
    }
    return true
  }

  /** Makes an answer usable again, if its call was denied before the tool ran. */
  giveBack(id: string): void {
    this.#spent.delete(id)
  }
}
