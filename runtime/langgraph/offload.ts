import { randomUUID } from "node:crypto"
import { existsSync } from "node:fs"
import { createWorkspaceFs, staysInside, type Workspace } from "../pipeline/workspace.js"
import { head, messageOf } from "../values.js"

const PREVIEW_LENGTH = 1000

/** Moves a long result into the workspace, and gives the stub that replaces it. A result that cannot be moved stays whole. */
export async function offload(
  text: string,
  workspace: Workspace,
  threshold = 40_000,
  signal: AbortSignal = new AbortController().signal,
): Promise<string> {
  // Creating the folder would turn on the file and shell tools at the next build.
  if (text.length <= threshold || !existsSync(workspace.root)) return text
  const path = `tool-outputs/${randomUUID()}.txt`
  try {
    await createWorkspaceFs(workspace, staysInside, signal).writeFile(path, text)
  } catch (error) {
    console.warn(`toolc: a long result was not saved: ${messageOf(error)}`)
    return text
  }
  const start = head(text, Math.min(PREVIEW_LENGTH, threshold))
  return `The result has ${text.length} characters and was saved in the workspace as ${path}. It begins:\n${start}`
}
