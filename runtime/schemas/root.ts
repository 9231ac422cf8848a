// Respells a library's JSON Schema as the compiler would have written it: draft 2020-12, references from the root,
// and a root that has `type: "object"` and `properties`, since many clients read nothing else.

import type { JsonSchema } from "../facts.js"
import { isRecord } from "../values.js"
import { branchesOf, dereferenced, entriesAt, listAt, targetOf, without } from "./keywords.js"
import { resolveReferences } from "./references.js"
import { rewriteAll } from "./subschemas.js"
import { hasDiscriminant, summaryOf } from "./unions.js"

export function asToolSchema(schema: JsonSchema): JsonSchema {
  const root = withRootInlined(respelled(schema))
  const isBareUnion = branchesOf(root).length > 0 && root.properties === undefined && root.required === undefined
  if (!isBareUnion) return { type: "object", properties: fieldsOfParts(root), ...root }
  const canRename = root.anyOf === undefined && !refersTo(root, "#/oneOf")
  const isExclusive = canRename && hasDiscriminant(root, listAt(root, "oneOf"))
  const union = isExclusive ? { ...without(root, "oneOf"), anyOf: root.oneOf } : root
  return { ...summaryOf(root), ...union }
}

/** A copy in draft 2020-12 whose references are pointers, as they would be if it stood at `base` in another schema. */
export function respelled(schema: JsonSchema, base = "#"): JsonSchema {
  const targets = resolveReferences(schema)
  return rewriteAll(schema, (original) => {
    const pointer = targets.get(original)?.pointer.replace(/\/items(?=\/\d+(\/|$))/g, "/prefixItems")
    let node = without(original, "$schema", "$id", "$anchor", "$dynamicAnchor", "$dynamicRef", "$recursiveRef")
    if (pointer) node = { ...node, $ref: base + pointer.slice(1) }
    if (!Array.isArray(node.items)) return node
    const { items, additionalItems, ...others } = node
    return { ...others, prefixItems: items, ...(additionalItems !== undefined && { items: additionalItems }) }
  })
}

function withRootInlined(schema: JsonSchema, passed: readonly unknown[] = []): JsonSchema {
  const target = targetOf(schema, schema)
  // Beside fields of the root's own, a reference adds to them, and can't take their place.
  if (!isRecord(target) || passed.includes(schema.$ref) || schema.properties !== undefined) return schema
  let root: JsonSchema = { ...target, ...without(schema, "$ref") }
  for (const keyword of ["$defs", "definitions"]) {
    const isUnused = ([, inner]: [string, unknown]): boolean => inner === target && !refersTo(root, String(schema.$ref))
    const kept = entriesAt(root, keyword).filter((entry) => !isUnused(entry))
    root = kept.length > 0 ? { ...root, [keyword]: Object.fromEntries(kept) } : without(root, keyword)
  }
  return withRootInlined(root, [...passed, schema.$ref])
}

/** The fields of an intersection. Repeating them at the root does not change which values fit. */
function fieldsOfParts(root: JsonSchema): JsonSchema {
  const parts = listAt(root, "allOf").map((part) => dereferenced(root, part))
  return Object.fromEntries(parts.filter(isRecord).flatMap((part) => entriesAt(part, "properties")))
}

function refersTo(schema: JsonSchema, pointer: string): boolean {
  return JSON.stringify(schema).includes(`"$ref":${JSON.stringify(pointer).slice(0, -1)}`)
}
