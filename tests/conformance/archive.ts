/** Reads a text archive: a comment, then files that each start with a line `-- path --`. */
export function splitArchive(text: string): { comment: string; files: Map<string, string> } {
  const [comment = "", ...parts] = text.split(/^-- (.+) --\r?\n/m)
  const files = new Map<string, string>()
  for (let at = 0; at < parts.length; at += 2) files.set(parts[at] as string, parts[at + 1] as string)
  return { comment, files }
}
