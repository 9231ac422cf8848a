import type { PartialMessage, PartialNote } from "esbuild"
import type { Diagnostic, Location } from "../../client/index.js"

const TOOLS_LISTED = 5

export function toMessage(diagnostic: Diagnostic): PartialMessage {
  const { code, message, help, notes, tools } = diagnostic
  const affected = tools.slice(0, TOOLS_LISTED).map(({ name, file, field }) => ({
    text: `It affects the tool \`${name}\` (${file})${field ? `, at \`${field}\`` : ""}.`,
  }))
  const allNotes: PartialNote[] = [
    ...notes.map((note) => ({ text: note.message, location: toLocation(note) })),
    ...affected,
    ...(tools.length > TOOLS_LISTED ? [{ text: `It affects ${tools.length - TOOLS_LISTED} more.` }] : []),
    ...(help ? [{ text: `help: ${help}` }] : []),
  ]
  return { id: code, text: message, location: toLocation(diagnostic), notes: allNotes, detail: diagnostic }
}

/** esbuild counts columns from 0, in UTF-8 bytes. */
function toLocation({ absolutePath, line, column, endLine, endColumn, lineText }: Partial<Location>) {
  if (!absolutePath) return null
  const file = { file: absolutePath, namespace: "file" }
  if (!line || !column) return file
  if (!lineText) return { ...file, line, column: column - 1 }
  const end = endLine === line && endColumn ? endColumn - 1 : undefined
  const length = Buffer.byteLength(lineText.slice(column - 1, end))
  return { ...file, line, column: Buffer.byteLength(lineText.slice(0, column - 1)), length, lineText }
}
