// Respells a schema for a provider. A format or a pattern that it refuses moves into the description, and is still
// enforced by validation. Whatever else has no exact respelling is left as it is, for `findings.ts` to report.

import type { JsonSchema } from "../facts.js"
import { entriesAt, isUntyped, targetOf, typesOf, without } from "../schemas/keywords.js"
import { leanSchema } from "../schemas/lean.js"
import { rewriteAll } from "../schemas/subschemas.js"
import { summarisesBranches } from "../schemas/unions.js"
import { KINDS } from "../validation/kinds.js"
import { cached, isRecord } from "../values.js"
import { withNotes } from "./notes.js"
import { type OpenApiForm, openApiForm } from "./openapi.js"
import { withoutRefusedPatterns } from "./patterns.js"
import { withKeysListed } from "./records.js"
import type { Rules } from "./rules.js"
import { closedLength, strictNode } from "./strict.js"

/** The field that holds the whole input where the provider refuses its root. */
export const WRAPPER = "input"

/** A copy that shares nothing with `schema`. */
export function convertSchema(rules: Rules, schema: JsonSchema): JsonSchema {
  if (rules.isOpenApi) return structuredClone(openApiFormOf(rules, schema).schema)
  const { strict } = rules
  const source = leanSchema(strict || rules.refusesPropertyNames ? withKeysListed(schema) : schema)
  let root = rewriteAll(objectRoot(rules, source), (node) => withoutRefusedPatterns(rules, node))
  if (strict) {
    const before = root
    root = rewriteAll(without(root, "$schema"), (node) => strictNode(strict, before, node))
  }
  if (rules.refusesPropertyNames && !strict) root = rewriteAll(root, withoutPropertyNames)
  if (rules.needsFieldTypes) root = rewriteAll(root, withFieldTypes)
  return rewriteAll(root, rules.needsItems && !strict ? withItems : (node) => node)
}

const openApiForms = new WeakMap<JsonSchema, OpenApiForm>()

/** Cached, since every call needs it to decode its arguments. */
export function openApiFormOf(rules: Rules, schema: JsonSchema): OpenApiForm {
  return cached(openApiForms, schema, () => openApiForm(objectRoot(rules, leanSchema(withKeysListed(schema)))))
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

function withoutPropertyNames(node: JsonSchema): JsonSchema {
  if (node.propertyNames === undefined) return node
  const names = without(Object(node.propertyNames), "type")
  return withNotes(without(node, "propertyNames"), Object.keys(names).length > 0 ? [["keys", names]] : [])
}

function withFieldTypes(node: JsonSchema): JsonSchema {
  const fields = entriesAt(node, "properties")
  if (!fields.some(([, field]) => isUntyped(field))) return node
  const typed = fields.map(([name, field]) => [
    name,
    field && isUntyped(field) ? { type: [...KINDS], items: {}, ...(field !== true && field) } : field,
  ])
  return { ...node, properties: Object.fromEntries(typed) }
}

function withItems(node: JsonSchema): JsonSchema {
  if (!typesOf(node).includes("array") || (node.items !== undefined && typeof node.items !== "boolean")) return node
  return { ...node, items: {}, ...(node.items === false && { maxItems: closedLength(node) }) }
}
