// What joins each request to the model: the provider's settings, and the notes of `memory.md` and
// `workspace/AGENTS.md`. Those are read for every turn, since a person or the model itself may have just changed them.

import { join } from "node:path"
import { type AgentMiddleware, createMiddleware } from "langchain"
import { localFiles } from "#platform"
import type { Owner } from "../admission/owner.js"
import type { B4Config } from "../authoring/config.js"
import { NOTES } from "../pipeline/owned-files.js"
import type { Pipeline } from "../pipeline/pipeline.js"
import { createWorkspaceFs, staysInside, type Workspace } from "../pipeline/workspace.js"
import { isRecord, messageOf, warnOnce } from "../values.js"
import { ownerOfRun, runOf } from "./run.js"

const MAX_NOTE_BYTES = 64 * 1024

export function eachRequest(
  pipeline: Pipeline,
  config: B4Config,
  tools: readonly { readonly name: string }[],
  modelSettings: Readonly<Record<string, unknown>>,
): AgentMiddleware {
  const { route, appRoot, workspace } = pipeline
  const isWritable = config.agentsMd?.writable !== false && tools.some(({ name }) => name === "writeFile")
  const upkeep = isWritable
    ? "Use writeFile on AGENTS.md to keep what is worth remembering."
    : "Leave the file as it is."
  const routeFolder = { root: join(appRoot, route.dir), backend: localFiles }

  async function sections(signal: AbortSignal, owner: Owner | undefined): Promise<string[]> {
    // The backend's AGENTS.md wins. Without one, the file on the disk is used.
    const fromBackend = workspace.backend !== localFiles && (await read(workspace, NOTES, signal).catch(() => ""))
    const shared = fromBackend || (await readFromDisk({ ...workspace, backend: localFiles }, NOTES, signal))
    // The prompt always has the app's file, and then whatever the owner's copy adds to it.
    const copy = owner ? await read(workspace, NOTES, signal, owner).catch(() => "") : ""
    const notes = [shared, copy.replace(shared, "").trim()].filter(Boolean).join("\n\n")
    const own = await readFromDisk(routeFolder, "memory.md", signal)
    return [
      notes && `The workspace's AGENTS.md, as it is now. ${upkeep}\n\n${notes}`,
      own && `Standing notes for this route:\n\n${own}`,
    ].filter(Boolean)
  }

  return createMiddleware({
    name: "eachRequest",
    async wrapModelCall(request, callModel) {
      const owner = ownerOfRun(pipeline, runOf(request.runtime))
      const notes = await sections(request.runtime.signal ?? new AbortController().signal, owner)
      const systemPrompt = [request.systemPrompt, ...notes].filter(Boolean).join("\n\n")
      return callModel({ ...request, modelSettings, systemPrompt })
    },
  })
}

async function read(folder: Workspace, name: string, signal: AbortSignal, owner?: Owner): Promise<string> {
  const fs = createWorkspaceFs(folder, staysInside, signal, owner)
  return (await fs.readFile(name, { maxBytes: MAX_NOTE_BYTES })).replaceAll("\r\n", "\n").trim()
}

async function readFromDisk(folder: Workspace, name: string, signal: AbortSignal): Promise<string> {
  try {
    return await read(folder, name, signal)
  } catch (error) {
    const isMissing = isRecord(error) && (error.code === "ENOENT" || error.code === "ENOTDIR")
    if (!isMissing) warnOnce(`${join(folder.root, name)} is not in the prompt: ${messageOf(error)}`)
    return ""
  }
}
