// The file tools. They go through `ctx.fs`, and so share its confinement.

import type { B4ToolContext } from "../authoring/tool.js"
import { MAX_READ_BYTES } from "../pipeline/workspace.js"
import { head } from "../values.js"
import { type Capability, declared } from "./catalog.js"

interface Path {
  readonly path: string
}

interface Lines extends Path {
  readonly startLine?: number | null
  readonly endLine?: number | null
}

interface Edit extends Path {
  readonly oldText: string
  readonly newText: string
  readonly replaceAll?: boolean | null
}

/** A file may be this large when the model does not read all of it. */
const LARGE_FILE = { maxBytes: 64 * 1024 * 1024 }

const PIECE_LENGTH = 20_000

export const readFile: Capability = {
  ...declared("readFile"),
  display: { icon: "read", running: ({ path }: Path) => `Reading ${path}`, done: ({ path }: Path) => `Read ${path}` },
  async run({ path, startLine, endLine }: Lines, { fs }: B4ToolContext) {
    const lines = (await fs.readFile(path, LARGE_FILE)).split(/(?<=\n)/).flatMap(inReadablePieces)
    const [first, last] = [startLine ?? 1, endLine ?? lines.length]
    if (first > lines.length) throw new Error(`${path} has only ${lines.length} lines.`)
    if (!Number.isInteger(first) || !Number.isInteger(last) || first < 1 || last < first) {
      throw new Error("startLine and endLine must be whole numbers, with 1 <= startLine <= endLine.")
    }
    const text = lines.slice(first - 1, last).join("")
    if (Buffer.byteLength(text) > MAX_READ_BYTES) {
      throw new Error(`That is over ${MAX_READ_BYTES} bytes. Ask for fewer of its ${lines.length} lines.`)
    }
    return { result: text }
  },
}

/** A line that is too long for one read, as a moved JSON result is, counts as several. */
function inReadablePieces(line: string): string[] {
  if (Buffer.byteLength(line) <= MAX_READ_BYTES) return [line]
  const pieces: string[] = []
  for (let rest = line; rest !== ""; rest = rest.slice(pieces.at(-1)?.length)) pieces.push(head(rest, PIECE_LENGTH))
  return pieces
}

export const writeFile: Capability = {
  ...declared("writeFile"),
  display: { icon: "write", running: ({ path }: Path) => `Writing ${path}`, done: ({ path }: Path) => `Wrote ${path}` },
  async run({ path, content }: Path & { readonly content: string }, { fs }: B4ToolContext) {
    const { bytesWritten } = await fs.writeFile(path, content)
    return { result: `Wrote ${bytesWritten} bytes to ${path}.` }
  },
}

/** A model often sends several edits of one file at once. Side by side, each would undo the others. */
let lastEdit: Promise<unknown> = Promise.resolve()

export const editFile: Capability = {
  ...declared("editFile"),
  display: {
    icon: "write",
    running: ({ path }: Path) => `Editing ${path}`,
    done: ({ path }: Path) => `Edited ${path}`,
  },
  run(edit: Edit, ctx: B4ToolContext) {
    const result = lastEdit.then(() => applyEdit(edit, ctx))
    lastEdit = result.catch(() => {})
    return result
  },
}

async function applyEdit({ path, oldText, newText, replaceAll }: Edit, { fs }: B4ToolContext): Promise<unknown> {
  if (oldText === "") throw new Error("oldText must not be empty.")
  const text = await fs.readFile(path, LARGE_FILE)
  // Writing it back would corrupt a file in another encoding, which strict decoding tells from a real U+FFFD.
  if (text.includes("\ufffd")) {
    new TextDecoder("utf-8", { fatal: true }).decode(await fs.readBinaryFile(path, LARGE_FILE))
  }
  const pieces = text.split(oldText)
  const count = pieces.length - 1
  if (count === 0) throw new Error(`oldText does not occur in ${path}.`)
  if (count > 1 && !replaceAll) {
    throw new Error(`oldText occurs ${count} times in ${path}. Add the text around it, or set replaceAll.`)
  }
  await fs.writeFile(path, pieces.join(newText))
  return { result: `Replaced ${count} ${count === 1 ? "occurrence" : "occurrences"} in ${path}.` }
}

export const listDir: Capability = {
  ...declared("listDir"),
  display: {
    icon: "read",
    running: ({ path }: Partial<Path>) => `Listing ${path ?? "the workspace"}`,
    done: ({ path }: Partial<Path>) => `Listed ${path ?? "the workspace"}`,
  },
  run: ({ path }: Partial<Path>, { fs }: B4ToolContext) => fs.listDir(path),
}
