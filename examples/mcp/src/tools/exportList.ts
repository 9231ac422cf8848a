import type { ToolAnnotations, ToolContext } from "toolc"
import { readBooks } from "../shelf.js"

export const title = "Export the list"
export const annotations: ToolAnnotations = { readOnlyHint: true, openWorldHint: false }

interface Attachment {
  type: "resource"
  resource: { uri: string; mimeType: string; text: string }
}

/** Give the reading list as a Markdown document. */
export default async (_input: Record<string, never>, { fs }: ToolContext): Promise<{ content: Attachment[] }> => {
  const text = (await readBooks(fs)).map((book) => `- ${book.title}, by ${book.author}\n`).join("")
  // A result in MCP's own shape passes through.
  return { content: [{ type: "resource", resource: { uri: "reading-list:list.md", mimeType: "text/markdown", text } }] }
}
