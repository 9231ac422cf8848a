import { expect, test } from "vitest"
import { binary } from "../support/files.js"
import { print } from "./code.js"
import { generate } from "./generate.js"
import { judge } from "./judge.js"

test.each([
  { exactOptionalPropertyTypes: false, from: 0 },
  { exactOptionalPropertyTypes: true, from: 300 },
])(
  "the engines and tsc agree on random programs (exact optionals: $exactOptionalPropertyTypes)",
  ({ from, ...options }) => {
    const programs = Array.from({ length: 300 }, (_, at) => print(generate(from + at)))
    const { differences, compared, taken, refused } = judge(binary, programs, options)
    expect([...differences].map(([index, difference]) => `${programs[index]}\n${difference}`)).toEqual([])
    // They would also agree if the native evaluator declined everything.
    expect(compared).toBeGreaterThan(200)
    expect(Math.min(taken, refused)).toBeGreaterThan(800)
  },
)
