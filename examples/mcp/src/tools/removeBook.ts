import type { ToolAnnotations, ToolContext } from "toolc"
import { type Book, changeBooks } from "../shelf.js"

export const title = "Remove a book"
export const annotations: ToolAnnotations = { destructiveHint: true, openWorldHint: false }

/** Take a book off the reading list. */
export default (input: { id: number } | { title: string }, { fs }: ToolContext): Promise<{ removed: Book }> =>
  changeBooks(fs, (books) => {
    const index = books.findIndex((book) => ("id" in input ? book.id === input.id : book.title === input.title))
    if (index < 0) throw new Error("That book is not on the list.")
    const [removed] = books.splice(index, 1)
    return { removed }
  })
