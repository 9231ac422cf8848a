import { appendFileSync } from "node:fs"
import { appendFile } from "node:fs/promises"
import { join } from "node:path"
import { allow, defineMiddleware } from "@b4run/sdk"

let journal = ""

export default defineMiddleware({
  async setup({ appRoot }) {
    journal = join(appRoot, "journal.log")
    await appendFile(journal, "opened\n")
  },
  // The development server exits without waiting.
  dispose: () => appendFileSync(journal, "closed\n"),
  handle: ({ principal }) => allow({ branch: principal?.branch ?? "central" }),
  async after({ assistantId, messages, finalMessage }) {
    await appendFile(journal, `${assistantId} answered ${messages.length}\n`)
    return { finalMessage: finalMessage.replace(/\b\d{4}\b/g, "****") }
  },
})
