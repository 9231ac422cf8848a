import type { ToolAnnotations, ToolContext } from "toolc"
import { type Book, readBooks } from "../shelf.js"

export const title = "Find books"
export const annotations: ToolAnnotations = { readOnlyHint: true, openWorldHint: false }

interface Input {
  /** Part of a title or of an author's name. Without it, every book is listed. */
  text?: string
}

/** Search the reading list. */
export default async ({ text = "" }: Input, { fs }: ToolContext): Promise<{ books: Book[] }> => {
  const matches = ({ title, author }: Book): boolean => `${title}\n${author}`.toLowerCase().includes(text.toLowerCase())
  return { books: (await readBooks(fs)).filter(matches) }
}
