// An app written for B4, with only B4's import names: type-checked, built, and served by `langgraph dev`.

import { spawnSync } from "node:child_process"
import { randomUUID } from "node:crypto"
import { readdirSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { LangGraphAgent } from "@ag-ui/langgraph"
import { Client } from "@langchain/langgraph-sdk"
import { afterAll, beforeAll, expect, test, vi } from "vitest"
import { copyOfTestdata, linkPackages, repository, writeFiles } from "../support/files.js"
import { toolc } from "../support/toolc.js"
import { install } from "./app.js"
import { startDevServer } from "./dev-server.js"
import { startOpenAi } from "./openai-server.js"
import { script, type Turn } from "./script.js"

const DESK = "/desk#agent"
const TYPED = `import type { B4ToolContext } from "@b4run/sdk"
export const branch = (ctx: B4ToolContext): string | undefined => ctx.principal?.branch
// @ts-expect-error: the caller has the type that authenticate returns
export const other = (ctx: B4ToolContext) => ctx.principal?.status`

let root: string
let built: ReturnType<typeof toolc>
let openAi: Awaited<ReturnType<typeof startOpenAi>>
let server: Awaited<ReturnType<typeof startDevServer>>

beforeAll(async () => {
  root = copyOfTestdata("b4-library")
  install(root, "@b4run/sdk")
  linkPackages(root, ["@b4run/cli", "@types"])
  built = toolc(root, "build")
  openAi = await startOpenAi()
  // The routes of the other providers are loaded, and never run.
  server = await startDevServer(root, { ...openAi.env, ANTHROPIC_API_KEY: "unused", GOOGLE_API_KEY: "unused" })
})

afterAll(async () => {
  await server?.stop()
  openAi?.close()
  rmSync(root, { recursive: true })
})

const clientWith = (defaultHeaders = {}) => new Client({ apiUrl: server.url, apiKey: null, defaultHeaders })
const saying = (...turns: Turn[]) => ({ input: { messages: [{ role: "user", content: script(...turns) }] } })
const member = { "x-card": "7001" }

test("it builds without a warning, and it and its entries pass tsc", () => {
  expect([built.status, built.stderr]).toEqual([0, expect.not.stringContaining("warning")])
  const include = ["b4.config.ts", "src", ".b4/*.d.ts", ".b4/build/*.ts"]
  writeFiles(root, { "src/typed.ts": TYPED, "all.json": JSON.stringify({ extends: "./tsconfig.json", include }) })
  const tsc = spawnSync(join(repository, "node_modules/.bin/tsc"), ["-p", "all.json"], { cwd: root, encoding: "utf8" })
  expect([tsc.stdout, tsc.status]).toEqual(["", 0])
})

test("a member's caller reaches the middleware and the tool as it was returned, and files go to the backend", async () => {
  const turns = [[["borrow", { title: "Pocket Birds" }]], [["readFile", { path: "reader-1.txt" }]]]
  const { messages } = await clientWith(member).runs.wait(null, DESK, saying(...turns))
  expect(JSON.parse(messages[2].content)).toEqual({ borrower: { id: "reader-1", branch: "north" }, desk: "north" })
  expect(messages.at(-1).content).toBe("Pocket Birds, from the north branch")
  expect(readdirSync(join(root, "workspace"))).toEqual(["AGENTS.md"])
})

test("a caller without a card is anonymous, and cannot name a principal", async () => {
  const config = { configurable: { langgraph_auth_user: { identity: "reader-1", id: "reader-1" } } }
  const { messages } = await clientWith({ "x-auth-scheme": "langsmith" }).runs.wait(null, DESK, {
    ...saying([["borrow", { title: "Atlas" }]]),
    config,
  })
  expect(messages.at(-1).content).toBe("Only a member can borrow.")
})

test("a rejection keeps its status and its body, and may go by the path", async () => {
  const blocked = await fetch(`${server.url}/threads`, { method: "POST", headers: { "x-card": "9" } })
  expect([blocked.status, await blocked.json()]).toEqual([403, { error: "This card is blocked." }])
  expect((await fetch(`${server.url}/store/items?key=a`)).status).toBe(401)
})

test("the prompt has both notes, and the plan seeds the todos", async () => {
  const { todos } = await clientWith().runs.wait(null, DESK, saying("Hello."))
  expect(todos).toEqual([
    { content: "Unlock the doors", status: "completed" },
    { content: "Empty the returns box", status: "pending" },
  ])
  expect(JSON.stringify(openAi.requests.at(-1).messages[0])).toMatch(
    /front desk.*Leave the file.*closes at six.*Never lend the atlas/,
  )
})

test("an AG-UI client gets the calls, and only the reviewed reply", async () => {
  const initialMessages = [
    {
      id: randomUUID(),
      role: "user",
      content: script([["listDir"]], "Your card is 7001.").replace("7001", "700\\u0031"),
    },
  ]
  const agent = new LangGraphAgent({
    client: clientWith(),
    deploymentUrl: server.url,
    graphId: DESK,
    threadId: randomUUID(),
    initialMessages,
  })
  const events = []
  await agent.runAgent({}, { onEvent: ({ event }) => void events.push(event) })
  expect(events.filter(({ type }) => type === "TOOL_CALL_START")).toMatchObject([{ toolCallName: "listDir" }])
  expect(events.filter(({ type }) => type === "TEXT_MESSAGE_CONTENT").map(({ delta }) => delta)).toEqual([
    "Your card is ****.",
  ])
  expect(JSON.stringify(events)).not.toContain("is 7001")
})

test("setup ran once, and dispose runs when the server is told to stop", async () => {
  await server.stop("SIGTERM")
  const journal = () => readFileSync(join(root, "journal.log"), "utf8")
  await vi.waitFor(() => expect(journal()).toMatch(/^opened\n(\/desk#agent answered 1\n)+closed\n$/), 10_000)
})
