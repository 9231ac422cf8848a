import { expect, test } from "vitest"
import { binary } from "../../support/files.js"
import { generate } from "./generate.js"
import { judge, print } from "./judge.js"

test("a constant is unknown, or has the value that running its program gives", () => {
  const programs = Array.from({ length: 300 }, (_, seed) => generate(seed))
  const { differences, equal, unknown } = judge(binary, programs)
  expect(differences.map(({ program, text }) => `${print(program)}\n${text}`)).toEqual([])
  // None would differ if all were unknown.
  expect(equal).toBeGreaterThan(unknown)
})
