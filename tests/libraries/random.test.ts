import { expect, test } from "vitest"
import { binary } from "../support/files.js"
import { judge, judgeTypes } from "./judge.js"
import { library, NAMES } from "./libraries.js"

const programs = (name: (typeof NAMES)[number], length: number) =>
  Array.from({ length }, (_, seed) => library(name).generate(seed))

test.each(NAMES)("random schemas of %s compile to what the library does", async (name) => {
  const { differences, declined, invalid, taken, refused } = await judge(binary, library(name), programs(name, 120))
  expect({ differences, declined, invalid }).toEqual({ differences: [], declined: [], invalid: 0 })
  // The values must fall on both sides.
  expect(Math.min(taken, refused)).toBeGreaterThan(800)
})

test.each(["valibot", "typebox", "@sinclair/typebox"] as const)(
  "the types inferred from %s are the checker's",
  (name) => {
    const { compared, differences } = judgeTypes(binary, library(name), programs(name, 30))
    expect(differences).toEqual([])
    expect(compared).toBeGreaterThan(10)
  },
)
