// A bare shape: an object of Standard Schemas, as MCP's SDK takes it.

import type { StandardSchemaV1 } from "@standard-schema/spec"
import type { JsonSchema } from "../facts.js"
import { isRecord, own } from "../values.js"
import type { ExportedSchema } from "./exported.js"
import { pointerStep } from "./references.js"
import { respelled } from "./root.js"
import { isStandardSchema, standardSchema } from "./standard.js"

export function isShape(schema: unknown): schema is Record<string, StandardSchemaV1> {
  const members = isRecord(schema) ? Object.values(schema) : []
  return members.length > 0 && members.every(isStandardSchema)
}

/** As in `z.object(shape)`, a field is optional if its schema takes `undefined`. */
export function shapeSchema(shape: Readonly<Record<string, StandardSchemaV1>>): ExportedSchema {
  const fields = Object.entries(shape).map(([name, source]) => ({ name, source, ...standardSchema(source) }))
  return {
    async validate(args) {
      if (!isRecord(args)) return { issues: [{ path: [], message: "expected object" }] }
      const results = await Promise.all(
        fields.map(async (it) => [it.name, await it.validate(own(args, it.name))] as const),
      )
      const issues = results.flatMap(([name, { issues = [] }]) =>
        issues.map((it) => ({ ...it, path: [name, ...it.path] })),
      )
      const values = results.flatMap(([name, it]) => (it.issues || it.value === undefined ? [] : [[name, it.value]]))
      return issues.length > 0 ? { issues } : { value: Object.fromEntries(values) }
    },
    jsonSchema() {
      const properties: [string, JsonSchema][] = []
      for (const { name, jsonSchema } of fields) {
        const schema = jsonSchema()
        if (!schema) return undefined
        properties.push([name, respelled(schema, `#/properties/${pointerStep(name)}`)])
      }
      const required = fields.filter(({ source }) => !takesUndefined(source)).map(({ name }) => name)
      return {
        type: "object",
        properties: Object.fromEntries(properties),
        ...(required.length > 0 && { required }),
        additionalProperties: false,
      }
    },
  }
}

/** An async schema can't be asked here, so its field is shown as required. */
function takesUndefined(schema: StandardSchemaV1): boolean {
  const result = schema["~standard"].validate(undefined)
  if (!(result instanceof Promise)) return !result.issues
  result.catch(() => {})
  return false
}
