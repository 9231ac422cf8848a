// The process that loads and runs the app's code. Its stdout is the server's stderr, and it has no stdin.

import { register } from "node:module"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { MessageChannel, receiveMessageOnPort } from "node:worker_threads"
import { register as registerTsx } from "tsx/esm/api"
import { messageOf } from "../../values.js"
import { localTools } from "../local.js"
import { errorReply, type ToolSource } from "../source.js"
import type { HookData } from "./hooks.js"
import type { CompiledRoute, FromWorker, ImportedFile, ToWorker } from "./messages.js"

/** How long cancelled tools get to clean up once the server has gone. */
const GRACE_MS = 1000

const running = new Map<number, AbortController>()
const { port1: imports, port2: port } = new MessageChannel()
imports.on("message", reportImport).unref()
let source: ToolSource | undefined

function send(message: FromWorker): void {
  // The callback keeps a closed channel from being an error.
  process.send?.(message, () => {})
}

function reportImport(file: ImportedFile): void {
  send({ type: "imported", ...file })
}

async function load({ appRoot, configFile, code }: CompiledRoute): Promise<ToolSource> {
  const moduleUrl = pathToFileURL(join(appRoot, "toolc-route.mjs")).href
  registerTsx()
  register<HookData>("./hooks.js", import.meta.url, { data: { moduleUrl, code, port }, transferList: [port] })
  // The config comes first, since it may set up what the tools read.
  const config = configFile && (await import(pathToFileURL(configFile).href)).default
  return localTools((await import(moduleUrl)).default, { appRoot, config })
}

process.on("message", async (message: ToWorker) => {
  if (message.type === "load") {
    try {
      source = await load(message.route)
      send({ type: "loaded", tools: await source.list() })
    } catch (error) {
      // The server needs them all before it ends this process.
      for (let next = receiveMessageOnPort(imports); next; next = receiveMessageOnPort(imports))
        reportImport(next.message)
      send({ type: "unloadable", reason: describe(error) })
    }
  } else if (message.type === "cancel") {
    running.get(message.id)?.abort()
  } else if (source) {
    const { id, attempt } = message
    const controller = new AbortController()
    running.set(id, controller)
    const reply = await source.attempt(attempt, controller.signal).catch((error) => errorReply(messageOf(error)))
    running.delete(id)
    send({ type: "reply", id, reply })
  }
})

process.on("disconnect", () => {
  for (const controller of running.values()) controller.abort()
  setTimeout(() => process.exit(), GRACE_MS).unref()
})

/** With the frames of the app's own code, and none of Node's or a package's. */
function describe(error: unknown): string {
  const lines = (error instanceof Error && error.stack ? error.stack : messageOf(error)).split("\n")
  return lines.filter((line) => !/^\s+at .*(node:|node_modules|[\\/]dist[\\/]runtime[\\/])/.test(line)).join("\n")
}
