import { rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { Disk, sha256 } from "../../compiler/node/checker/disk.js"
import { tempFolder, writeFiles } from "../support/files.js"

test("a link that moves while the checker loads keeps the hash of what was checked", () => {
  const root = tempFolder("disk")
  writeFiles(root, { "one/index.d.ts": "first", "two/index.d.ts": "second" })
  const [link, disk] = [join(root, "link"), new Disk()]
  const linked = join(link, "index.d.ts")
  symlinkSync(join(root, "one"), link, "junction")
  expect(disk.isFile(linked)).toBe(true)
  expect(disk.read(disk.realPath(linked))).toBe("first")

  rmSync(link)
  symlinkSync(join(root, "two"), link, "junction")
  disk.noteLinks()
  expect(disk.hashes.get(linked)).toBe(sha256("first"))
  rmSync(root, { recursive: true })
})
