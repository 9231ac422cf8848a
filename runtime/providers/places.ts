// Walks a schema along the values that it describes, so that a finding can name its field.

import type { JsonSchema } from "../facts.js"
import type { Schema } from "../schemas/keywords.js"
import { branchesOf, entriesAt, listAt, schemaAt, targetOf } from "../schemas/keywords.js"

/** One step from a tool's input towards a value inside it. */
export type PathStep = { readonly field: string } | "element" | "entry"

export interface Child {
  readonly schema: Schema
  /** Absent where the child describes the same value: a branch, or the target of a reference. */
  readonly step?: PathStep
  /** The child is an optional field or an entry of a map. */
  readonly optional?: boolean
}

/** The schemas that apply to a value of `schema` or to its parts. A `false` that only closes a list is not one. */
export function childrenOf(root: JsonSchema, schema: JsonSchema): Child[] {
  const required = new Set(listAt<string>(schema, "required"))
  const same = [targetOf(root, schema), ...branchesOf(schema), ...listAt(schema, "allOf")]
  const prefix = [...listAt(schema, "prefixItems"), ...listAt(schema, "items")]
  const elements = Number(schema.maxItems) <= prefix.length ? prefix : [...prefix, schemaAt(schema, "items")]
  const entries = [
    ...entriesAt(schema, "patternProperties").map(([, inner]) => inner),
    schemaAt(schema, "additionalProperties"),
  ]
  return [
    ...same.flatMap((inner) => (inner ? [{ schema: inner }] : [])),
    ...entriesAt(schema, "properties").map(([field, inner]) => ({
      schema: inner,
      step: { field },
      optional: !required.has(field),
    })),
    ...elements.flatMap((inner) => (inner ? [{ schema: inner, step: "element" as const }] : [])),
    ...entries.flatMap((inner) => (inner ? [{ schema: inner, step: "entry" as const, optional: true }] : [])),
  ]
}

export interface Place extends Child {
  readonly path: readonly PathStep[]
  /** How many objects enclose the value. */
  readonly level: number
}

/** Every schema that `root` reaches, each by its first path. The target of a reference comes once. */
export function placesOf(root: JsonSchema): Place[] {
  const places: Place[] = []
  const followed = new Set<unknown>([root])
  const visit = (place: Place): void => {
    places.push(place)
    if (typeof place.schema === "boolean") return
    const target = targetOf(root, place.schema)
    for (const child of childrenOf(root, place.schema)) {
      if (child.schema === target) {
        if (followed.has(target)) continue
        followed.add(target)
      }
      const path = child.step ? [...place.path, child.step] : place.path
      visit({ ...child, path, level: place.level + (child.step && child.step !== "element" ? 1 : 0) })
    }
  }
  visit({ schema: root, path: [], level: 0 })
  return places
}
