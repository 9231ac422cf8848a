// The baseline: the same manifests from TypeScript 7's API, with one program, batched requests and a cache of types.
// It handles only the types of the standard app.
//   node baseline.js APP OUT_DIR

import { mkdirSync, readdirSync, writeFileSync } from "node:fs"
import { basename, dirname, join, relative } from "node:path"
import { API, type APIRequestGenerator, SignatureKind, SymbolFlags, type Type, TypeFlags } from "typescript/sync"

type Schema = Record<string, unknown>

const [app = "", out = ""] = process.argv.slice(2)
const api = new API({ cwd: app })
const checker = need(api.createSnapshot({ openProjects: [join(app, "tsconfig.json")] }).getProjects()[0]).checker
const schemas = new Map<Type, Schema>()

function need<T>(value: T | undefined): T {
  if (value === undefined) throw new Error("the app is not the standard one")
  return value
}

function* schemaOf(type: Type): APIRequestGenerator<Schema> {
  const schema = schemas.get(type) ?? (yield* convert(type))
  schemas.set(type, schema)
  return schema
}

function* convert(type: Type): APIRequestGenerator<Schema> {
  if (type.isStringLiteralType()) return { type: "string", enum: [type.value] }
  for (const name of ["String", "Number", "Boolean", "Null"] as const) {
    if (type.flags & TypeFlags[name]) return { type: name.toLowerCase() }
  }
  if (type.isUnionType()) {
    const members = (yield* type.getTypes.gen()).filter((member) => !(member.flags & TypeFlags.Undefined))
    if (members.every((member) => member.isStringLiteralType())) {
      return { type: "string", enum: members.map((member) => member.value) }
    }
    const anyOf: Schema[] = []
    for (const member of members) anyOf.push(yield* schemaOf(member))
    return anyOf.length === 1 ? need(anyOf[0]) : { anyOf }
  }
  if (type.isTypeReference() && (yield* checker.isArrayType.gen(type))) {
    return { type: "array", items: yield* schemaOf(need((yield* checker.getTypeArguments.gen(type))[0])) }
  }
  const [rest] = yield* checker.getIndexInfosOfType.gen(type)
  const additionalProperties = rest ? yield* schemaOf(rest.valueType) : false
  const [properties, required]: [Schema, string[]] = [{}, []]
  const fields = yield* checker.getPropertiesOfType.gen(type)
  const types = fields.length ? yield* checker.getTypeOfSymbol.gen(fields) : []
  for (const [index, field] of fields.entries()) {
    const description = (yield* checker.getDocumentationCommentOfSymbol.gen(field)) || undefined
    properties[field.name] = { ...(yield* schemaOf(need(types[index]))), description }
    if (!(field.flags & SymbolFlags.Optional)) required.push(field.name)
  }
  return { type: "object", properties, required, additionalProperties }
}

function* describe(file: string): APIRequestGenerator<Schema> {
  const module = need(yield* checker.getSymbolOfSourceFile.gen(file))
  const tool = need(yield* checker.getMemberInModuleExports.gen(module, "default"))
  const type = need(yield* checker.getTypeOfSymbol.gen(tool))
  const [signature] = yield* checker.getSignaturesOfType.gen(type, SignatureKind.Call)
  const [input] = yield* need(signature).getParameters.gen()
  const description = yield* checker.getDocumentationCommentOfSymbol.gen(tool)
  return { description, parameters: yield* schemaOf(need(yield* checker.getTypeOfSymbol.gen(need(input)))) }
}

const files = readdirSync(join(app, "src"), { recursive: true, encoding: "utf8" })
  .filter((path) => basename(dirname(path)) === "tools")
  .map((path) => join(app, "src", path))
const byFolder = new Map<string, Schema>()
for (let start = 0; start < files.length; start += 100) {
  const batch = files.slice(start, start + 100)
  const entries = api.batch(...batch.map(describe))
  for (const [index, file] of batch.entries()) {
    const folder = dirname(dirname(file))
    byFolder.set(folder, Object.assign(byFolder.get(folder) ?? {}, { [basename(file, ".ts")]: entries[index] }))
  }
}
const shared = byFolder.get(join(app, "src"))
byFolder.delete(join(app, "src"))
for (const [folder, local] of byFolder) {
  const dir = join(out, "routes", relative(join(app, "src/app"), folder).replaceAll("/", "-"))
  mkdirSync(dir, { recursive: true })
  writeFileSync(join(dir, "tools.json"), `${JSON.stringify({ ...shared, ...local }, null, 2)}\n`)
}
api.close()
