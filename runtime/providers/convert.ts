// Respells a schema for a provider. A format or a pattern that it refuses moves into the description, and is still
// enforced by validation. Whatever else has no exact respelling is left as it is, for `findings.ts` to report.

import type { JsonSchema } from "../route.js"
import { isRecord } from "../values.js"
import { type OpenApiForm, openApiForm } from "./openapi.js"
import { withoutRefusedPatterns } from "./patterns.js"
import type { Rules, StrictRules } from "./rules.js"
import {
  admitsNull,
  entriesAt,
  hasDiscriminant,
  isNever,
  listAt,
  rewriteAll,
  type Schema,
  summarisesBranches,
  targetOf,
  typesOf,
  withNotes,
  without,
} from "./schema.js"

/** The field that holds the whole input where the provider refuses its root. */
export const WRAPPER = "input"

/** Keywords that say something to a reader and nothing to a validator. */
const NOTES = ["default", "deprecated", "examples", "format", "contentEncoding", "contentMediaType"]

/** A copy that shares nothing with `schema`. */
export function convertSchema(rules: Rules, schema: JsonSchema): JsonSchema {
  if (rules.isOpenApi) return structuredClone(openApiFormOf(rules, schema).schema)
  let root = rewriteAll(objectRoot(rules, schema), (node) => withoutRefusedPatterns(rules, node))
  const { strict } = rules
  if (strict) {
    const before = root
    root = rewriteAll(without(root, "$schema"), (node) => strictNode(strict, before, node))
  }
  return rewriteAll(root, rules.needsItems && !strict ? withItems : (node) => node)
}

const openApiForms = new WeakMap<JsonSchema, OpenApiForm>()

/** It is kept, since every call's arguments are decoded by it. */
export function openApiFormOf(rules: Rules, schema: JsonSchema): OpenApiForm {
  const form = openApiForms.get(schema) ?? openApiForm(objectRoot(rules, schema))
  openApiForms.set(schema, form)
  return form
}

function objectRoot(rules: Rules, schema: JsonSchema): JsonSchema {
  return needsWrapper(rules, schema) ? wrapped(schema) : { type: "object", ...inlinedRoot(schema) }
}

export function needsWrapper(rules: Rules, schema: JsonSchema): boolean {
  const root = inlinedRoot(schema)
  return rules.refusedAtRoot.some((keyword) => root[keyword] !== undefined)
}

function inlinedRoot(schema: JsonSchema): JsonSchema {
  const target = targetOf(schema, schema)
  return isRecord(target) ? { ...target, ...without(schema, "$ref") } : schema
}

function wrapped(schema: JsonSchema): JsonSchema {
  const summary = summarisesBranches(schema) ? ["type", "properties", "required", "additionalProperties"] : []
  let name = "Input"
  while (entriesAt(schema, "$defs").some(([taken]) => taken === name)) name += "_"

  // The root moves, so references to it or into it must follow.
  let isReferenced = false
  const moved = rewriteAll(without(schema, ...summary), (node) => {
    if (typeof node.$ref !== "string" || !/^#($|\/(?!\$defs\/|definitions\/))/.test(node.$ref)) return node
    isReferenced = true
    return { ...node, $ref: `#/$defs/${name}${node.$ref.slice(1)}` }
  })
  const input = without(moved, "$schema", "$defs", "definitions")
  const definitions = [...entriesAt(moved, "$defs"), ...(isReferenced ? [[name, input] as const] : [])]
  return {
    type: "object",
    properties: { [WRAPPER]: isReferenced ? { $ref: `#/$defs/${name}` } : input },
    required: [WRAPPER],
    additionalProperties: false,
    ...(definitions.length > 0 && { $defs: Object.fromEntries(definitions) }),
    ...(moved.definitions !== undefined && { definitions: moved.definitions }),
  }
}

function withItems(node: JsonSchema): JsonSchema {
  if (!typesOf(node).includes("array") || (node.items !== undefined && typeof node.items !== "boolean")) return node
  return { ...node, items: {}, ...(node.items === false && { maxItems: closedLength(node) }) }
}

function closedLength(node: JsonSchema): number {
  return Math.min(listAt(node, "prefixItems").length, Number(node.maxItems ?? Number.POSITIVE_INFINITY))
}

function strictNode(strict: StrictRules, root: JsonSchema, original: JsonSchema): JsonSchema {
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
