import { cpSync } from "node:fs"
import { basename, join } from "node:path"
import { expect, onTestFinished, test, vi } from "vitest"
import { repository } from "../support/files.js"
import { installedApp } from "../support/toolc.js"
import { connect } from "./client.js"
import { listen, overHttp, serve, WAYS } from "./served.js"

test.each(WAYS)("examples/mcp keeps a reading list over $via, protocol $protocol", async ({ via, mode }) => {
  const root = installedApp()
  const filter = (path: string) => !["node_modules", "workspace", ".b4"].includes(basename(path))
  cpSync(join(repository, "examples/mcp"), root, { recursive: true, filter })
  vi.stubEnv("READING_LIST_TOKEN", "open sesame")
  onTestFinished(() => void vi.unstubAllEnvs())
  const answer = vi.fn(() => ({ action: "accept", content: {} }))
  const url = via === "HTTP" && (await listen(root)).url
  if (url) await expect(connect(overHttp(url, { authorization: "Bearer guess" }), { mode })).rejects.toThrow()
  const { client, call } = url
    ? await connect(overHttp(url, { authorization: "Bearer open sesame" }), { mode, answer })
    : await serve(root, [], { mode, answer })

  expect(client.getServerVersion()).toMatchObject({ name: "reading-list", version: "1.0.0" })
  const [addBooks, exportList, findBooks, removeBook] = (await client.listTools()).tools
  expect(findBooks).toMatchObject({ title: "Find books", annotations: { readOnlyHint: true } })
  expect(addBooks.outputSchema.properties.added.items.properties.addedAt.type).toBe("string")
  expect([exportList.outputSchema, Object.keys(removeBook.inputSchema.properties)]).toEqual([undefined, ["input"]])

  const onprogress = vi.fn()
  const books = ["Emma", "Persuasion", "Sanditon"].map((title) => ({ title, author: "Jane Austen" }))
  expect((await call("addBooks", { books }, { onprogress })).structuredContent).toMatchObject({ added: books })
  expect(onprogress).toHaveBeenCalledWith({ progress: 1, total: 3, message: "Emma" })
  await call("removeBook", { input: { title: "Emma" } })
  expect(answer).toHaveBeenCalledTimes(1)
  expect((await call("findBooks", { text: "austen" })).structuredContent.books.map(({ id }) => id)).toEqual([2, 3])
  expect((await call("exportList")).content).toMatchObject([
    { resource: { text: expect.stringMatching(/^- Persuasion/) } },
  ])
})
