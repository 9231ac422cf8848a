import { randomUUID } from "node:crypto"
import { existsSync } from "node:fs"
import { createWorkspaceFs, workspaceOf } from "../pipeline/workspace.js"
import { head, messageOf } from "../values.js"

const PREVIEW_LENGTH = 1000

/** Moves a long result into the workspace, and gives the stub that replaces it. A result that cannot be moved stays whole. */
export async function offload(text: string, appRoot: string, threshold = 40_000): Promise<string> {
  // Creating the folder would turn on the file and shell tools at the next build.
  if (text.length <= threshold || !existsSync(workspaceOf(appRoot))) return text
  const path = `tool-outputs/${randomUUID()}.txt`
  const fs = createWorkspaceFs(appRoot, async (_question, needed) => {
    if (needed) throw new Error("tool-outputs leads out of the workspace")
  })
  try {
    await fs.writeFile(path, text)
  } catch (error) {
    console.warn(`toolc: a long result was not saved: ${messageOf(error)}`)
    return text
  }
  const start = head(text, Math.min(PREVIEW_LENGTH, threshold))
  return `The result has ${text.length} characters and was saved in the workspace as ${path}. It begins:\n${start}`
}
