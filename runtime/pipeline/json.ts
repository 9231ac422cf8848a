// A tool's result as JSON. `JSON.stringify` alone writes `{}` for a Map, a Set, an Error or a generator.

/** A generator that never ends must not fill the memory. */
const MAX_ITEMS = 1_000_000

/** Runs a tool that is a generator to its end. The list has what it yields, and then what it returns, if anything. */
export async function drained(output: unknown, signal: AbortSignal): Promise<unknown> {
  if (typeof output !== "object" || output === null) return output
  const isGenerator = Symbol.iterator in output && "next" in output
  if (!isGenerator && !(Symbol.asyncIterator in output)) return output
  const items: unknown[] = []
  async function* withReturned(): AsyncGenerator {
    const returned: unknown = yield* output as AsyncIterable<unknown>
    if (returned !== undefined) yield returned
  }
  for await (const item of withReturned()) {
    signal.throwIfAborted()
    if (items.push(item) > MAX_ITEMS) throw tooMany()
  }
  return items
}

/** What `JSON.stringify` can write whole. A part that needs no change is not copied. Throws if there is no such form. */
export function jsonForm(value: unknown, holders: unknown[] = []): unknown {
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) return String(value)
  if (typeof value !== "object" || value === null) return value
  if (value instanceof Date) return value
  if (holders.includes(value)) throw noForm("an object that contains itself")
  holders.push(value)
  const form = hasOwnForm(value) ? ownForm(value, holders) : containerForm(value, holders)
  holders.pop()
  return form
}

function hasOwnForm(value: object): value is { toJSON(): unknown } {
  return "toJSON" in value && typeof value.toJSON === "function"
}

/** Gives `value` itself, unless the result of its `toJSON` needs a change. */
function ownForm(value: { toJSON(): unknown }, holders: unknown[]): unknown {
  const written = value.toJSON()
  const form = written === value ? containerForm(value, holders) : jsonForm(written, holders)
  return form === written ? value : form
}

function containerForm(value: object, holders: unknown[]): unknown {
  const plain = plainForm(value)
  return typeof plain === "string" ? plain : withMembersWritten(plain, holders)
}

function withMembersWritten(original: object, holders: unknown[]): object {
  let copy: object | undefined
  for (const key of Object.keys(original)) {
    const member: unknown = Reflect.get(original, key)
    const form = jsonForm(member, holders)
    if (form === member) continue
    copy ??= Array.isArray(original) ? [...original] : { ...original }
    Reflect.set(copy, key, form)
  }
  return copy ?? original
}

function plainForm(value: object): object | string {
  if (Array.isArray(value) || isPlainObject(value)) return value
  const isDictionary = value instanceof Map && [...value.keys()].every((key) => typeof key === "string")
  if (isDictionary) return Object.fromEntries(value)
  if (value instanceof RegExp) return String(value)
  if (value instanceof Error) return Object.assign({ name: value.name, message: value.message }, value)
  if (value instanceof ArrayBuffer) return listOf(new Uint8Array(value))
  if (Symbol.iterator in value && !(value instanceof String)) return listOf(value as Iterable<unknown>)
  if (Symbol.toStringTag in value && Object.keys(value).length === 0) throw noForm(`a ${value[Symbol.toStringTag]}`)
  return value
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  const prototype: unknown = typeof value === "object" && value !== null && Object.getPrototypeOf(value)
  return prototype === Object.prototype || prototype === null
}

function listOf(iterable: Iterable<unknown>): unknown[] {
  const items: unknown[] = []
  for (const item of iterable) if (items.push(item) > MAX_ITEMS) throw tooMany()
  return items
}

/** It says that the tool ran, so that the model does not repeat the call. */
function noForm(what: string): Error {
  return new Error(`The tool ran, but its result holds ${what}, which has no JSON form.`)
}

function tooMany(): Error {
  return noForm(`a sequence of over ${MAX_ITEMS} items`)
}
