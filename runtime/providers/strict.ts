// Respells one node of a schema for a strict mode, which takes only closed objects and arrays of one type.

import type { JsonSchema } from "../facts.js"
import { admitsNull, entriesAt, isNever, listAt, type Schema, typesOf, without } from "../schemas/keywords.js"
import { hasDiscriminant, summarisesBranches } from "../schemas/unions.js"
import { withNotes } from "./notes.js"
import type { StrictRules } from "./rules.js"

/** Keywords that say something to a reader and nothing to a validator. */
const NOTES = ["default", "deprecated", "examples", "format", "contentEncoding", "contentMediaType"]

export function strictNode(strict: StrictRules, root: JsonSchema, original: JsonSchema): JsonSchema {
  let node = uniformTuple(notesInDescription(strict, original))
  if (node.oneOf !== undefined && node.anyOf === undefined && hasDiscriminant(root, listAt(node, "oneOf"))) {
    node = { ...without(node, "oneOf"), anyOf: node.oneOf }
  }
  if (node.anyOf !== undefined && summarisesBranches({ ...node, $defs: root.$defs })) {
    node = without(node, "type", "properties", "required", "additionalProperties")
  }
  // A reference may have no other keyword beside it.
  if (node.$ref !== undefined && node.anyOf === undefined && Object.keys(node).length > 1) {
    node = { anyOf: [{ $ref: node.$ref }], ...without(node, "$ref") }
  }
  return typesOf(node).includes("object") && node.properties !== undefined ? closedObject(strict, root, node) : node
}

function notesInDescription(strict: StrictRules, node: JsonSchema): JsonSchema {
  const isNote = (keyword: string): boolean =>
    node[keyword] !== undefined && !(keyword === "format" && strict.formats.includes(String(node.format)))
  const keywords = NOTES.filter(isNote)
  return withNotes(
    without(node, ...keywords),
    keywords.map((keyword) => [keyword, node[keyword]]),
  )
}

/** A tuple whose elements have one type is an array with bounds. */
function uniformTuple(node: JsonSchema): JsonSchema {
  if (!typesOf(node).includes("array")) return node
  const prefix = listAt(node, "prefixItems")
  const isClosed = isNever(node.items as Schema) || Number(node.maxItems) <= prefix.length
  if (prefix.length === 0 && !isClosed) return node
  // The elements of an empty tuple need some type, though there are none.
  const [first = { type: "null" }, ...rest] = isClosed ? prefix : [...prefix, node.items ?? true]
  if (rest.some((element) => JSON.stringify(element) !== JSON.stringify(first))) return node
  return { ...without(node, "prefixItems"), items: first, ...(isClosed && { maxItems: closedLength(node) }) }
}

export function closedLength(node: JsonSchema): number {
  return Math.min(listAt(node, "prefixItems").length, Number(node.maxItems ?? Number.POSITIVE_INFINITY))
}

function closedObject(strict: StrictRules, root: JsonSchema, node: JsonSchema): JsonSchema {
  const required = new Set(listAt<string>(node, "required"))
  const fields = entriesAt(node, "properties").filter(([name, field]) => required.has(name) || !isNever(field))
  const closed = { ...node, additionalProperties: node.additionalProperties ?? false }
  if (!strict.nullForAbsent) return { ...closed, properties: Object.fromEntries(fields) }
  return {
    ...closed,
    properties: Object.fromEntries(
      fields.map(([name, field]) => [name, required.has(name) || admitsNull(root, field) ? field : orNull(field)]),
    ),
    required: [...new Set([...fields.map(([name]) => name), ...required])],
  }
}

function orNull(field: Schema): Schema {
  if (typeof field === "boolean") return field
  const outer = ["description", "default", "deprecated"].filter((keyword) => field[keyword] !== undefined)
  const inner = without(field, ...outer)
  const branches = Object.keys(inner).join() === "anyOf" ? listAt(inner, "anyOf") : [inner]
  return {
    anyOf: [...branches, { type: "null" }],
    ...Object.fromEntries(outer.map((keyword) => [keyword, field[keyword]])),
  }
}
