// The libraries that toolc reads: how to write a schema of each, and how to run it.

import { createRequire } from "node:module"
import { join } from "node:path"
import { zodToJsonSchema } from "zod-to-json-schema"
import { writtenValidator } from "../../runtime/schemas/written.js"
import { repository } from "../support/files.js"
import type { Program } from "./sample.js"
import type { JsonSchema } from "./statements.js"
import { TypeBox } from "./typebox.js"
import { Valibot } from "./valibot.js"
import type { Dialect } from "./zod/dialects.js"
import { Zod } from "./zod/generate.js"

export interface Library {
  package: string
  /** The folder in whose `node_modules` it is installed. */
  home: string
  /** Imports it for a program, with the types that infer values. */
  header: string
  /** Those types, for `typeof schema`. */
  inferring: string[]
  generate(seed: number): Program
  /** Runs the body of a function that returns a schema. */
  build(body: string): Promise<Built>
}

export interface Built {
  takes(value: unknown): Promise<boolean>
  /** It lets a field of any value be missing, though its types and its JSON Schema require the field. */
  excusesAny?: boolean
  /** The library's own account of the schema. */
  jsonSchema?: (() => JsonSchema) | undefined
}

export const NAMES = ["zod3", "zod", "zod/mini", "valibot", "typebox", "@sinclair/typebox"] as const
export type Name = (typeof NAMES)[number]

export function packageOf(name: Name): string {
  return name.startsWith("zod") ? "zod" : name
}

export function library(name: Name, home = repository): Library {
  const require = createRequire(join(home, "package.json"))
  const load = (specifier: string) =>
    import(require.resolve(specifier)).then((it) => it.default?.default ?? it.default ?? it)
  const common = { package: packageOf(name), home }
  if (name === "valibot") {
    return {
      ...common,
      header: 'import * as v from "valibot"',
      inferring: ["v.InferInput", "v.InferOutput"],
      generate: (seed) => new Valibot(seed).program(),
      async build(body) {
        const v = await load(name)
        const schema = new Function("v", body)(v)
        return { takes: async (value) => v.safeParse(schema, value).success }
      },
    }
  }
  if (name === "typebox" || name === "@sinclair/typebox") {
    return {
      ...common,
      header: `import { type Static, Type } from "${name}"`,
      inferring: ["Static"],
      generate: (seed) => new TypeBox(seed, name !== "typebox").program(),
      async build(body) {
        const schema = new Function("Type", body)(await load(name))
        // A TypeBox schema is JSON, which toolc's runtime holds calls against.
        const validate = writtenValidator(schema)
        return { takes: async (value) => !(await validate(value)).issues, jsonSchema: () => schema }
      },
    }
  }
  const dialect = ({ zod3: "three", zod: "four", "zod/mini": "mini" } satisfies Record<string, Dialect>)[name]
  const version: string = require("zod/package.json").version
  const specifier = name === "zod3" ? (version.startsWith("3.") ? "zod" : "zod/v3") : name
  return {
    ...common,
    header: `import * as z from "${specifier}"`,
    inferring: ["z.input", "z.output"],
    generate: (seed) => new Zod(seed, dialect).program(),
    async build(body) {
      const z = await load(specifier)
      const schema = new Function("z", body)(z)
      const jsonSchema = (): JsonSchema =>
        dialect === "three"
          ? zodToJsonSchema(schema, { pipeStrategy: "input" })
          : z.toJSONSchema(schema, { io: "input", unrepresentable: "any" })
      // Only the checkout's version is held to its JSON Schema, since earlier ones got theirs wrong in places.
      return {
        takes: async (value) => schema.safeParse(value).success,
        excusesAny: /^(3\.25|4\.[0-3])\./.test(version) && dialect !== "three" && /z\.(any|unknown)\(/.test(body),
        jsonSchema: home === repository ? jsonSchema : undefined,
      }
    },
  }
}
