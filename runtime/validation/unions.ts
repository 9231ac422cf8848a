// `anyOf` and `oneOf`. Branches are ruled out by the value's type, then by its tags, and only the rest are tried. That
// spares the work, and leaves a fault that speaks of the branch that the model meant.

import type { JsonSchema } from "../facts.js"
import { branchesOf, entriesAt, listAt, type Schema } from "../schemas/keywords.js"
import { cached, isRecord, own } from "../values.js"
import type { Alternative, Check, Fault } from "./faults.js"
import { admitsKind, expectation, kindOf, type Outlook } from "./kinds.js"
import { missingField } from "./objects.js"
import type { Validator } from "./validator.js"

export interface Branch {
  readonly check: Check
  readonly outlook: Outlook
  readonly label: string
  /** Its fields that take only listed values, none of them an object or an array. */
  readonly tags: ReadonlyMap<string, readonly unknown[]>
  readonly required: ReadonlySet<string>
}

const SEVERAL_FIT: Fault = { message: "fits more than one alternative, and must fit exactly one" }
const ANNOTATIONS = ["description", "title", "default", "deprecated", "examples", "$comment"]
const MAX_LABEL_FIELDS = 8

export function unionCheck(schemas: readonly Schema[], isExclusive: boolean, validator: Validator): Check {
  let branches: Branch[] | undefined
  const byKind = new Map<string, Check>()

  function checkFor(kind: string): Check {
    branches ??= (isExclusive ? schemas : flattened(schemas, validator)).map((schema) => branchOf(schema, validator))
    const candidates = branches.filter(({ outlook }) => admitsKind(outlook, kind))
    if (kind === "object" && candidates.length > 0) return byTag(candidates, new Set(), isExclusive)
    const expected = expectation(branches.map(({ outlook }) => outlook))
    if (candidates.length === 0) return () => ({ expected, got: kind })
    const check = eachInTurn(candidates, isExclusive)
    if (!candidates.every(({ outlook }) => outlook.values)) return check
    return (value, memo) => check(value, memo) && { expected }
  }

  return (value, memo) => {
    const kind = kindOf(value)
    let check = byKind.get(kind)
    if (!check) {
      check = checkFor(kind)
      byKind.set(kind, check)
    }
    return check(value, memo)
  }
}

/** Inlines nested unions, so that all tags are seen together. */
function flattened(schemas: readonly Schema[], validator: Validator, seen = new Set<Schema>()): Schema[] {
  return schemas.flatMap((schema) => {
    const union = saysOnly(schema, "$ref") ? validator.targetOf(schema) : schema
    if (!saysOnly(union, "anyOf")) return [schema]
    if (seen.has(union)) return []
    return flattened(branchesOf(union), validator, seen.add(union))
  })
}

function saysOnly(schema: Schema | undefined, keyword: string): schema is JsonSchema {
  if (!isRecord(schema) || !(keyword in schema)) return false
  return Reflect.ownKeys(schema).every((key) => key === keyword || ANNOTATIONS.includes(key as string))
}

export function branchOf(schema: Schema, validator: Validator): Branch {
  const parts = new Set([schema].filter(isRecord))
  for (const part of parts) {
    for (const inner of [validator.targetOf(part), ...listAt(part, "allOf")].filter(isRecord)) parts.add(inner)
  }
  const fields = new Map([...parts].flatMap((part) => entriesAt(part, "properties")))
  const required = new Set([...parts].flatMap((part) => listAt<string>(part, "required")))
  const tags = new Map<string, readonly unknown[]>()
  for (const [name, field] of fields) {
    const { values } = validator.outlook(field)
    if (values?.length && values.every((value) => value === null || typeof value !== "object")) tags.set(name, values)
  }
  const outlook = validator.outlook(schema)
  const names = [...new Set([...fields.keys(), ...required])].map((name) => (required.has(name) ? name : `${name}?`))
  const shown = names.length > MAX_LABEL_FIELDS ? [...names.slice(0, MAX_LABEL_FIELDS), "…"] : names
  const label = names.length > 0 ? `{ ${shown.join(", ")} }` : (outlook.types?.join(" or ") ?? "a value")
  return { check: validator.lazy(schema), outlook, label, tags, required }
}

