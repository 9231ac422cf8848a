// Source text as a tree, which knows just enough to make itself smaller.

export type Code = string | Tree

interface Tree {
  /** A type can give way to another type, and a list can lose an item. */
  role: "type" | "list" | "text"
  parts: Code[]
  separator: string
}

const template =
  (role: Tree["role"]) =>
  (texts: TemplateStringsArray, ...holes: Code[]): Code => ({
    role,
    parts: texts.flatMap((text, at) => [text, holes[at] ?? ""]),
    separator: "",
  })

export const type = template("type")
export const text = template("text")

export function list(parts: Code[], separator: string): Code {
  return { role: "list", parts, separator }
}

export function print(code: Code): string {
  return typeof code === "string" ? code : code.parts.map(print).join(code.separator)
}

/** Everything that one step makes of `code`. Many of the results are not valid TypeScript. */
export function reductions(code: Code): Code[] {
  if (typeof code === "string") return []
  const { role, parts } = code
  const own: Code[] = []
  if (role === "type") own.push("1", "{}", `"a"`, ...parts.flatMap(outermostTypes))
  if (role === "list") own.push(...parts.map((_, at) => ({ ...code, parts: parts.toSpliced(at, 1) })))
  const inner = parts.flatMap((part, at) => reductions(part).map((less) => ({ ...code, parts: parts.with(at, less) })))
  return [...own, ...inner]
}

function outermostTypes(code: Code): Code[] {
  if (typeof code === "string") return []
  return code.role === "type" ? [code] : code.parts.flatMap(outermostTypes)
}
