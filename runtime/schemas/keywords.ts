// Reading the keywords of a JSON Schema: one of toolc's own, or one that a tool exports.

import type { JsonSchema } from "../facts.js"
import { isRecord } from "../values.js"

export type Schema = JsonSchema | boolean

export function listAt<Item = Schema>(schema: JsonSchema, keyword: string): readonly Item[] {
  const value = schema[keyword]
  return Array.isArray(value) ? value : []
}

export function entriesAt(schema: JsonSchema, keyword: string): [string, Schema][] {
  const value = schema[keyword]
  return isRecord(value) ? (Object.entries(value) as [string, Schema][]) : []
}

export function schemaAt(schema: JsonSchema, keyword: string): Schema | undefined {
  const value = schema[keyword]
  return typeof value === "boolean" || isRecord(value) ? value : undefined
}

export function typesOf(schema: JsonSchema): readonly unknown[] {
  return schema.type === undefined ? [] : [schema.type].flat()
}

export function branchesOf(schema: JsonSchema): readonly Schema[] {
  return [...listAt(schema, "anyOf"), ...listAt(schema, "oneOf")]
}

/** The values that `const` or `enum` lists. */
export function literalsOf(schema: JsonSchema): readonly unknown[] {
  return schema.const === undefined ? listAt<unknown>(schema, "enum") : [schema.const]
}

export function isNever(schema: Schema | undefined): boolean {
  return schema === false || (isRecord(schema) && isRecord(schema.not) && Object.keys(schema.not).length === 0)
}

/** A required field of the root that takes no value, so that nothing fits the schema. */
export function impossibleFieldOf(root: JsonSchema): string | undefined {
  return entriesAt(root, "properties").find(
    ([name, field]) => isNever(field) && listAt<string>(root, "required").includes(name),
  )?.[0]
}

export function isUntyped(schema: Schema): boolean {
  const stating = ["type", "enum", "const", "$ref", "anyOf", "oneOf", "allOf", "not"]
  return typeof schema === "boolean" || stating.every((keyword) => schema[keyword] === undefined)
}

/** What the `$ref` of `schema` points at, if it has one that stays inside `root`. */
export function targetOf(root: JsonSchema, schema: JsonSchema): Schema | undefined {
  if (typeof schema.$ref !== "string" || !/^#(\/|$)/.test(schema.$ref)) return undefined
  let target: unknown = root
  for (const part of schema.$ref.split("/").slice(1)) {
    const key = decodeURIComponent(part).replaceAll("~1", "/").replaceAll("~0", "~")
    if (typeof target !== "object" || target === null || !Object.hasOwn(target, key)) return undefined
    target = Reflect.get(target, key)
  }
  return target as Schema
}

/** The target of `schema` if it is a reference, and otherwise `schema` itself. */
export function dereferenced(root: JsonSchema, schema: Schema): Schema {
  return (isRecord(schema) && targetOf(root, schema)) || schema
}

export function admitsNull(root: JsonSchema, schema: Schema, open: readonly Schema[] = []): boolean {
  if (typeof schema === "boolean") return schema
  if (open.includes(schema) || isNever(schema)) return false
  const admits = (inner: Schema): boolean => admitsNull(root, inner, [...open, schema])
  const branches = branchesOf(schema)
  return (
    (schema.type === undefined || typesOf(schema).includes("null")) &&
    (schema.enum === undefined || listAt<unknown>(schema, "enum").includes(null)) &&
    (schema.const === undefined || schema.const === null) &&
    (branches.length === 0 || branches.some(admits)) &&
    listAt(schema, "allOf").every(admits) &&
    admits(targetOf(root, schema) ?? true)
  )
}

export function without(schema: JsonSchema, ...keywords: readonly string[]): JsonSchema {
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => !keywords.includes(keyword)))
}
