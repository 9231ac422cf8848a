export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value)
}

export function isStringArray(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string")
}

/** Looks a name up without finding `constructor` and the rest of the prototype. */
export function own<T>(record: Readonly<Record<string, T>> | undefined, name: string): T | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined
}

/** The entry for `key`, which `make` gives the first time. */
export function cached<Key, Value>(
  cache: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => NoInfer<Value>,
): Value {
  const value = cache.get(key) ?? make()
  cache.set(key, value)
  return value
}

export function messageOf(error: unknown): string {
  return isRecord(error) && typeof error.message === "string" ? error.message : String(error)
}

/** For `.catch`: a missing file gives `undefined`, and any other failure stays one. */
export function ignoreMissing(error: unknown): undefined {
  if (isRecord(error) && error.code === "ENOENT") return undefined
  throw error
}

/** The first `length` UTF-16 units, less one if that would split a character. */
export function head(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length).replace(/[\ud800-\udbff]$/, "")
}

/** `text`, or its first `length` units and `…`. */
export function shortened(text: string, length: number): string {
  return text.length > length ? `${head(text, length)}…` : text
}

/** JSON that is equal for equal values, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  const byKey = ([left]: [string, unknown], [right]: [string, unknown]): number => (left < right ? -1 : 1)
  if (typeof value !== "object") return JSON.stringify(value) ?? "null"
  return JSON.stringify(value, (_key, part) =>
    isRecord(part) ? Object.fromEntries(Object.entries(part).sort(byKey)) : part,
  )
}

const warned = new Set<string>()

/** For a fault in the app's settings, which a host may load again for every request. */
export function warnOnce(message: string): void {
  if (!warned.has(message)) console.warn(`toolc: ${message}`)
  warned.add(message)
}
