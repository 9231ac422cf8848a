// Tells from its type what an exported schema is, and what goes into it or comes out.

import type { Checker, Symbol as TsSymbol, Type } from "typescript/sync"
import { commentsOf, declarationsOf } from "./declarations.js"
import type { Member } from "./describe.js"
import type { SchemaKind } from "./protocol.js"
import { type Task, ts } from "./typescript.js"
import type { Root } from "./walk.js"

export interface Schema {
  kind: SchemaKind
  /** Absent if its type doesn't say. */
  root?: Root | undefined
}

type Side = "input" | "output"

const JSON_KEYWORDS = ["type", "properties", "$ref", "anyOf", "oneOf", "allOf", "static", "~kind"]

export function* readSchema(checker: Checker, type: Type, side: Side): Task<Schema> {
  if (type.flags & (ts.TypeFlags.AnyOrUnknown | ts.TypeFlags.NonPrimitive)) return { kind: "json" }
  const standard = yield* readStandard(checker, type, side)
  if (standard) return { kind: standard.offersJson ? "standardWithJson" : "standard", root: { type: standard.type } }

  const [properties, calls, index] = yield* ts.all(
    type.getProperties.gen(),
    type.getCallSignatures.gen(),
    type.getStringIndexType.gen(),
  )
  const [call] = calls
  if (call) {
    // The AI SDK's lazy form.
    const made = yield* checker.getReturnTypeOfSignature.gen(call)
    const schema = call.parameters.length === 0 ? yield* readSchema(checker, made, side) : undefined
    return schema?.kind === "aiSdk" ? schema : { kind: "invalid" }
  }
  if (properties.some(({ name }) => name === "jsonSchema")) {
    const output = side === "output" ? yield* typeAt(checker, type, "_type") : undefined
    return { kind: "aiSdk", root: output && { type: output } }
  }
  const shape = yield* readShape(checker, type, properties, side)
  if (shape) return shape
  const isJson =
    !(type.flags & ts.TypeFlags.Primitive) && (index || properties.some((it) => JSON_KEYWORDS.includes(it.name)))
  return { kind: isJson ? "json" : "invalid" }
}

function* readStandard(
  checker: Checker,
  type: Type,
  side: Side,
): Task<{ type: Type; offersJson: boolean } | undefined> {
  const standard = yield* typeAt(checker, type, "~standard")
  if (!standard) return undefined
  const types = yield* typeAt(checker, standard, "types")
  const stated = types && (yield* typeAt(checker, yield* types.getNonNullableType.gen(), side))
  const offersJson = (yield* typeAt(checker, standard, "jsonSchema")) !== undefined
  return { type: stated ?? (yield* checker.getUnknownType.gen()), offersJson }
}

/** An object whose values are all schemas. */
function* readShape(
  checker: Checker,
  type: Type,
  properties: readonly TsSymbol[],
  side: Side,
): Task<Schema | undefined> {
  const members: Member[] = []
  let offersJson = true
  for (const property of properties) {
    const field = yield* readStandard(checker, yield* checker.getTypeOfSymbol.gen(property), side)
    if (!field) return undefined
    const comments = yield* commentsOf(checker, type, property)
    offersJson &&= field.offersJson
    members.push({
      name: property.name,
      optional: false,
      type: field.type,
      declarations: declarationsOf(property),
      comments,
    })
  }
  if (members.length === 0) return undefined
  const root: Root = { type, description: { kind: "object", members, indexes: [] } }
  return { kind: offersJson ? "standardWithJson" : "standard", root }
}

export function* typeAt(checker: Checker, type: Type, name: string): Task<Type | undefined> {
  const property = yield* checker.getPropertyOfType.gen(type, name)
  return property && (yield* checker.getTypeOfSymbol.gen(property))
}
