// Finds what each `$ref` of a schema means. toolc writes only pointers from the root, but TypeBox and written-out
// schemas also refer by `$id` and by anchor.

import type { JsonSchema } from "../facts.js"
import { isRecord } from "../values.js"
import { type Schema, targetOf } from "./keywords.js"
import { subschemasOf } from "./subschemas.js"

export interface Target {
  readonly schema: Schema
  /** From the root, as in `#/$defs/Node`. */
  readonly pointer: string
}

/** Only a base for relative ids. Nothing is ever fetched. */
const ROOT_URL = "https://toolc.invalid/"

/** The target of each schema object that has a reference. Throws on one that leads nowhere. */
export function resolveReferences(root: JsonSchema): Map<JsonSchema, Target> {
  const named = new Map<string, Target>([[ROOT_URL, { schema: root, pointer: "#" }]])
  const referring: [schema: JsonSchema, reference: string, base: string][] = []
  const seen = new Set<Schema>()

  function visit(schema: Schema, pointer: string, outerBase: string): void {
    if (!isRecord(schema) || seen.has(schema)) return
    seen.add(schema)
    const id = typeof schema.$id === "string" ? new URL(schema.$id, outerBase).href.replace(/#$/, "") : undefined
    const base = id?.split("#")[0] ?? outerBase
    const anchors = [schema.$anchor, schema.$dynamicAnchor].filter((anchor) => typeof anchor === "string")
    for (const url of [id, ...anchors.map((anchor) => `${base}#${anchor}`)]) {
      if (url !== undefined && !named.has(url)) named.set(url, { schema, pointer })
    }
    const reference = schema.$ref ?? schema.$dynamicRef ?? schema.$recursiveRef
    if (typeof reference === "string") referring.push([schema, reference, base])
    for (const [keys, inner] of subschemasOf(schema)) visit(inner, [pointer, ...keys.map(pointerStep)].join("/"), base)
  }

  function find(reference: string, base: string): Target | undefined {
    const { href, hash } = new URL(reference, base)
    const url = href.replace(/#$/, "")
    if (!hash.startsWith("#/")) return named.get(url)
    const document = named.get(url.slice(0, -hash.length))
    const schema = document && targetOf(document.schema as JsonSchema, { $ref: hash })
    return document && schema !== undefined ? { schema, pointer: document.pointer + hash.slice(1) } : undefined
  }

  visit(root, "#", ROOT_URL)
  const targets = new Map<JsonSchema, Target>()
  // A target under a keyword of the author's own adds its references to the list as it is walked.
  for (const [schema, reference, base] of referring) {
    const target = find(reference, base)
    if (!target) throw new Error(`the reference ${JSON.stringify(reference)} leads to no part of it`)
    targets.set(schema, target)
    visit(target.schema, target.pointer, base)
  }
  return targets
}

export function pointerStep(key: string): string {
  return encodeURI(key.replaceAll("~", "~0").replaceAll("/", "~1")).replaceAll("#", "%23")
}
