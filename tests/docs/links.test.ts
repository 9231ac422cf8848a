import { existsSync } from "node:fs"
import { join, posix } from "node:path"
import { expect, test } from "vitest"
import { repository } from "../support/files.js"
import { MANUAL, PAGES, readPage, withoutCodeBlocks } from "./markdown.js"

/** The manual is also read in `node_modules`. npm packs the README whatever `files` says. */
const PACKED: string[] = ["README.md", ...JSON.parse(readPage("package.json")).files]

const isInPackage = (path: string): boolean =>
  existsSync(join(repository, path)) && PACKED.some((packed) => `${path}/`.startsWith(`${packed}/`))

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

test.each(PAGES)("every relative link of %s leads somewhere in the installed package", (page) => {
  const broken = linksOf(page).filter(
    ({ path, anchor }) => !isInPackage(path) || (anchor && !anchorsOf(path).includes(anchor)),
  )
  expect(broken).toEqual([])
})

test("the README links to every page", () => {
  expect(linksOf("README.md").map(({ path }) => path)).toEqual(expect.arrayContaining(MANUAL))
})
