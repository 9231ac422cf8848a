// What a schema admits at a glance: the JSON types, and the listed values. It decides which branch of a union to try.

import type { JsonSchema } from "../facts.js"
import { branchesOf, isNever, listAt, type Schema, typesOf } from "../schemas/keywords.js"
import { canonicalJson, shortened } from "../values.js"

export const KINDS = ["string", "number", "boolean", "array", "object", "null"]

const MAX_LISTED_VALUES = 50

/** The value's JSON type. What JSON cannot hold gets a name that no schema lists. */
export function kindOf(value: unknown): string {
  if (typeof value === "object") return value === null ? "null" : Array.isArray(value) ? "array" : "object"
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : typeof value
}

export interface Outlook {
  /** As `type` spells them, so `integer` is among them. Absent if any type will do. */
  readonly types?: readonly string[]
  /** Present if only these will do. */
  readonly values?: readonly unknown[]
}

/** What the schema's own `type`, `enum` and `const` admit. */
export function ownOutlook(schema: JsonSchema): Outlook {
  const values = schema.const !== undefined ? [schema.const] : Array.isArray(schema.enum) ? schema.enum : undefined
  return { types: schema.type === undefined ? undefined : typesOf(schema).map(String), values }
}

/** It may admit more than the schema does, and never less. */
export function outlookOf(schema: Schema, inner: (schema: Schema) => Outlook, target?: Schema): Outlook {
  if (isNever(schema)) return { values: [] }
  if (typeof schema === "boolean") return {}
  const branches = branchesOf(schema)
  const parts = [
    ownOutlook(schema),
    ...[target ?? true, ...listAt(schema, "allOf")].map(inner),
    branches.length > 0 ? either(branches.map(inner)) : {},
  ]
  return { types: parts.find((part) => part.types)?.types, values: parts.find((part) => part.values)?.values }
}

function either(outlooks: readonly Outlook[]): Outlook {
  const types = [...new Set(outlooks.flatMap((it) => it.values?.map(kindOf) ?? it.types ?? KINDS))]
  return { types, values: outlooks.every((it) => it.values) ? outlooks.flatMap((it) => it.values ?? []) : undefined }
}

export function admitsKind({ types, values }: Outlook, kind: string): boolean {
  if (values) return values.some((value) => kindOf(value) === kind)
  return !types || types.includes(kind) || (kind === "number" && types.includes("integer"))
}

/** Such as `one of ["auto"] or number or null`. */
export function expectation(outlooks: readonly Outlook[]): string {
  const values = [...new Set(outlooks.flatMap((it) => it.values ?? []).map((value) => canonicalJson(value)))]
  const types = new Set(outlooks.flatMap((it) => (it.values ? [] : (it.types ?? KINDS))))
  const shown = values.slice(0, MAX_LISTED_VALUES).map((value) => shortened(value, 100))
  const more = values.length > shown.length ? ` and ${values.length - shown.length} more` : ""
  return [...(values.length > 0 ? [`one of [${shown}]${more}`] : []), ...types].join(" or ") || "no value at all"
}
