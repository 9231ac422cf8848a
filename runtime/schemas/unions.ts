// What the branches of a union have in common, and what tells them apart.

import type { JsonSchema } from "../facts.js"
import { isRecord } from "../values.js"
import type { Schema } from "./keywords.js"
import { branchesOf, dereferenced, entriesAt, listAt, literalsOf, schemaAt, targetOf, typesOf } from "./keywords.js"

/** Whether a required field tells the branches apart, so that no value fits two. */
export function hasDiscriminant(root: JsonSchema, branches: readonly Schema[]): boolean {
  const objects = branches.map((branch) => dereferenced(root, branch))
  if (!objects.every(isRecord)) return false
  return listAt<string>(objects[0] ?? {}, "required").some((name) => {
    const tags = objects.map((object) => {
      const field = new Map(entriesAt(object, "properties")).get(name)
      if (!isRecord(field) || !listAt<string>(object, "required").includes(name)) return []
      return literalsOf(field)
    })
    return tags.every((values) => values.length > 0) && new Set(tags.flat()).size === tags.flat().length
  })
}

/** The fields of all the branches of a root union, for clients that read only `properties`. */
export function summaryOf(root: JsonSchema): JsonSchema {
  const reached = new Set<Schema>(branchesOf(root))
  const objects: JsonSchema[] = []
  for (const branch of reached) {
    if (!isRecord(branch)) continue
    if (typesOf(branch).includes("object")) objects.push(branch)
    else for (const inner of [targetOf(root, branch) ?? false, ...branchesOf(branch)]) reached.add(inner)
  }
  const declared = objects.map((object) => new Map(entriesAt(object, "properties")))
  const names = [...new Set(declared.flatMap((fields) => [...fields.keys()]))]
  // A branch that lacks the field may still take it, as an entry of a map.
  const merged = (name: string): Schema => {
    const fields = objects.flatMap<Schema>(
      (object, at) => declared[at]?.get(name) ?? (schemaAt(object, "additionalProperties") || []),
    )
    return anyOf([...new Map(fields.map((field) => [JSON.stringify(field), field])).values()])
  }
  const isCommon = (name: string): boolean => objects.every((it) => listAt<string>(it, "required").includes(name))
  const required = names.filter(isCommon)
  const isClosed =
    objects.length > 0 && objects.every((it) => it.additionalProperties === false && !it.patternProperties)
  return {
    type: "object",
    properties: Object.fromEntries(names.map((name) => [name, merged(name)])),
    ...(required.length > 0 && { required }),
    ...(isClosed && { additionalProperties: false }),
  }
}

/** Whether the root's own fields only repeat those of its branches, as they do in a compiled union. */
export function summarisesBranches(root: JsonSchema): boolean {
  const isComplete = (branch: Schema, depth: number): boolean => {
    if (!isRecord(branch) || depth > 8) return false
    const inner = branch.$ref === undefined ? branchesOf(branch) : [targetOf(root, branch) ?? true]
    if (inner.length > 0) return inner.every((schema) => isComplete(schema, depth + 1))
    const required = listAt<string>(branch, "required")
    return (
      branch.type === "object" &&
      branch.additionalProperties !== undefined &&
      listAt<string>(root, "required").every((name) => required.includes(name))
    )
  }
  const branches = branchesOf(root)
  if (branches.length === 0) return false
  if (branches.every((branch) => isComplete(branch, 0))) return true
  // An open branch may leave some of its fields to the root, so the root must say just what a summary would.
  const fieldsOf = ({ properties, required, additionalProperties }: JsonSchema): string =>
    JSON.stringify([properties, required, additionalProperties])
  return fieldsOf(root) === fieldsOf(summaryOf(root))
}

function anyOf(schemas: readonly Schema[]): Schema {
  return schemas.length === 1 && schemas[0] !== undefined ? schemas[0] : { anyOf: schemas }
}
