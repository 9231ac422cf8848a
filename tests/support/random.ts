import { createHash } from "node:crypto"

/** Choices that depend on nothing but the seed. */
export class Random {
  private state: number

  constructor(seed: number) {
    // Neighbouring states would give sequences that are alike.
    this.state = (createHash("sha256").update(`${seed}`).digest().readUInt32BE() % 2147483646) + 1
  }

  below(bound: number): number {
    this.state = (this.state * 48271) % 2147483647
    return Math.floor((this.state / 2147483647) * bound)
  }

  chance(percent: number): boolean {
    return this.below(100) < percent
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T
  }

  /** Between `least` and `most` different items. */
  some<T>(items: readonly T[], least: number, most: number): T[] {
    const left = [...items]
    return this.times(least, most, () => left.splice(this.below(left.length), 1)).flat()
  }

  times<T>(least: number, most: number, make: (index: number) => T): T[] {
    return Array.from({ length: least + this.below(most - least + 1) }, (_, index) => make(index))
  }

  /** Runs one of the options, each as often as its weight says. */
  weighted<T>(options: [weight: number, make: () => T][]): T {
    return this.pick(options.flatMap(([weight, make]) => Array<() => T>(weight).fill(make)))()
  }
}
