// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are TypeScript source

import { expect, onTestFinished, test } from "vitest"
import { App } from "../checker/app.js"

const USER = `interface Address {
  /** The street. */
  street_name: string
  zip?: number
  geo: { lat: number; lng?: number | null }
}
export interface User {
  user_id: string
  is_active: boolean
  role: "admin" | "guest"
  home?: Address
  past: Address[]
  pair: [string, number]
  scores: Record<string, number>
  readonly flags: readonly { is_set: true }[]
}`

const HELPERS = [
  "PartialDeep<User>",
  "PartialDeep<User, { recurseIntoArrays: false }>",
  "RequiredDeep<User>",
  "ReadonlyDeep<User>",
  "WritableDeep<User>",
  "SimplifyDeep<User>",
  "NonNullableDeep<User>",
  "MergeDeep<User, { home: { extra: 1 }, age: 2 }>",
  'OmitDeep<User, "home.geo.lat" | "pair">',
  'PickDeep<User, "home.geo.lat" | `past.${number}.zip`>',
  "CamelCasedPropertiesDeep<User>",
  "KebabCasedPropertiesDeep<User>",
  "SnakeCasedPropertiesDeep<{ fooBar: { bazQux: 1 }[] }>",
  "Jsonify<User & { at: Date, save(): void }>",
  "UndefinedOnPartialDeep<User>",
  'SetRequiredDeep<User, "home.zip">',
  "ConditionalPickDeep<User, string>",
  "Paths<User>",
  "Schema<User, boolean>",
  "IntRange<0, 4>",
]

function appOf(types: string[], lib = ["es2022"]): App {
  const imports = `import type * as Fest from "type-fest"\nimport type { User } from "../user.js"`
  const tools = types.map((type, at) => [
    `src/tools/t${at}.ts`,
    `${imports}\nexport default (input: { it: Fest.${type} }) => {}`,
  ])
  const files = {
    "tsconfig.json": JSON.stringify({ compilerOptions: { strict: true, lib, module: "nodenext" } }),
    "src/app/index.ts": "export async function workflow() {}",
    "src/user.ts": USER,
    ...Object.fromEntries(tools),
  }
  const app = new App(files, ["type-fest"])
  onTestFinished(() => app.remove())
  return app
}

// The helpers test each field against `Node` and `Float16Array`, which only some libraries declare.
test.each([{ lib: ["es2022"] }, { lib: ["esnext", "dom"] }])("the deep helpers are native under $lib", ({ lib }) => {
  const { diagnostics, verification } = appOf(HELPERS, lib).run(["check", "--verify", "--no-checker"])
  expect(diagnostics).toEqual([])
  expect(verification).toEqual({ compared: HELPERS.length, different: 0, skipped: 0 })
})

test("what depends on the libraries is left to the checker", () => {
  const types = ["PartialDeep<{ node: { nodeType: 1 } }>", 'IsNever<Fest.FindGlobalInstanceType<"Node">>']
  const { verification } = appOf(types).run(["check", "--verify", "--no-checker"])
  expect(verification).toEqual({ compared: 0, different: 0, skipped: types.length })
})

test("the package's comments on its own types describe no field", () => {
  const app = appOf(["UnknownRecord"])
  app.run(["typegen", "--no-checker"])
  expect(JSON.parse(app.manifest()).t0.parameters.properties.it).not.toHaveProperty("description")
})