function byTag(branches: readonly Branch[], used: ReadonlySet<string>, isExclusive: boolean): Check {
  const tag = bestTag(branches, used)
  if (tag === undefined) return eachInTurn(branches, isExclusive)
  const untagged = branches.filter(({ tags }) => !tags.has(tag))
  const holders = new Map<unknown, Branch[]>()
  for (const branch of branches) {
    const values = branch.tags.get(tag)
    const admitted = values ? [...new Set(values), ...(branch.required.has(tag) ? [] : [undefined])] : []
    for (const value of admitted) cached(holders, value, () => []).push(branch)
  }
  const expected = expectation([{ values: [...holders.keys()].filter((value) => value !== undefined) }])
  const narrowed = (chosen: readonly Branch[]): Check => byTag(chosen, new Set([...used, tag]), isExclusive)
  const checks = new Map<unknown, Check>()
  let withoutTag: Check | undefined

  return (value, memo) => {
    const given = own(value as Record<string, unknown>, tag)
    const chosen = holders.get(given)
    if (chosen) {
      let check = checks.get(given)
      if (!check) {
        check = narrowed([...chosen, ...untagged])
        checks.set(given, check)
      }
      return check(value, memo)
    }
    const ofTag = given === undefined ? missingField(tag, expected) : { key: tag, inner: { expected } }
    if (untagged.length === 0) return ofTag
    withoutTag ??= narrowed(untagged)
    const fault = withoutTag(value, memo)
    if (!fault || !isOfShape(fault)) return fault
    const label = untagged
      .map((branch) => branch.label)
      .slice(0, 3)
      .join(" or ")
    return {
      alternatives: [
        { label: `{ ${tag}, … }`, fault: ofTag },
        ...("alternatives" in fault ? fault.alternatives : [{ label, fault }]),
      ],
    }
  }
}

/** The field whose values split the branches into the most groups. A required one wins a tie. */
function bestTag(branches: readonly Branch[], used: ReadonlySet<string>): string | undefined {
  const groups = new Map<string, Set<string>>()
  for (const [name, values] of branches.flatMap(({ tags }) => [...tags])) {
    if (!used.has(name)) groups.set(name, (groups.get(name) ?? new Set()).add(JSON.stringify(values)))
  }
  const scoreOf = ([name, { size }]: [string, Set<string>]): number =>
    size + (branches.every(({ required }) => required.has(name)) ? 0.5 : 0)
  return [...groups].filter(([, { size }]) => size > 1).sort((left, right) => scoreOf(right) - scoreOf(left))[0]?.[0]
}

function eachInTurn(branches: readonly Branch[], isExclusive: boolean): Check {
  if (branches.length === 1 && branches[0]) return branches[0].check
  return (value, memo) => {
    const alternatives: Alternative[] = []
    // A branch whose required fields are all there is tried first, which spares listing the faults of the others.
    const likely = isExclusive || !isRecord(value) ? undefined : branches.find((branch) => hasRequired(branch, value))
    const ofLikely = likely?.check(value, memo)
    if (likely && !ofLikely) return undefined
    for (const branch of branches) {
      const { check, label } = branch
      const fault = branch === likely ? ofLikely : check(value, memo)
      if (fault) alternatives.push({ label, fault })
      else if (!isExclusive) return undefined
    }
    const fitting = branches.length - alternatives.length
    if (fitting > 0) return fitting === 1 ? undefined : SEVERAL_FIT
    // Prefer the branches for which no field is missing or undeclared.
    const meant = alternatives.filter(({ fault }) => !isOfShape(fault))
    if (meant.length === 1) return meant[0]?.fault
    return { alternatives: (meant.length > 0 ? meant : alternatives).sort((a, b) => sizeOf(a.fault) - sizeOf(b.fault)) }
  }
}

function hasRequired({ required }: Branch, fields: Record<string, unknown>): boolean {
  for (const name of required) if (!Object.hasOwn(fields, name)) return false
  return true
}

function isOfShape(fault: Fault): boolean {
  if ("all" in fault) return fault.all.some(isOfShape)
  return "alternatives" in fault ? fault.alternatives.every((it) => isOfShape(it.fault)) : "isOfShape" in fault
}

function sizeOf(fault: Fault): number {
  return "all" in fault ? fault.all.length : 1
}
