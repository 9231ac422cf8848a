import type { WorkspaceFs } from "toolc"

export interface Book {
  id: number
  title: string
  author: string
  addedAt: Date
}

const FILE = "books.json"

export async function readBooks(fs: WorkspaceFs): Promise<Book[]> {
  const stored: Book[] = JSON.parse(await fs.readFile(FILE).catch(emptyIfMissing))
  return stored.map((book) => ({ ...book, addedAt: new Date(book.addedAt) }))
}

let lastChange: Promise<unknown> = Promise.resolve()

/** Calls may overlap, so changes take turns. */
export function changeBooks<T>(fs: WorkspaceFs, change: (books: Book[]) => T): Promise<T> {
  const changed = lastChange.then(async () => {
    const books = await readBooks(fs)
    const result = change(books)
    await fs.writeFile(FILE, JSON.stringify(books, null, 2))
    return result
  })
  lastChange = changed.catch(() => {})
  return changed
}

function emptyIfMissing(error: NodeJS.ErrnoException): string {
  if (error.code === "ENOENT") return "[]"
  throw error
}
