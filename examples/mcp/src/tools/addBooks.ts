import type { ToolAnnotations, ToolContext } from "toolc"
import { type Book, changeBooks } from "../shelf.js"

export const title = "Add books"
export const annotations: ToolAnnotations = { destructiveHint: false, openWorldHint: false }

interface Input {
  /** @minItems 1 */
  books: Pick<Book, "title" | "author">[]
}

/** Put books on the reading list. */
export default async (input: Input, { fs, progress, signal }: ToolContext): Promise<{ added: Book[] }> => {
  const added: Book[] = []
  for (const book of input.books) {
    signal.throwIfAborted()
    await changeBooks(fs, (books) => {
      const entry = { ...book, id: (books.at(-1)?.id ?? 0) + 1, addedAt: new Date() }
      books.push(entry)
      added.push(entry)
    })
    progress({ progress: added.length, total: input.books.length, message: book.title })
  }
  return { added }
}
