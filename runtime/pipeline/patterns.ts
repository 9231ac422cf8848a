/** Whether a scope's `pattern`, in which `*` stands for any text, means the tool `name`. None means `task`. */
export function matchesTool(pattern: string, name: string): boolean {
  const [first = "", ...parts] = pattern.split("*")
  if (name === "task" || !name.startsWith(first)) return false
  const last = parts.pop()
  let rest = name.slice(first.length)
  for (const part of parts) {
    if (!rest.includes(part)) return false
    rest = rest.slice(rest.indexOf(part) + part.length)
  }
  return last === undefined ? rest === "" : rest.endsWith(last)
}

/** A test of whether any of `entries`, which are names or patterns, means a tool. */
export function toolMatcher(entries: readonly string[]): (name: string) => boolean {
  const names = new Set(entries)
  const patterns = entries.filter((entry) => entry.includes("*"))
  return (name) => names.has(name) || patterns.some((pattern) => matchesTool(pattern, name))
}
