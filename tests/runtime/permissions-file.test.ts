import { execFile } from "node:child_process"
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs"
import { join } from "node:path"
import { promisify } from "node:util"
import { expect, onTestFinished, test, vi } from "vitest"
import { createPolicy } from "../../runtime/permissions/policy.js"
import * as ask from "../../runtime/permissions/questions.js"
import { fileStore } from "../../runtime/permissions/store.js"
import { tempApp } from "../support/toolc.js"

const FILE = ".b4/permissions.json"
const read = (root: string, path = FILE) => readFileSync(join(root, path), "utf8")

// Users keep this file across releases, so the fixture is never edited: a new format gets a new one beside it.
const firstRelease = readFileSync(new URL("../../testdata/permissions/0.1.0.json", import.meta.url), "utf8")

test.each([
  ["as it was saved", firstRelease],
  ["with a BOM and CRLF", `\ufeff${firstRelease.replaceAll("\n", "\r\n")}`],
])("every rule of the first release's file holds, %s", async (_, text) => {
  const root = tempApp({ [FILE]: text })
  const path = (operation, real) =>
    ask.pathQuestion(operation, { asked: real, real, aliases: [], isInWorkspace: false })
  const child = (subagentName) => ask.subagentQuestion({ parentRouteId: "/support", subagentName }, "", undefined)
  const pairs = [
    [ask.toolQuestion("refund", {}, true), ask.toolQuestion("deleteOrder", {}, true)],
    [child("researcher"), child("auditor")],
    [ask.commandQuestion("git status -s"), ask.commandQuestion("sudo ls")],
    [path("readFile", "/srv/bücher/a.txt"), path("readFile", "/srv/bücher/private/a.txt")],
    [path("writeFile", "/srv/out/a.txt"), path("writeFile", "/srv/bücher/a.txt")],
    [path("listDir", "/srv/bücher"), path("listDir", "/srv/bücher/private")],
    [ask.memoryQuestion("/support", ""), ask.memoryQuestion("/billing", "")],
  ]
  const policy = createPolicy({ flavour: "b4" }, root, true)
  for (const owner of [undefined, "account:ann", "visitor:1"]) {
    for (const pair of pairs)
      expect(await Promise.all(pair.map((it) => policy.rule(it, owner)))).toEqual(["allowed", "forbidden"])
  }
  expect(await fileStore(root, "b4").load()).toEqual(JSON.parse(firstRelease))
})

test("a save keeps everything else in the file, and ignores the folder in Git once", async () => {
  const before = { ...JSON.parse(firstRelease), note: "kept" }
  const root = tempApp({ [FILE]: JSON.stringify(before), ".gitignore": "dist\r\n.env" })
  for (const tool of ["pay", "refund", "look"]) await fileStore(root, "b4").addAllow("tool", tool)
  expect(JSON.parse(read(root))).toEqual({ ...before, allow: { ...before.allow, tool: ["refund", "pay", "look"] } })
  expect(read(root, ".gitignore")).toBe("dist\r\n.env\r\n.b4/\r\n")
})

test.each(["", "{", "[]", '{"version":2}', '{"version":1,"deny":["pay"]}', '{"version":1,"deny":{"tool":"pay"}}'])(
  "the malformed file %j is an error, and is not overwritten",
  async (text) => {
    const root = tempApp({ [FILE]: text })
    await expect(fileStore(root, "b4").load()).rejects.toThrow(`${FILE} cannot be used`)
    await expect(fileStore(root, "b4").addAllow("tool", "pay")).rejects.toThrow(`${FILE} cannot be used`)
    expect(read(root)).toBe(text)
  },
)

test("saves from several processes at once all survive", async () => {
  const root = tempApp()
  const store = new URL("../../dist/runtime/permissions/store.js", import.meta.url)
  const saver = `const { fileStore } = await import(${JSON.stringify(store)})
    const [, root, name] = process.argv
    await Promise.all([1, 2, 3, 4, 5].map((n) => fileStore(root, "b4").addAllow("tool", name + n)))`
  const save = (name: string) => promisify(execFile)(process.execPath, ["--input-type=module", "-e", saver, root, name])
  await Promise.all(["a", "b", "c"].map(save))
  expect(new Set(JSON.parse(read(root)).allow.tool).size).toBe(15)
  expect(readdirSync(join(root, ".b4"))).toEqual(["permissions.json"])
})

test("a save takes over a lock that has lost its owner, and keeps the file's mode", async () => {
  const root = tempApp({ [FILE]: '{"version":1}' })
  const lock = join(root, `${FILE}.lock`)
  mkdirSync(lock)
  utimesSync(lock, 0, 0)
  chmodSync(join(root, FILE), 0o600)
  const { mode } = statSync(join(root, FILE))
  await fileStore(root, "b4").addAllow("tool", "pay")
  expect([JSON.parse(read(root)).allow, statSync(join(root, FILE)).mode]).toEqual([{ tool: ["pay"] }, mode])
})

test("saves that all find a stale lock take it in turn", async () => {
  const root = tempApp({ [`${FILE}.lock/gone`]: "" })
  utimesSync(join(root, `${FILE}.lock/gone`), 0, 0)
  const names = Array.from({ length: 16 }, (_, index) => `tool${index}`)
  await Promise.all(names.map((name) => fileStore(root, "b4").addAllow("tool", name)))
  expect(new Set(JSON.parse(read(root)).allow.tool)).toEqual(new Set(names))
})

test("a link to nothing is not an empty file", async () => {
  const root = tempApp({ ".b4/other": "" })
  symlinkSync("gone.json", join(root, FILE))
  await expect(fileStore(root, "b4").load()).rejects.toThrow(`${FILE} cannot be used`)
})

test("the module's deny rules hold where the app's file is not, and outlast an Always that is saved there", async () => {
  const route = { flavour: "b4", storedDenies: { tool: ["wipe"] } }
  const wipe = ask.toolQuestion("wipe", {}, true)
  const [empty, edited] = [tempApp(), tempApp({ [FILE]: '{ "version": 1 }' })]
  await createPolicy(route, empty, true).saveAlways(ask.toolQuestion("pay", {}, true))
  const policies = [
    createPolicy(route, empty, true),
    createPolicy(route, edited, false),
    createPolicy(route, edited, true),
  ]
  expect(await Promise.all(policies.map((policy) => policy.rule(wipe)))).toEqual([
    "forbidden",
    "forbidden",
    "unmatched",
  ])
})

test("an edit of a file that has long been unchanged counts at once", async () => {
  vi.useFakeTimers({ now: Date.now() + 60_000, toFake: ["Date"] })
  onTestFinished(() => vi.useRealTimers())
  const root = tempApp({ [FILE]: '{ "version": 1 }' })
  const store = fileStore(root, "b4")
  expect(await store.load()).toBe(await store.load())
  writeFileSync(join(root, FILE), '{ "version": 1, "deny": { "tool": ["pay"] } }')
  expect((await store.load()).deny).toEqual({ tool: ["pay"] })
})
