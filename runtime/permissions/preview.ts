// A call's arguments as a person is shown them. Every field is there, so a long value cannot push another out of sight.

import { head, isRecord } from "../values.js"

/** The most characters of a string and elements of an array, from the most generous to the least. */
const CUTS = [
  [500, 100],
  [250, 50],
  [100, 20],
] as const

const WANTED_LENGTH = 2000

/** Still JSON. A cut value says how much of it is left out. */
export function argumentsPreview(args: unknown): string {
  let json = ""
  for (const [characters, elements] of CUTS) {
    json = JSON.stringify(cut(args, characters, elements))
    if (json.length <= WANTED_LENGTH) break
  }
  // These would reorder or hide the text around them.
  return json.replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`,
  )
}

function cut(value: unknown, characters: number, elements: number): unknown {
  const inner = (part: unknown): unknown => cut(part, characters, elements)
  if (typeof value === "string") {
    const start = head(value, characters)
    return start === value ? value : `${start}… (${value.length - start.length} more characters)`
  }
  if (Array.isArray(value)) {
    const more = value.length > elements ? [`… (${value.length - elements} more items)`] : []
    return [...value.slice(0, elements).map(inner), ...more]
  }
  return isRecord(value) ? Object.fromEntries(Object.entries(value).map(([key, part]) => [key, inner(part)])) : value
}
