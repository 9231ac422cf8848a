// The formats of JSON Schema. The library has the ASCII ones, and each international one is mapped onto its ASCII twin.

import { format } from "@cfworker/json-schema"
import { own } from "../values.js"

type Test = (text: string) => boolean

const EXAMPLES: Readonly<Record<string, string>> = {
  date: "2026-01-31",
  time: "09:00:00Z",
  "date-time": "2026-01-31T09:00:00Z",
  duration: "P1DT2H",
}

const NOT_ASCII = /[^\0-\x9f]/gu

const ADDED: Readonly<Record<string, Test>> = {
  "idn-hostname": (text) => fits("hostname", asciiHost(text)),
  "idn-email"(text) {
    const at = text.lastIndexOf("@") + 1
    return fits("email", text.slice(0, at).replace(NOT_ASCII, "a") + asciiHost(text.slice(at)))
  },
  iri: (text) => fits("uri", text.replace(NOT_ASCII, "%20")),
  "iri-reference": (text) => fits("uri-reference", text.replace(NOT_ASCII, "%20")),
  // The library's own takes exponential time on some hosts.
  url: (text) => /^(https?|ftp):\/\/\S+$/i.test(text) && URL.canParse(text),
}

/** Nothing for a format that JSON Schema leaves to the reader, such as `binary`. */
export function formatOf(name: string): { readonly test: Test; readonly example?: string } | undefined {
  const test = own(ADDED, name) ?? own(format, name)
  return test && { test, example: own(EXAMPLES, name) }
}

function fits(name: string, text: string): boolean {
  return format[name]?.(text) === true
}

/** The URL parser knows IDNA. It would also drop a port or a path, so those are kept from it. */
function asciiHost(text: string): string {
  const isInternational = text.search(NOT_ASCII) >= 0 && /^(?:[\w.-]|[^\0-\x9f]){1,253}$/u.test(text)
  return isInternational && URL.canParse(`http://${text}`) ? new URL(`http://${text}`).hostname : text
}
