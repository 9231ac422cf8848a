import { existsSync, readdirSync } from "node:fs"
import { join, posix } from "node:path"
import { expect, test } from "vitest"
import { repository } from "../support/files.js"
import { readPage, withoutCodeBlocks } from "./markdown.js"

const manual = readdirSync(join(repository, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`)

function linksOf(page: string): { path: string; anchor: string | undefined }[] {
  const prose = withoutCodeBlocks(readPage(page)).replace(/`[^`\n]*`/g, "code")
  const targets = Array.from(prose.matchAll(/\]\(([^)\s]+)\)/g), ([, target = ""]) => target)
  return targets
    .filter((target) => !/^\w+:/.test(target))
    .map((target) => {
      const [path, anchor] = target.split("#")
      return { path: path ? posix.join(posix.dirname(page), path) : page, anchor }
    })
}

/** As GitHub makes them. */
function anchorsOf(page: string): string[] {
  return Array.from(withoutCodeBlocks(readPage(page)).matchAll(/^#+ (.*)/gm), ([, heading = ""]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  )
}

test.each(["README.md", ...manual])("every relative link of %s leads somewhere", (page) => {
  const broken = linksOf(page).filter(
    ({ path, anchor }) => !existsSync(join(repository, path)) || (anchor && !anchorsOf(path).includes(anchor)),
  )
  expect(broken).toEqual([])
})

test("the README links to every page", () => {
  expect(linksOf("README.md").map(({ path }) => path)).toEqual(expect.arrayContaining(manual))
})
