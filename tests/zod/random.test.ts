import { expect, test } from "vitest"
import { binary } from "../support/files.js"
import { generate } from "./generate.js"
import { judge } from "./judge.js"

test.each(["three", "four", "mini"] as const)("random schemas of zod %s compile to what zod does", (dialect) => {
  const programs = Array.from({ length: 200 }, (_, seed) => generate(seed, dialect))
  const { differences, taken, refused } = judge(binary, programs)
  expect(differences).toEqual([])
  // The values must fall on both sides.
  expect(Math.min(taken, refused)).toBeGreaterThan(2000)
})
