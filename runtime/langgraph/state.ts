// An agent's state beside its messages: the fields of the route's `state.ts`, its params, and `todos`.

import { ReducedValue } from "@langchain/langgraph"
import type { StandardSchemaV1 } from "@standard-schema/spec"
import type { RouteModule } from "../route.js"
import { isStandardSchema } from "../schemas/standard.js"
import { isRecord, own } from "../values.js"
import { paramNames } from "./params.js"

type Reducer = (current: unknown, update: unknown) => unknown
export type StateFields = Record<string, ReducedValue<unknown, unknown>>

const replace: Reducer = (_current, update) => update
const append: Reducer = (current, update) => [current, update].flat()

export async function stateFieldsOf(route: RouteModule, todos: readonly unknown[] | undefined): Promise<StateFields> {
  const fields: StateFields = {}
  for (const [name, initial] of Object.entries(await defaultsOf(route.state))) {
    const reducer = own(route.reducers, name) ?? (Array.isArray(initial) ? append : replace)
    if (typeof reducer !== "function") {
      throw new Error(`${route.dir}/reducers/${name}.ts must default-export a function.`)
    }
    fields[name] = field(initial, reducer as Reducer)
  }
  for (const name of paramNames(route)) fields[name] ??= field(undefined, replace)
  if (todos) fields.todos = field(todos, replace)
  delete fields.messages
  return fields
}

/** Field by field where the schema allows, since parsing `{}` leaves out optional fields and fails on required ones. */
async function defaultsOf(schema: unknown): Promise<Record<string, unknown>> {
  const members = isRecord(schema) ? (schema.shape ?? schema.entries) : undefined
  if (!isRecord(members)) return { ...((await parse(schema, {})) as object | undefined) }
  const defaults = Object.entries(members).map(async ([name, member]) => [name, await parse(member, undefined)])
  return Object.fromEntries(await Promise.all(defaults))
}

async function parse(schema: unknown, value: unknown): Promise<unknown> {
  const result = isStandardSchema(schema) ? await schema["~standard"].validate(value) : undefined
  return result?.issues ? undefined : result?.value
}

/** LangGraph finds a field's default by validating `undefined`. */
function field(initial: unknown, reducer: Reducer): ReducedValue<unknown, unknown> {
  const validate = (value: unknown = structuredClone(initial)): { value: unknown } => ({ value })
  const schema: StandardSchemaV1 = { "~standard": { version: 1, vendor: "toolc", validate } }
  return new ReducedValue(schema as never, { reducer })
}
