// Generated from compiler/node/checker/main.ts by `npm run embed`.
"use strict";
var __create = Object.create;
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __getProtoOf = Object.getPrototypeOf;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toESM = (mod, isNodeMode, target) => (target = mod != null ? __create(__getProtoOf(mod)) : {}, __copyProps(
  // If the importer is in node compatibility mode or this is not an ESM
  // file that has been converted to a CommonJS file using a Babel-
  // compatible transform (i.e. "__esModule" has not been set), then set
  // "default" to the CommonJS "module.exports" for node compatibility.
  isNodeMode || !mod || !mod.__esModule ? __defProp(target, "default", { value: mod, enumerable: true }) : target,
  mod
));

// compiler/node/checker/main.ts
var import_node_fs8 = require("node:fs");
var import_node_path7 = require("node:path");

// compiler/node/serve.ts
var import_node_fs = require("node:fs");
async function serve(answer2) {
  for (let line = readLine(); line !== void 0; line = readLine()) {
    write(`toolc-reply ${JSON.stringify(await answer2(JSON.parse(line)))}
`);
  }
}
function showProgress() {
  write("\n");
}
function readLine() {
  const parts = [];
  while (parts.at(-1)?.at(-1) !== 10) {
    const buffer = Buffer.allocUnsafe(1 << 16);
    const length = (0, import_node_fs.readSync)(0, buffer);
    if (length === 0) return void 0;
    parts.push(buffer.subarray(0, length));
  }
  return Buffer.concat(parts).toString();
}
function write(text) {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += (0, import_node_fs.writeSync)(1, bytes, written);
    } catch (error) {
      if (error.code !== "EAGAIN") throw error;
    }
  }
}

// compiler/node/checker/typescript.ts
var import_node_fs4 = require("node:fs");
var import_node_module2 = require("node:module");

// compiler/node/checker/modules.ts
var import_node_fs3 = require("node:fs");
var import_node_module = require("node:module");
var import_node_path2 = require("node:path");
var import_node_url = require("node:url");
var import_node_vm = require("node:vm");

// compiler/node/checker/bytecode.ts
var import_node_fs2 = require("node:fs");
var import_node_path = require("node:path");
var { XDG_CACHE_HOME, LOCALAPPDATA, HOME } = process.env;
var home = XDG_CACHE_HOME || LOCALAPPDATA || HOME && (0, import_node_path.join)(HOME, ".cache");
var BytecodeFile = class _BytecodeFile {
  constructor(folder, path) {
    this.folder = folder;
    this.path = path;
  }
  folder;
  path;
  /** Gives nothing if there is no private folder to keep it in. */
  static of(version) {
    if (!home || !(0, import_node_path.isAbsolute)(home)) return void 0;
    const folder = (0, import_node_path.join)(home, "toolc");
    try {
      (0, import_node_fs2.mkdirSync)(folder, { recursive: true, mode: 448 });
      const name = `typescript-${encodeURIComponent(version)}-node-${process.version}-${process.arch}`;
      return isPrivate((0, import_node_fs2.statSync)(folder)) ? new _BytecodeFile(folder, (0, import_node_path.join)(folder, name)) : void 0;
    } catch {
      return void 0;
    }
  }
  read() {
    let descriptor;
    try {
      descriptor = (0, import_node_fs2.openSync)(this.path, "r");
      return isPrivate((0, import_node_fs2.fstatSync)(descriptor)) ? decode((0, import_node_fs2.readFileSync)(descriptor)) : void 0;
    } catch {
      return void 0;
    } finally {
      if (descriptor !== void 0) (0, import_node_fs2.closeSync)(descriptor);
    }
  }
  write(bytecode) {
    const temp = (0, import_node_path.join)(this.folder, `${process.pid}.tmp`);
    try {
      (0, import_node_fs2.writeFileSync)(temp, encode(bytecode), { mode: 384, flush: true });
      (0, import_node_fs2.renameSync)(temp, this.path);
    } catch {
    }
  }
};
function isPrivate({ uid, mode }) {
  return !process.geteuid || uid === process.geteuid() && (mode & 18) === 0;
}
function encode(bytecode) {
  const index = JSON.stringify([...bytecode].map(([name, { length }]) => [name, length]));
  return Buffer.concat([Buffer.from(`${index}
`), ...bytecode.values()]);
}
function decode(bytes) {
  let end = bytes.indexOf("\n") + 1;
  const bytecode = /* @__PURE__ */ new Map();
  for (const [name, length] of JSON.parse(bytes.toString("utf8", 0, end))) {
    bytecode.set(name, bytes.subarray(end, end + length));
    end += length;
  }
  return end === bytes.length ? bytecode : void 0;
}

// compiler/node/checker/modules.ts
var BUSY = /api.(sync|node.node|path|source|fsCall)|ast.is/;
async function loadModules(manifest2, version, entries) {
  const file = BytecodeFile.of(version);
  const stored = file?.read();
  const made = file && !stored ? /* @__PURE__ */ new Map() : void 0;
  const modules = /* @__PURE__ */ new Map();
  function compile(path) {
    const [source, name] = [(0, import_node_fs3.readFileSync)(path, "utf8"), path.slice((0, import_node_path2.dirname)(manifest2).length)];
    const compiled = (cachedData) => new import_node_vm.SourceTextModule(source, {
      identifier: path,
      cachedData,
      initializeImportMeta: (meta) => Object.assign(meta, { url: (0, import_node_url.pathToFileURL)(path).href })
    });
    if (made) {
      const module2 = BUSY.test(name) ? eagerly(compiled) : compiled();
      made.set(name, module2.createCachedData());
      return module2;
    }
    try {
      return compiled(stored?.get(name));
    } catch {
      return compiled();
    }
  }
  function moduleAt(path) {
    const module2 = modules.get(path) ?? ((0, import_node_module.isBuiltin)(path) ? builtIn(path) : compile(path));
    modules.set(path, module2);
    return module2;
  }
  const namespaces = [];
  for (const module2 of entries.map(moduleAt)) {
    if (module2.status === "unlinked") {
      await module2.link((specifier, { identifier }) => {
        const isRelative = specifier.startsWith(".");
        return moduleAt(isRelative ? (0, import_node_path2.join)(identifier, "..", specifier) : (0, import_node_module.createRequire)(identifier).resolve(specifier));
      });
    }
    await module2.evaluate();
    namespaces.push(module2.namespace);
  }
  if (made) file?.write(made);
  return namespaces;
}
function eagerly(compile) {
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--no-lazy");
  try {
    return compile();
  } finally {
    setFlagsFromString("--lazy");
  }
}
function builtIn(name) {
  const members = process.getBuiltinModule(name);
  const exports2 = Object.entries({ ...members, default: members });
  return new import_node_vm.SyntheticModule(
    exports2.map(([key]) => key),
    function() {
      for (const [key, value] of exports2) this.setExport(key, value);
    }
  );
}

// compiler/node/checker/typescript.ts
var ts;
var ast;
var serverFS;
var createFileSystemLayer;
var manifest = "";
async function loadTypeScript(importers) {
  if (manifest) return void 0;
  let reason = "TypeScript is not installed";
  for (const importer of importers) {
    const { resolve: resolve2 } = (0, import_node_module2.createRequire)(importer);
    let found;
    try {
      found = resolve2("typescript/package.json");
    } catch {
      continue;
    }
    const { version } = JSON.parse((0, import_node_fs4.readFileSync)(found, "utf8"));
    const [major = 0, minor = 0] = version.split(".").map(Number);
    if (major < 7 || major === 7 && minor < 1) {
      reason = `the installed TypeScript is ${version}`;
      continue;
    }
    const entries = ["sync", "ast", "fs"].map((name) => resolve2(`typescript/${name}`));
    const namespaces = await loadModules(found, version, entries);
    [ts, ast, { serverFS, createFileSystemLayer }] = namespaces;
    manifest = found;
    return void 0;
  }
  return reason;
}
var BATCH_SIZE = 2e3;
function batch(api, items, task) {
  const results = [];
  for (let start = 0; start < items.length; start += BATCH_SIZE) {
    results.push(...api.batch(...items.slice(start, start + BATCH_SIZE).map(task)));
  }
  return results;
}
function isError(type) {
  return (type.flags & ts.TypeFlags.Any) !== 0 && type.isIntrinsicType() && type.intrinsicName !== "any";
}
function isBuiltIn(path) {
  return /typescript[^/]*\/lib\/lib(\.[\w.]+)?\.d\.ts$/.test(path);
}
function isInPackage(path) {
  return path.includes("/node_modules/") || isBuiltIn(path);
}

// compiler/node/checker/places.ts
function spanOf(node) {
  return { file: node.getSourceFile(), start: node.getStart(), end: node.end };
}
var Places = class {
  numbers = /* @__PURE__ */ new Map();
  get files() {
    return [...this.numbers.keys()].map((path) => isBuiltIn(path) ? "" : path);
  }
  place({ file, start, end }) {
    const number = this.numbers.get(file.fileName) ?? this.numbers.size;
    this.numbers.set(file.fileName, number);
    return { file: number, start: byteOffset(file, start), end: byteOffset(file, end) };
  }
  declaration({ node, ...rest }) {
    return { place: this.place(spanOf(node.name ?? node)), gap: gapBefore(node), ...rest };
  }
};
function gapBefore(member) {
  const gap = member.getSourceFile().text.slice(Math.max(0, member.pos - 1), member.getStart());
  return gap.includes("/**") ? wellFormed(gap) : void 0;
}
function wellFormed(text) {
  return text.replace(new RegExp("\\p{Surrogate}", "gu"), "\uFFFD");
}
var STRIDE = 256;
var milestones = /* @__PURE__ */ new WeakMap();
function byteOffset(file, offset) {
  const known = milestones.get(file) ?? [0];
  milestones.set(file, known);
  const last = Math.floor(offset / STRIDE);
  for (let at = known.length - 1; at < last; at++) {
    known.push((known[at] ?? 0) + byteLength(file.text, at * STRIDE, (at + 1) * STRIDE));
  }
  return (known[last] ?? 0) + byteLength(file.text, last * STRIDE, offset);
}
function byteLength(text, start, end) {
  let bytes = 0;
  for (let at = start; at < end; at++) {
    const unit = text.charCodeAt(at);
    bytes += unit < 128 ? 1 : unit < 2048 || (unit & 63488) === 55296 ? 2 : 3;
  }
  return bytes;
}

// compiler/node/checker/declarations.ts
var MAX_DEPTH = 12;
function declarationsOf(symbol) {
  return symbol.declarations.flatMap((handle) => handle.resolve() ?? []);
}
var SCHEMA_MARKS = ["~standard", "_def", "~kind", "static"];
function* commentsOf(checker, owner, property) {
  const comments = yield* sourcesOf(checker, owner, property);
  const areSchemas = yield* ts.all(...comments.map(({ node }) => holdsSchema(checker, node)));
  return comments.map((comment, at) => ({ ...comment, isSchema: areSchemas[at] === true }));
}
function* holdsSchema(checker, member) {
  if (!ast.isPropertyAssignment(member) && !ast.isShorthandPropertyAssignment(member)) return false;
  const type = yield* checker.getTypeAtLocation.gen(member.name);
  if (!type || type.flags & ts.TypeFlags.Primitive) return false;
  const marks = yield* ts.all(...SCHEMA_MARKS.map((name) => checker.getPropertyOfType.gen(type, name)));
  return marks.some((mark) => mark?.declarations.some(({ path }) => path.includes("/node_modules/")));
}
function* sourcesOf(checker, owner, property) {
  const own = declarationsOf(property);
  const isMoved = (property.checkFlags & ts.CheckFlags.Mapped) !== 0;
  const comments = own.map((node) => ({ node, case: 0, isMoved, isLent: false }));
  const mayBeCases = own.length > 1 && own.some((node) => gapBefore(node)?.includes("@"));
  if (own.length > 0 && !mayBeCases) return comments;
  const traced2 = yield* trace(checker, owner, property.name, MAX_DEPTH);
  if (own.length === 0) return traced2.map((comment) => ({ ...comment, isMoved: true, isLent: true }));
  return comments.map((comment) => ({ ...comment, case: traced2.find(({ node }) => node === comment.node)?.case ?? 0 }));
}
function* trace(checker, type, name, depth) {
  const property = depth > 0 ? yield* checker.getPropertyOfType.gen(type, name) : void 0;
  if (!property) return [];
  if (type.isUnionType() || type.isIntersectionType()) {
    const parts = yield* ts.all(...(yield* type.getTypes.gen()).map((part) => trace(checker, part, name, depth - 1)));
    const nodes = (part) => part.map(({ node }) => node);
    const isShared = ({ node }) => parts.every((part) => nodes(part).includes(node));
    if (type.isIntersectionType()) return parts.flat();
    return parts.flatMap((part, at) => part.map((it) => isShared(it) ? it : { ...it, case: at + 1 }));
  }
  const lender = type.isMappedType() ? yield* lenderOf(type) : void 0;
  const lent = lender ? yield* trace(checker, lender, name, depth - 1) : [];
  return lent.length > 0 ? lent : declarationsOf(property).map((node) => ({ node, case: 0 }));
}
function* lenderOf(mapped) {
  const [key, template] = yield* ts.all(mapped.getTypeParameter.gen(), mapped.getTemplateType.gen());
  const pending = [template];
  for (const type of pending) {
    if (pending.length > 64) break;
    if (type.isIndexedAccessType()) {
      const [object, index] = yield* ts.all(type.getObjectType.gen(), type.getIndexType.gen());
      if ((index.isSubstitutionType() ? yield* index.getBaseType.gen() : index) === key) return object;
      pending.push(object);
    } else if (type.isConditionalType()) {
      pending.push(...yield* ts.all(type.getCheckType.gen(), type.getTrueType.gen(), type.getFalseType.gen()));
    } else if (type.isUnionType() || type.isIntersectionType()) {
      pending.push(...yield* type.getTypes.gen());
    } else {
      pending.push(...yield* type.getAliasTypeArguments.gen());
    }
  }
  return void 0;
}

// compiler/node/checker/schemas.ts
var JSON_KEYWORDS = ["type", "properties", "$ref", "anyOf", "oneOf", "allOf", "static", "~kind"];
function* readSchema(checker, type, side) {
  if (type.flags & (ts.TypeFlags.AnyOrUnknown | ts.TypeFlags.NonPrimitive)) return { kind: "json" };
  const standard = yield* readStandard(checker, type, side);
  if (standard) return { kind: standard.offersJson ? "standardWithJson" : "standard", root: { type: standard.type } };
  const [properties, calls, index] = yield* ts.all(
    type.getProperties.gen(),
    type.getCallSignatures.gen(),
    type.getStringIndexType.gen()
  );
  const [call] = calls;
  if (call) {
    const made = yield* checker.getReturnTypeOfSignature.gen(call);
    const schema = call.parameters.length === 0 ? yield* readSchema(checker, made, side) : void 0;
    return schema?.kind === "aiSdk" ? schema : { kind: "invalid" };
  }
  if (properties.some(({ name }) => name === "jsonSchema")) {
    const output = side === "output" ? yield* typeAt(checker, type, "_type") : void 0;
    return { kind: "aiSdk", root: output && { type: output } };
  }
  const shape = yield* readShape(checker, type, properties, side);
  if (shape) return shape;
  const isJson = !(type.flags & ts.TypeFlags.Primitive) && (index || properties.some((it) => JSON_KEYWORDS.includes(it.name)));
  return { kind: isJson ? "json" : "invalid" };
}
function* readStandard(checker, type, side) {
  const standard = yield* typeAt(checker, type, "~standard");
  if (!standard) return void 0;
  const types = yield* typeAt(checker, standard, "types");
  const stated = types && (yield* typeAt(checker, yield* types.getNonNullableType.gen(), side));
  const offersJson = (yield* typeAt(checker, standard, "jsonSchema")) !== void 0;
  return { type: stated ?? (yield* checker.getUnknownType.gen()), offersJson };
}
function* readShape(checker, type, properties, side) {
  const members = [];
  let offersJson = true;
  for (const property of properties) {
    const field = yield* readStandard(checker, yield* checker.getTypeOfSymbol.gen(property), side);
    if (!field) return void 0;
    const comments = yield* commentsOf(checker, type, property);
    offersJson &&= field.offersJson;
    members.push({
      name: property.name,
      optional: false,
      type: field.type,
      declarations: declarationsOf(property),
      comments
    });
  }
  if (members.length === 0) return void 0;
  const root = { type, description: { kind: "object", members, indexes: [] } };
  return { kind: offersJson ? "standardWithJson" : "standard", root };
}
function* typeAt(checker, type, name) {
  const property = yield* checker.getPropertyOfType.gen(type, name);
  return property && (yield* checker.getTypeOfSymbol.gen(property));
}

// compiler/node/checker/call.ts
var EXPORT_HELP = "export the tool as `export default async (input: { \u2026 }) => \u2026`";
var LANGCHAIN_HELP = "export the function that `tool()` wraps, or call it: `export default (input: z.input<typeof wrapped.schema>) => wrapped.invoke(input)`";
var AI_SDK_HELP = "default-export the call of `tool({ \u2026 })` itself, so that all its settings can be read";
function* findToolExport(project, path, wantsOutput) {
  const { checker } = project;
  const module2 = yield* checker.getSymbolOfSourceFile.gen(path);
  const exported = module2 && (yield* checker.getMemberInModuleExports.gen(module2, "default"));
  if (!exported) return { seeds: [], fault: noTool("this file has no default export") };
  const type = yield* checker.getTypeOfSymbol.gen(exported);
  const tool = yield* findFunction(project, type, declarationsOf(exported));
  function* schemaCalled(name, side) {
    const named = module2 && (yield* checker.getMemberInModuleExports.gen(module2, name));
    const isValue = named && (yield* checker.getSymbolFlags.gen(named)) & ts.SymbolFlags.Value;
    const member = tool.call?.isRunObject ? yield* checker.getPropertyOfType.gen(type, name) : void 0;
    const symbol = isValue || named && named.flags & ts.SymbolFlags.Alias && !member ? named : member;
    if (!symbol || symbol === member && symbol.flags & ts.SymbolFlags.Optional) return void 0;
    const schema2 = yield* readSchema(checker, yield* checker.getTypeOfSymbol.gen(symbol), side);
    return { ...schema2, seeds: declarationsOf(symbol) };
  }
  const schema = tool.call && (yield* schemaCalled("schema", "input"));
  const stated = yield* schemaCalled("outputSchema", "output");
  if (stated || wantsOutput) {
    tool.output = { schema: stated?.kind, root: stated?.root ?? (yield* resultOf(project, type, tool.signature)) };
  }
  if (!schema) return tool;
  if (schema.root) return { ...tool, schema: schema.kind, input: schema.root, seeds: schema.seeds };
  return { ...tool, schema: schema.kind, seeds: [...tool.seeds, ...schema.seeds] };
}
function* resultOf({ checker }, exported, signature) {
  const execute = signature ? void 0 : yield* typeAt(checker, exported, "execute");
  const [called] = execute ? yield* (yield* execute.getNonNullableType.gen()).getCallSignatures.gen() : [signature];
  if (!called) return void 0;
  const result = yield* checker.getReturnTypeOfSignature.gen(called);
  for (const part of execute && result.isUnionType() ? yield* result.getTypes.gen() : []) {
    if (!part.isTypeReference() || (yield* part.getSymbol.gen())?.name !== "AsyncIterable") continue;
    const [output] = yield* checker.getTypeArguments.gen(part);
    if (output) return { type: output };
  }
  return { type: (yield* checker.getAwaitedType.gen(result)) ?? result };
}
function* findFunction(project, type, seeds) {
  const { checker } = project;
  const signatures = yield* type.getCallSignatures.gen();
  if (signatures.length > 0) return yield* readSignatures(project, signatures, seeds, false);
  const members = new Map((yield* type.getProperties.gen()).map((member) => [member.name, member]));
  if (["invoke", "name", "schema"].every((name) => members.has(name))) {
    return { seeds: [], fault: badTool("the default export is a LangChain tool", LANGCHAIN_HELP, seeds[0]) };
  }
  if (members.has("execute") && members.has("inputSchema") && !members.has("run")) {
    const message = "the default export is a tool of the AI SDK, but is known only when the code runs";
    return { seeds: [], fault: badTool(message, AI_SDK_HELP, seeds[0]) };
  }
  const run = members.get("run");
  const runType = run && (yield* checker.getTypeOfSymbol.gen(run));
  const runs = runType ? yield* runType.getCallSignatures.gen() : [];
  const runSeeds = (run && standalone(run, seeds)) ?? seeds;
  if (runs.length > 0) return yield* readSignatures(project, runs, runSeeds, true);
  const isUntyped = isError(runType ?? type) || ((runType ?? type).flags & ts.TypeFlags.Any) !== 0;
  const fault = isUntyped ? badTool("the type of the default export is unknown", "give the tool's function a type", seeds[0]) : noTool("the default export is neither a function nor an object with a `run` function", seeds[0]);
  return { seeds: isUntyped ? runSeeds : [], fault, isUntyped };
}
function* readSignatures({ checker }, signatures, exported, isRunObject) {
  const call = (input2) => ({ isRunObject, input: input2, signatures: signatures.length });
  const [signature] = signatures;
  const [parameter] = signature ? yield* signature.getParameters.gen() : [];
  if (!signature || !parameter) return { seeds: [], call: call("absent"), signature };
  let declaration = parameter.valueDeclaration?.resolve();
  const seeds = signature.target === void 0 && declaration?.type ? [] : [...exported];
  if (declaration) seeds.push(declaration);
  let isOptional = Boolean(declaration?.questionToken ?? declaration?.initializer);
  if (signature.hasRestParameter && signature.parameters.length === 1) {
    const rest = yield* checker.getTypeOfSymbol.gen(parameter);
    const tuple = rest.isTupleType() ? yield* rest.getTarget.gen() : void 0;
    if (tuple?.elementFlags.length === 0) return { seeds: [], call: call("absent"), signature };
    isOptional = tuple?.elementFlags[0] !== ts.ElementFlags.Required;
    const label = tuple?.labeledElementDeclarations?.[0]?.resolve();
    if (label && ast.isParameterDeclaration(label)) declaration = label;
  }
  const input = { type: yield* checker.getParameterType.gen(signature, 0) };
  const origin = declaration?.type ?? declaration;
  return { seeds, call: call(isOptional ? "optional" : "required"), origin, input, signature };
}
function standalone(run, exported) {
  const [member] = declarationsOf(run);
  if (!member || !ast.isObjectLiteralExpression(member.parent) || run.checkFlags & ts.CheckFlags.Mapped)
    return void 0;
  if (member.getSourceFile() !== exported[0]?.getSourceFile()) return void 0;
  for (let node = member.parent; node; node = node.parent) {
    if (node.typeParameters) return void 0;
  }
  return [member];
}
function noTool(message, node) {
  return { ...badTool(message, EXPORT_HELP, node), kind: "noTool" };
}
function badTool(message, help, node) {
  return { kind: "badTool", message, help, span: node && spanOf(node) };
}

// compiler/node/checker/describe.ts
var leaf = (value) => ({ kind: "leaf", leaf: value });
function* describe(checker, type) {
  const { TypeFlags } = ts;
  const is = (flags) => (type.flags & flags) !== 0;
  if (isError(type)) return { kind: "error" };
  if (is(TypeFlags.AnyOrUnknown)) return leaf("any");
  if (is(TypeFlags.Never)) return leaf("never");
  if (is(TypeFlags.VoidLike)) return leaf("undefined");
  if (is(TypeFlags.Null)) return leaf("null");
  if (is(TypeFlags.Boolean)) return leaf("boolean");
  if (is(TypeFlags.String)) return leaf("string");
  if (is(TypeFlags.NonPrimitive)) return leaf("nonPrimitive");
  if (type.isUnionType()) return { kind: "union", types: yield* type.getTypes.gen() };
  if (is(TypeFlags.Number | TypeFlags.Enum)) return leaf("number");
  if (type.isBooleanLiteralType()) return leaf({ booleanLiteral: type.value });
  if (type.isNumberLiteralType() && Number.isFinite(type.value)) return leaf({ numberLiteral: `${type.value}` });
  if (type.isStringLiteralType() && isText(type.value)) return leaf({ stringLiteral: type.value });
  if (type.isTemplateLiteralType()) return yield* describeTemplate(checker, type);
  if (type.isIntersectionType()) return yield* describeIntersection(checker, type);
  if (type.isTupleType()) return yield* describeTuple(checker, type);
  if (yield* hasUnknownKeys(checker, type)) return yield* inexact(checker, type);
  if (type.isObjectType()) return yield* describeObject(checker, type);
  if (type.isSubstitutionType()) return { kind: "union", types: [yield* type.getBaseType.gen()] };
  if (is(TypeFlags.InstantiableNonPrimitive | TypeFlags.Index)) {
    const constraint = yield* checker.getBaseConstraintOfType.gen(type);
    if (constraint && constraint !== type) return { kind: "union", types: [constraint] };
    return type.isTypeParameter() ? leaf("any") : yield* inexact(checker, type);
  }
  return yield* is(TypeFlags.StringLike) ? inexact(checker, type) : notJson(checker, type);
}
function* describeTemplate(checker, type) {
  const holes = [];
  for (const part of yield* type.getTypes.gen()) {
    if (isError(part)) return { kind: "error" };
    const [primitive, ...others] = part.isIntersectionType() ? primitivesOf(yield* part.getTypes.gen()) : [part];
    const flags = others.length > 0 ? 0 : primitive?.flags ?? 0;
    if (flags & (ts.TypeFlags.String | ts.TypeFlags.Any)) holes.push("string");
    else if (flags & ts.TypeFlags.Number) holes.push("number");
    else if (flags & ts.TypeFlags.BigInt) holes.push("bigInt");
    else return yield* inexact(checker, type);
  }
  return type.texts.every(isText) ? leaf({ template: { texts: [...type.texts], holes } }) : yield* inexact(checker, type);
}
function* describeIntersection(checker, type) {
  const [reduced, parts] = yield* ts.all(type.getReducedType.gen(), type.getTypes.gen());
  if (reduced.flags & ts.TypeFlags.Never) return leaf("never");
  if (parts.some((part) => part.flags & ts.TypeFlags.Void)) return leaf("never");
  if (parts.some((part) => part.flags & ts.TypeFlags.InstantiableNonPrimitive)) {
    const constraint = yield* checker.getBaseConstraintOfType.gen(type);
    if (constraint && constraint !== type) return { kind: "union", types: [constraint] };
  }
  const primitives = primitivesOf(parts);
  if (primitives.length > 1) return yield* inexact(checker, type);
  if (primitives[0]) return yield* describeDecorated(checker, type, primitives[0], parts);
  for (const part of parts) if (yield* hasUnknownKeys(checker, part)) return yield* inexact(checker, type);
  const object = yield* describeObject(checker, type);
  for (const member of object.kind === "object" ? object.members : []) {
    const held = member.type.flags & ts.TypeFlags.Any ? yield* besideAny(checker, parts, member) : member.type;
    if (!held) return yield* inexact(checker, type);
    member.type = held;
  }
  const isEmpty = object.kind === "object" && object.members.length + object.indexes.length === 0;
  return isEmpty && parts.some((part) => part.flags & ts.TypeFlags.NonPrimitive) ? leaf("nonPrimitive") : object;
}
function* besideAny(checker, parts, member) {
  const sides = /* @__PURE__ */ new Set();
  for (const part of parts) {
    const property = yield* checker.getPropertyOfType.gen(part, member.name);
    const side = property && (yield* checker.getTypeOfSymbol.gen(property));
    if (side && !(side.flags & ts.TypeFlags.AnyOrUnknown)) sides.add(side);
  }
  const [only = member.type, ...others] = sides;
  if (others.length > 0) return void 0;
  const alternatives = only.isUnionType() ? yield* only.getTypes.gen() : [only];
  return member.optional || !alternatives.some(({ flags }) => flags & ts.TypeFlags.Undefined) ? only : void 0;
}
function* describeDecorated(checker, type, value, parts) {
  const members = [];
  for (const part of parts) {
    if (part === value || (yield* checker.isTypeAssignableTo.gen(value, part))) continue;
    const [properties, infos, calls] = yield* ts.all(
      part.getProperties.gen(),
      part.getIndexInfos.gen(),
      part.getCallSignatures.gen()
    );
    members.push(...yield* decorations(checker, properties));
    if (infos.length + calls.length > 0) members.push({ name: calls.length > 0 ? "()" : "[key]", isTag: false });
  }
  return { kind: "union", types: [value], decorated: yield* decorate(checker, type, members) };
}
function* decorations(checker, properties) {
  const { Unit, Never, Void, ESSymbolLike } = ts.TypeFlags;
  const required = properties.filter((it) => !(it.flags & ts.SymbolFlags.Optional) && !isSymbolKeyed(it));
  const types = required.length > 0 ? yield* checker.getTypeOfSymbol.gen(required) : [];
  const isTag = (type) => ((type?.flags ?? 0) & (Unit | Never | Void | ESSymbolLike)) !== 0;
  const text = (type) => type?.isStringLiteralType() ? wellFormed(type.value) : void 0;
  return required.map(({ name }, at) => ({ name: wellFormed(name), isTag: isTag(types[at]), text: text(types[at]) }));
}
function* decorate(checker, type, members) {
  return members.length > 0 ? { name: wellFormed(yield* checker.typeToString.gen(type)), members } : void 0;
}
function* hasUnknownKeys(checker, type) {
  if (!type.isMappedType()) return false;
  const { InstantiableNonPrimitive, Index, Instantiable } = ts.TypeFlags;
  const keys = yield* type.getConstraintType.gen();
  if (keys.isUnionType()) {
    return (yield* keys.getTypes.gen()).some(({ flags }) => flags & (InstantiableNonPrimitive | Index));
  }
  const isPlainHole = ({ flags }) => (flags & (ts.TypeFlags.String | ts.TypeFlags.Number)) !== 0;
  if (keys.isTemplateLiteralType() && (yield* keys.getTypes.gen()).every(isPlainHole)) return false;
  const parts = keys.isIntersectionType() ? yield* keys.getTypes.gen() : [keys];
  if (!parts.some(({ flags }) => flags & Instantiable)) return false;
  const target = keys.isIndexType() ? yield* keys.getTarget.gen() : void 0;
  if (target?.isSubstitutionType()) {
    return (yield* countKeys(type)) > (yield* countKeys(yield* target.getBaseType.gen()));
  }
  const source = target && (yield* checker.getBaseConstraintOfType.gen(target));
  if (source?.isUnionType()) return true;
  return (yield* countKeys(type)) === 0;
}
function* countKeys(type) {
  const [properties, infos] = yield* ts.all(type.getProperties.gen(), type.getIndexInfos.gen());
  return properties.length + infos.length;
}
function* describeTuple(checker, type) {
  const [{ elementFlags, fixedLength }, types] = yield* ts.all(type.getTarget.gen(), checker.getTypeArguments.gen(type));
  const variable = elementFlags.slice(fixedLength);
  const isUniform = types.slice(fixedLength).every((each) => each === types[fixedLength]);
  if (!isUniform || variable.includes(ts.ElementFlags.Variadic)) return yield* inexact(checker, type);
  return {
    kind: "tuple",
    elements: types.slice(0, fixedLength + Math.max(0, variable.length - 1)),
    required: elementFlags.filter((flags) => flags & ts.ElementFlags.Required).length,
    rest: variable.length > 0 ? types[fixedLength] : void 0
  };
}
function* describeObject(checker, type) {
  if (type.isTypeReference() && (yield* checker.isArrayType.gen(type))) {
    const [element] = yield* checker.getTypeArguments.gen(type);
    if (element) return { kind: "array", element };
  }
  const [properties, infos, calls, constructs] = yield* ts.all(
    type.getProperties.gen(),
    type.getIndexInfos.gen(),
    type.getCallSignatures.gen(),
    type.getConstructSignatures.gen()
  );
  if (calls.length + constructs.length > 0) return leaf({ notJson: { name: "function" } });
  const methods = properties.filter((property) => isMethod(property) && !(property.flags & ts.SymbolFlags.Optional));
  const method = methods.find((property) => !isSymbolKeyed(property)) ?? methods[0];
  if (method) {
    const isArrayLike = yield* checker.isArrayLikeType.gen(type);
    return yield* isArrayLike ? describeArrayLike(checker, type, properties) : notJson(checker, type, method);
  }
  const named = properties.filter((property) => !isSymbolKeyed(property));
  const types = named.length > 0 ? yield* checker.getTypeOfSymbol.gen(named) : [];
  const comments = yield* ts.all(...named.map((property) => commentsOf(checker, type, property)));
  const members = named.map((property, at) => {
    const optional = (property.flags & ts.SymbolFlags.Optional) !== 0;
    const declarations = declarationsOf(property);
    return { name: property.name, optional, type: types[at], declarations, comments: comments[at] ?? [] };
  });
  if (named.some(isHidden)) return yield* notJson(checker, type);
  if (!members.every(({ name }) => isText(name))) return yield* inexact(checker, type);
  const indexes = [];
  for (const { keyType, valueType } of infos) {
    const [key = keyType, ...others] = keyType.isIntersectionType() ? primitivesOf(yield* keyType.getTypes.gen()) : [];
    if (others.length > 0) return yield* inexact(checker, type);
    if (!(key.flags & ts.TypeFlags.ESSymbolLike)) indexes.push({ key, value: valueType });
  }
  return { kind: "object", members, indexes };
}
function* describeArrayLike(checker, type, properties) {
  const own = properties.filter(isOwn);
  const method = own.find(isMethod);
  if (method) return yield* notJson(checker, type, method);
  const isLayout = (property) => isPosition(property) || property.name === "length";
  const parts = type.isIntersectionType() ? yield* type.getTypes.gen() : [];
  let form;
  if (!parts.some((part) => part.isTupleType())) form = yield* layoutOf(checker, type, properties);
  else if (!own.some(isLayout)) form = yield* narrowestTuple(checker, parts);
  if (!form) return yield* inexact(checker, type);
  const others = properties.filter((it) => !isLayout(it) && (isOwn(it) || it.declarations.length === 0));
  return { ...form, decorated: yield* decorate(checker, type, yield* decorations(checker, others)) };
}
function* narrowestTuple(checker, parts) {
  const areArrays = yield* ts.all(...parts.map((part) => checker.isArrayLikeType.gen(part)));
  const arrays = parts.filter((_, at) => areArrays[at]);
  for (const tuple of parts.filter((part) => part.isTupleType())) {
    const fits = yield* ts.all(...arrays.map((array) => checker.isTypeAssignableTo.gen(tuple, array)));
    if (fits.every(Boolean)) return { kind: "union", types: [tuple] };
  }
  return void 0;
}
function* layoutOf(checker, type, properties) {
  const positions = properties.filter(isPosition);
  const length = properties.find(({ name }) => name === "length");
  const element = yield* type.getNumberIndexType.gen();
  if (!element || !length) return void 0;
  const [size, ...elements] = yield* checker.getTypeOfSymbol.gen([length, ...positions]);
  const isFixed = size?.isNumberLiteralType() && size.value === positions.length;
  const isOpen = size?.flags === ts.TypeFlags.Number && positions.every(isOwn);
  const fits = yield* ts.all(...elements.map((each) => checker.isTypeAssignableTo.gen(each, element)));
  const isPrefix = positions.every(({ name, flags }, at) => name === `${at}` && !(flags & ts.SymbolFlags.Optional));
  if (!(isFixed || isOpen) || !isPrefix || !fits.every(Boolean)) return void 0;
  if (isOpen && positions.length === 0) return { kind: "array", element };
  return { kind: "tuple", elements, required: elements.length, rest: isOpen ? element : void 0 };
}
function isOwn(property) {
  return property.declarations.some(({ path }) => !isBuiltIn(path));
}
function isPosition({ name }) {
  return /^\d+$/.test(name);
}
function primitivesOf(parts) {
  return parts.filter((part) => part.flags & ts.TypeFlags.Primitive);
}
function isSymbolKeyed(property) {
  return `${property.escapedName}`.startsWith("__@");
}
function isMethod(property) {
  return (property.flags & ts.SymbolFlags.Method) !== 0 || (property.checkFlags & ts.CheckFlags.SyntheticMethod) !== 0;
}
function isHidden(property) {
  const { PrivateKeyword, ProtectedKeyword, PropertyDeclaration, Parameter, GetAccessor, SetAccessor } = ast.SyntaxKind;
  if (property.checkFlags & ts.CheckFlags.Mapped) return false;
  return property.declarations.some((handle) => {
    if (![PropertyDeclaration, Parameter, GetAccessor, SetAccessor].includes(handle.kind)) return false;
    const { name, modifiers = [] } = handle.resolve();
    if (name && ast.isPrivateIdentifier(name)) return true;
    return modifiers.some(({ kind }) => kind === PrivateKeyword || kind === ProtectedKeyword);
  });
}
function isText(text) {
  return wellFormed(text) === text;
}
function* notJson(checker, type, method) {
  const name = wellFormed(yield* checker.typeToString.gen(type));
  return leaf({ notJson: { name, method: method && !isSymbolKeyed(method) ? wellFormed(method.name) : void 0 } });
}
function* inexact(checker, type) {
  return { kind: "inexact", name: wellFormed(yield* checker.typeToString.gen(type)) };
}

// compiler/node/checker/imports.ts
var import_node_path3 = require("node:path");
function readGraph(api, project, edit) {
  const paths = project.program.getSourceFileNames();
  const own = paths.filter((path) => !isInPackage(path));
  const modules = batch(api, own, function* (path) {
    const known = edit?.edited.has(path) ? void 0 : edit?.before.modules[path];
    return [path, known ?? (yield* readModule(project, path))];
  });
  return { modules: Object.fromEntries(modules), packageFiles: paths.filter(isInPackage).sort() };
}
function newReferences(graph, before) {
  return Object.entries(graph.modules).flatMap(([path, module2]) => {
    const old = before?.modules[path];
    if (old === module2 || JSON.stringify(old?.references) === JSON.stringify(module2.references)) return [];
    return module2.references.map((reference) => ({ ...reference, folder: import_node_path3.posix.dirname(path) }));
  });
}
function affectedBy({ before, edited }, graph) {
  const context = contextOf(graph);
  if (context.join("\0") !== contextOf(before).join("\0") || context.some((path) => edited.has(path))) return void 0;
  const importers = /* @__PURE__ */ new Map();
  for (const [path, { imports }] of Object.entries(graph.modules)) {
    for (const imported of imports) {
      if (!importers.get(imported)?.push(path)) importers.set(imported, [path]);
    }
  }
  return closure(edited, (path) => importers.get(path));
}
function contextOf({ modules, packageFiles }) {
  const globals = Object.keys(modules).filter((path) => modules[path]?.isGlobal);
  return [...packageFiles, ...[...closure(globals, (path) => modules[path]?.imports)].sort()];
}
function closure(start, next) {
  const reached = new Set(start);
  for (const item of reached) for (const other of next(item) ?? []) reached.add(other);
  return reached;
}
function* readModule({ program }, path) {
  const file = yield* program.getSourceFile.gen(path);
  if (!file) return { imports: [], isGlobal: true, references: [] };
  const augmented = file.moduleAugmentations.filter(ast.isStringLiteral);
  const specifiers = [...file.imports.filter(ast.isStringLiteralLikeNode), ...augmented];
  const [resolved, modes] = yield* ts.all(
    ts.all(...specifiers.map((specifier) => program.getResolvedModuleFromModuleSpecifier.gen(specifier, path))),
    ts.all(...specifiers.map((specifier) => program.getModeForUsageLocation.gen(path, specifier)))
  );
  const references = [
    ...specifiers.map(({ text }, at) => ({
      kind: "import",
      name: text,
      mode: modes[at],
      isInstalled: isInPackage(resolved[at]?.resolvedFileName ?? "")
    })),
    ...file.referencedFiles.map(({ fileName }) => ({ kind: "path", name: fileName })),
    ...file.typeReferenceDirectives.map(({ fileName, resolutionMode }) => ({
      kind: "types",
      name: fileName,
      mode: resolutionMode
    }))
  ];
  return { imports: resolved.flatMap((module2) => module2?.resolvedFileName ?? []), isGlobal: isGlobal(file), references };
}
function isGlobal(file) {
  if (file.fileName.endsWith(".json")) return false;
  return !file.externalModuleIndicator || file.moduleAugmentations.length > 0 || file.libReferenceDirectives.length > 0 || file.statements.some((statement) => statement.kind === ast.SyntaxKind.NamespaceExportDeclaration);
}

// compiler/node/checker/walk.ts
var MAX_DEPTH2 = 200;
var MAX_TYPES = 2e4;
var STEPS = { array: "element", tuple: "element", object: "entry" };
var Walk = class {
  constructor(descriptions, root) {
    this.descriptions = descriptions;
    this.root = root;
    this.add({ type: root.type, depth: 0 });
  }
  descriptions;
  root;
  faults = [];
  /** Where TypeScript gave up, if it did. */
  error;
  members = [];
  frontier = [];
  visits = /* @__PURE__ */ new Map();
  composites = 0;
  /** Moves one level on. Each type of the frontier must have its description. */
  advance() {
    for (const visit of this.frontier.splice(0)) {
      const description = this.describe(visit.type);
      const enter = (type, step2, field = visit.field) => this.add({ type, parent: visit, step: step2, field, depth: visit.depth + (step2 ? 1 : 0) });
      if (description.kind === "error") this.error ??= locate(visit);
      if (description.kind === "inexact") this.faults.push({ ...inexact2(description.name), ...locate(visit) });
      if (description.kind === "object") {
        this.members.push(...description.members);
        for (const { name, type, declarations } of description.members) enter(type, { field: name }, declarations[0]);
        for (const { key } of description.indexes) enter(key, "entry");
      }
      const step = STEPS[description.kind];
      for (const part of unnamedParts(description)) enter(part, step);
      if (description.kind !== "leaf") this.composites++;
      if (visit.depth > MAX_DEPTH2 || this.composites > MAX_TYPES) {
        const { span, path } = locate(visit);
        this.faults.push({ ...tooLarge(visit.depth > MAX_DEPTH2), span, path: path?.slice(0, 3) });
        this.frontier = [];
        return;
      }
    }
  }
  /** Whether `any` or `unknown` stands in `type` outside its fields. It may be what is left of an error. */
  isLoose(type = this.root.type) {
    return [...closure([type], (each) => unnamedParts(this.describe(each)))].some((each) => {
      const description = this.describe(each);
      return description.kind === "error" || description.kind === "leaf" && description.leaf === "any";
    });
  }
  /** The graph, for a walk that ended without faults or errors. */
  nodes(places) {
    const nodes = [];
    const values = [];
    for (const type of this.visits.keys()) {
      const description = this.describe(type);
      const node = this.node(description, places);
      if (description.decorated) {
        nodes.push({ decorated: { ...description.decorated, value: this.visits.size + values.length } });
        values.push(node);
      } else {
        nodes.push(node);
      }
    }
    return [...nodes, ...values];
  }
  node(it, places) {
    const id = (type) => this.visits.get(type).id;
    switch (it.kind) {
      case "leaf":
        return it.leaf;
      case "array":
        return { array: id(it.element) };
      case "tuple":
        return { tuple: { elements: it.elements.map(id), required: it.required, rest: it.rest && id(it.rest) } };
      case "union":
        return { union: it.types.map(id) };
      case "object": {
        const fields = it.members.map(({ name, optional, type, comments }) => ({
          name,
          optional,
          shape: id(type),
          declarations: comments.map((comment) => places.declaration(comment))
        }));
        return { object: { fields, indexes: it.indexes.map(({ key, value }) => ({ key: id(key), value: id(value) })) } };
      }
      default:
        throw new Error(`a walk that met an ${it.kind} type has no shape`);
    }
  }
  describe(type) {
    return type === this.root.type && this.root.description || this.descriptions.get(type);
  }
  add(arrival) {
    if (this.visits.has(arrival.type)) return;
    const visit = { ...arrival, id: this.visits.size };
    this.visits.set(visit.type, visit);
    this.frontier.push(visit);
  }
};
function walkAll(api, checker, descriptions, roots) {
  const walks = roots.map((root) => root && new Walk(descriptions, root));
  let active = walks.filter((walk) => walk !== void 0);
  while (active.length > 0) {
    const frontier = new Set(active.flatMap((walk) => walk.frontier.map(({ type }) => type)));
    const unknown = [...frontier].filter((type) => !descriptions.has(type));
    const described = batch(api, unknown, (type) => describe(checker, type));
    for (const [at, type] of unknown.entries()) descriptions.set(type, described[at]);
    for (const walk of active) walk.advance();
    active = active.filter((walk) => walk.frontier.length > 0);
    showProgress();
  }
  return walks;
}
function unnamedParts(description) {
  switch (description.kind) {
    case "array":
      return [description.element];
    case "tuple":
      return description.rest ? [...description.elements, description.rest] : description.elements;
    case "object":
      return description.indexes.map(({ value }) => value);
    case "union":
      return description.types;
    default:
      return [];
  }
}
function locate(visit) {
  const path = [];
  for (let at = visit; at; at = at.parent) if (at.step) path.unshift(at.step);
  return { span: visit.field && spanOf(visit.field), path };
}
function inexact2(name) {
  return {
    kind: "notJson",
    message: `no JSON Schema accepts exactly the values of \`${name}\``,
    help: "accept a wider type, such as `string` or an array, and check the value in the tool"
  };
}
function tooLarge(isDeep) {
  const limit = isDeep ? `is nested more than ${MAX_DEPTH2} levels deep` : `holds more than ${MAX_TYPES} types`;
  return {
    kind: "tooLarge",
    message: `the input type expands without end, or ${limit}`,
    help: "a recursive type must refer to itself with the same type arguments; otherwise accept a smaller type"
  };
}

// compiler/node/checker/answers.ts
var TOOLS_AT_ONCE = 200;
var NO_INPUT = [{ object: { fields: [], indexes: [] } }];
function answerAll(api, project, finder, tools, wantsOutputs) {
  const descriptions = /* @__PURE__ */ new Map();
  const answers = [];
  for (let start = 0; start < tools.length; start += TOOLS_AT_ONCE) {
    const paths = tools.slice(start, start + TOOLS_AT_ONCE);
    const exported = batch(api, paths, (path) => findToolExport(project, path, wantsOutputs));
    const inputs = exported.map(({ input }) => input);
    const walks = walkAll(api, project.checker, descriptions, inputs);
    const outputs = exported.map(({ output }) => output?.root);
    const results = walkAll(api, project.checker, descriptions, outputs);
    const subjects = paths.map((path, at) => ({ path, tool: exported[at], walk: walks[at] }));
    const errors = finder.find(subjects);
    answers.push(...subjects.map((subject, at) => toAnswer(subject, errors[at] ?? [], results[at])));
  }
  return answers;
}
function toAnswer({ tool, walk }, errors, result) {
  const places = new Places();
  const origin = tool.origin && places.place(spanOf(tool.origin));
  const graph = (walk2, faults) => ({
    nodes: faults.length > 0 ? [] : walk2?.nodes(places) ?? NO_INPUT,
    faults: faults.map(({ span, path = [], ...rest }) => ({ ...rest, origin: span && places.place(span), path }))
  });
  const input = graph(walk, errors.length > 0 ? errors : tool.fault ? [tool.fault] : walk?.faults ?? []);
  const output = tool.output && { schema: tool.output.schema, graph: graph(result, resultFaults(result)) };
  return { call: tool.call && { ...tool.call, origin }, schema: tool.schema, input, output, files: places.files };
}
function resultFaults(result) {
  if (result && !result.error) return result.faults;
  return [{ kind: "invalidType", message: "TypeScript cannot compute its type", help: "", ...result?.error }];
}

// compiler/node/checker/app.ts
var import_node_path5 = require("node:path");

// compiler/node/checker/disk.ts
var import_node_fs6 = require("node:fs");

// compiler/node/checker/yarn.ts
var import_node_fs5 = require("node:fs");
var import_node_module3 = __toESM(require("node:module"), 1);
var findPnpApi = Reflect.get(import_node_module3.default, "findPnpApi");
var usesPlugAndPlay = findPnpApi !== void 0;
function isSeemingFolder(path) {
  return usesPlugAndPlay && /\/node_modules(\/@[^/]+)?$/.test(path);
}
function throughYarn(path) {
  if (!usesPlugAndPlay) return path;
  const [, issuer, name, rest] = /^(.*\/)node_modules\/((?:@[^/]+\/)?[^/@][^/]*)(.*)$/.exec(path) ?? [];
  if (!issuer || !name || (0, import_node_fs5.existsSync)(`${issuer}node_modules/${name}`)) return path;
  try {
    const folder = findPnpApi?.(issuer)?.resolveToUnqualified(name, issuer, { considerBuiltins: false });
    return folder ? folder.replaceAll("\\", "/").replace(/\/$/, "") + rest : path;
  } catch {
    return path;
  }
}

// compiler/node/checker/disk.ts
var Notes = class {
  sought = /* @__PURE__ */ new Set();
  listed = /* @__PURE__ */ new Set();
  folders = /* @__PURE__ */ new Set();
  missingFolders = /* @__PURE__ */ new Set();
};
function slashed(path) {
  return process.platform === "win32" ? path.replaceAll("\\", "/") : path;
}
function callbacks(notes) {
  const readFile = (path) => attempt(() => decode2((0, import_node_fs6.readFileSync)(throughYarn(path))));
  const realpath = (path) => slashed(attempt(() => (0, import_node_fs6.realpathSync)(throughYarn(path))) ?? path);
  const isFolder = (path) => {
    const stats = stat(path);
    notes()[!stats ? "missingFolders" : stats.isDirectory() ? "folders" : "sought"].add(path);
    return stats?.isDirectory() ?? false;
  };
  const isFile = (path) => {
    notes().sought.add(path);
    return stat(path)?.isFile() ?? false;
  };
  return {
    readFile: usesPlugAndPlay ? (path) => isBuiltIn(path) ? serverFS.useOS : readFile(path) : serverFS.useOS,
    realpath: usesPlugAndPlay ? realpath : serverFS.useOS,
    fileExists: usesPlugAndPlay ? (path) => isFile(throughYarn(path)) : serverFS.useOS,
    directoryExists: (path) => isSeemingFolder(path) || isFolder(throughYarn(path)),
    getAccessibleEntries: (path) => {
      if (isFolder(path)) notes().listed.add(path);
      return serverFS.useOS;
    },
    stat: serverFS.useOS,
    writeFile: serverFS.error,
    removeFile: serverFS.error
  };
}
function stat(path) {
  return attempt(() => (0, import_node_fs6.statSync)(path, { throwIfNoEntry: false }));
}
function decode2(bytes) {
  const mark = bytes.length >= 2 ? bytes.readUInt16BE() : 0;
  return new TextDecoder(mark === 65534 ? "utf-16le" : mark === 65279 ? "utf-16be" : "utf-8").decode(bytes);
}
function attempt(read) {
  try {
    return read();
  } catch {
    return void 0;
  }
}

// compiler/node/checker/options.ts
var import_node_path4 = require("node:path");
var RELEVANT = `allowArbitraryExtensions allowJs customConditions declarationDir exactOptionalPropertyTypes
  experimentalDecorators jsx jsxImportSource lib maxNodeModuleJsDepth module moduleDetection moduleResolution
  moduleSuffixes noImplicitAny noImplicitThis noUncheckedIndexedAccess outDir paths preserveSymlinks resolveJsonModule
  resolvePackageJsonExports resolvePackageJsonImports rootDir rootDirs strict strictBindCallApply
  strictBuiltinIteratorReturn strictFunctionTypes target typeRoots types useUnknownInCatchVariables`.split(/\s+/);
function adaptOptions(given) {
  const options = {
    // Before version 6, leaving these out meant every @types package, and JSON modules where a bundler is used.
    types: ["*"],
    resolveJsonModule: true,
    jsx: "preserve",
    ...Object.fromEntries(RELEVANT.filter((name) => given[name] != null).map((name) => [name, given[name]])),
    strictNullChecks: true,
    noEmit: true,
    allowImportingTsExtensions: true
  };
  if (/^es[35]$/i.test(`${options.target}`)) options.target = "es2015";
  if (Array.isArray(options.lib)) options.lib = ["es5", ...options.lib];
  if (/^(node|node10|classic)$/i.test(`${options.moduleResolution}`)) options.resolvePackageJsonExports = false;
  const isNode = (value) => /^node(1[6-9]|[2-9]\d|next)$/i.test(`${value}`);
  if (isNode(options.moduleResolution ?? options.module)) {
    if (!isNode(options.module)) options.module = "nodenext";
  } else {
    options.module = "preserve";
    options.moduleResolution = "bundler";
  }
  if (typeof given.baseUrl === "string") options.paths = withBaseUrl(given.baseUrl, given.paths);
  return options;
}
function withBaseUrl(baseUrl, paths) {
  const patterns = Object.entries({ "*": ["*"], ...typeof paths === "object" ? paths : {} });
  return Object.fromEntries(
    patterns.map(([pattern, targets]) => [pattern, [targets].flat().map((target) => (0, import_node_path4.resolve)(baseUrl, `${target}`))])
  );
}

// compiler/node/checker/app.ts
var App = class {
  notes = new Notes();
  snapshot;
  configText;
  /** Since the last call, only the text of the program's source files may have changed. */
  load(api, request) {
    const config = slashed((0, import_node_path5.join)(request.root, "tsconfig.toolc-virtual.json"));
    const text = JSON.stringify({
      compilerOptions: adaptOptions(request.compilerOptions),
      files: [...request.ambientFiles, ...request.tools]
    });
    const fileSystem = text === this.configText ? void 0 : createFileSystemLayer([[config, text]]);
    this.configText = text;
    const old = this.snapshot;
    const changed = request.previous?.changed ?? [];
    const snapshot = old ? old.update({ fileSystem, fileNotifications: { changed }, ensurePrograms: true }) : api.createSnapshot({ fileSystem, openProjects: [config] });
    this.snapshot = snapshot;
    old?.dispose();
    const project = snapshot.getConfiguredProject(config);
    if (!project) throw new Error(`TypeScript did not load ${request.root}`);
    return { api, snapshot, project, notes: this.notes };
  }
  dispose() {
    this.snapshot?.dispose();
  }
};

// compiler/node/checker/scan.ts
function scan(root, isDeep) {
  const { SyntaxKind } = ast;
  const result = { names: [], types: [], calls: [], skipped: [] };
  const pending = [root];
  for (const node of pending) {
    if (isConstKeyword(node)) continue;
    if (ast.isIdentifier(node)) result.names.push(node);
    if (ast.isCallExpression(node)) result.calls.push(node);
    if (ast.isIndexedAccessTypeNode(node) && ast.isLiteralTypeNode(node.indexType)) {
      result.names.push(node.indexType.literal);
    }
    const evaluated = [
      SyntaxKind.TypeReference,
      SyntaxKind.IndexedAccessType,
      SyntaxKind.TypeQuery,
      SyntaxKind.ImportType
    ];
    if (evaluated.includes(node.kind)) result.types.push(node);
    node.forEachChild((child) => {
      if (!declares(node, child)) (matters(node, child, isDeep) ? pending : result.skipped).push(child);
    });
  }
  return result;
}
function declares(node, child) {
  const { name, propertyName, label } = node;
  if (ast.isPropertyAccessExpression(node) || ast.isShorthandPropertyAssignment(node)) return false;
  return (child === name || child === propertyName || child === label) && !ast.isComputedPropertyName(child);
}
function matters(node, child, isDeep) {
  const parts = node;
  if (ast.isDecorator(child)) return false;
  if (ast.isHeritageClause(child)) return child.token === ast.SyntaxKind.ExtendsKeyword;
  if (ast.isCallExpression(node) && node.arguments.some((argument) => argument === child)) return false;
  if (ast.isSatisfiesExpression(node)) return child === node.expression;
  if (parts.type && !isConstKeyword(parts.type) && [parts.initializer, parts.expression, parts.body].includes(child)) {
    return false;
  }
  if (ast.isTypeParameterDeclaration(node) && child === parts.constraint) {
    return !isNamedType(node.parent) && !ast.isTypeAliasDeclaration(node.parent);
  }
  if (isDeep) return true;
  if (parts.parameters && !ast.isIndexSignatureDeclaration(node))
    return child === parts.parameters[0] || child === parts.name;
  if (parts.typeArguments?.includes(child) && (ast.isCallExpression(node) || annotatesValue(node))) {
    return child === parts.typeArguments[0];
  }
  if (!isNamedType(node) || ast.isTypeParameterDeclaration(child)) return true;
  const { name } = child;
  return name ? ast.isComputedPropertyName(name) : !ast.isConstructorDeclaration(child);
}
function annotatesValue(node) {
  return ast.isVariableDeclaration(node.parent) || ast.isAsExpression(node.parent);
}
function isNamedType(node) {
  if (ast.isInterfaceDeclaration(node) || ast.isClassDeclaration(node) || ast.isClassExpression(node)) return true;
  if (!ast.isTypeLiteralNode(node)) return false;
  let { parent } = node;
  while (ast.isUnionTypeNode(parent) || ast.isIntersectionTypeNode(parent) || ast.isParenthesizedTypeNode(parent)) {
    parent = parent.parent;
  }
  return ast.isTypeAliasDeclaration(parent);
}
function isConstKeyword(node) {
  return ast.isTypeReferenceNode(node) && ast.isIdentifier(node.typeName) && node.typeName.text === "const";
}

// compiler/node/checker/reach.ts
var Reach = class {
  constructor(api, checker, isDeep, sound) {
    this.api = api;
    this.checker = checker;
    this.isDeep = isDeep;
    this.sound = sound;
  }
  api;
  checker;
  isDeep;
  sound;
  pieces = /* @__PURE__ */ new Map();
  targets = /* @__PURE__ */ new Map();
  /** Everything that `seeds` lead to. It is memoized, so call it with all tools' seeds first to share round trips. */
  from(seeds) {
    let frontier = seeds;
    while (frontier.length > 0) {
      const unknown = [...new Set(frontier)].filter((node) => !this.pieces.has(node));
      const pieces = batch(this.api, unknown, (node) => this.read(node));
      for (const piece of pieces) this.pieces.set(piece.node, piece);
      frontier = pieces.flatMap(({ next }) => next);
    }
    return [...closure(seeds, (node) => this.pieces.get(node)?.next)].map((node) => this.pieces.get(node));
  }
  *read(node) {
    const { checker } = this;
    const path = node.getSourceFile().fileName;
    const piece = { node, skipped: [], next: [], failures: [], brokenAliases: [] };
    if (isBuiltIn(path) || this.sound.has(keyOf(node))) return piece;
    if (node.kind === ast.SyntaxKind.ExportSpecifier) {
      const alias = yield* checker.getSymbolOfNode.gen(node);
      if (alias) yield* this.follow(piece, alias, true);
      return piece;
    }
    const isDeep = this.isDeep && !isInPackage(path);
    const { names, types, calls, skipped } = scan(node, isDeep);
    piece.skipped = skipped;
    const symbols = names.length > 0 ? yield* checker.getSymbolAtLocation.gen(names) : [];
    const callees = new Map(calls.map((call) => [calleeName(call), call]));
    const plainCalls = /* @__PURE__ */ new Set();
    const doubtful = [...types];
    for (const [at, name] of names.entries()) {
      const isShorthand = ast.isShorthandPropertyAssignment(name.parent);
      const symbol = isShorthand ? yield* checker.getShorthandAssignmentValueSymbol.gen(name.parent) : symbols[at];
      const call = callees.get(name);
      if (!symbol || symbol.checkFlags & ts.CheckFlags.Unresolved) {
        if (ast.isIdentifier(name)) doubtful.push(name);
        continue;
      }
      const target = yield* this.follow(piece, symbol, isDeep || !call);
      if (call && target && isPlainFunction(target)) plainCalls.add(call);
    }
    for (const call of calls) if (!plainCalls.has(call)) piece.next.push(...call.arguments);
    const evaluated = doubtful.length > 0 ? yield* checker.getTypeAtLocation.gen(doubtful) : [];
    piece.failures = doubtful.filter((_, at) => evaluated[at] && isError(evaluated[at]));
    piece.failures.push(...yield* this.droppedBases(node));
    return piece;
  }
  /** Adds the declarations of `symbol` to `piece`, and returns what it stands for. */
  *follow(piece, symbol, entersFunctions) {
    const { SymbolFlags } = ts;
    if (symbol.flags & SymbolFlags.Alias && !this.targets.has(symbol)) {
      const aliased = yield* this.checker.getAliasedSymbol.gen(symbol);
      this.targets.set(symbol, (yield* this.checker.isUnknownSymbol.gen(aliased)) ? void 0 : aliased);
    }
    const target = symbol.flags & SymbolFlags.Alias ? this.targets.get(symbol) : symbol;
    if (!target) piece.brokenAliases.push(symbol);
    if (!target || !entersFunctions && target.flags & (SymbolFlags.Function | SymbolFlags.Method)) return target;
    const { SourceFile, ModuleDeclaration } = ast.SyntaxKind;
    for (const handle of target.declarations) {
      if (isBuiltIn(handle.path) || handle.kind === SourceFile || handle.kind === ModuleDeclaration) continue;
      let declaration = handle.resolve();
      while (declaration && ast.isBindingElement(declaration)) declaration = declaration.parent.parent;
      if (declaration) piece.next.push(declaration);
    }
    return target;
  }
  /** TypeScript leaves out a base that is unresolved, circular or not an object type. */
  *droppedBases(node) {
    if (!ast.isInterfaceDeclaration(node) && !ast.isClassDeclaration(node)) return [];
    const clause = node.heritageClauses?.find(({ token }) => token === ast.SyntaxKind.ExtendsKeyword);
    if (!clause) return [];
    const symbol = yield* this.checker.getSymbolOfDeclaration.gen(node);
    const bases = (yield* (yield* this.checker.getDeclaredTypeOfSymbol.gen(symbol)).getBaseTypes.gen()) ?? [];
    return bases.length < clause.types.length || bases.some(isError) ? [clause] : [];
  }
};
function keyOf(node) {
  return `${node.getSourceFile().fileName}:${node.pos}:${node.end}:${node.kind}`;
}
function calleeName({ expression }) {
  return ast.isPropertyAccessExpression(expression) ? expression.name : expression;
}
function isPlainFunction(symbol) {
  const isFunction = (symbol.flags & (ts.SymbolFlags.Function | ts.SymbolFlags.Method)) !== 0;
  return isFunction && symbol.declarations.every(
    (handle) => !isBuiltIn(handle.path) && !handle.resolve().typeParameters
  );
}

// compiler/node/checker/errors.ts
var IMPORT_CODES = [2306, 2307, 2732, 2792, 2834, 2835, 7016];
var NAME_CODES = [1192, 2304, 2305, 2459, 2460, 2503, 2552, 2580, 2583, 2584, 2591, 2613, 2614, 2694, 2724, 18004];
var HELP = {
  unresolvedImport: "install the package and its types, or correct the path or the `paths` of tsconfig.json",
  unresolvedName: "declare or import the name, or correct its spelling",
  invalidType: "correct the type; `tsc --noEmit` reports the same"
};
var ErrorFinder = class {
  constructor(api, project, sound) {
    this.api = api;
    this.project = project;
    this.sound = sound;
    this.shallow = new Reach(api, project.checker, false, sound);
    this.deep = new Reach(api, project.checker, true, sound);
  }
  api;
  project;
  sound;
  shallow;
  deep;
  syntactic = /* @__PURE__ */ new Map();
  semantic = /* @__PURE__ */ new Map();
  /** The errors of each subject. */
  find(subjects) {
    const seeds = subjects.map(seedsOf);
    const pieces = [
      ...this.shallow.from(seeds.flatMap(({ all }) => all)),
      ...this.deep.from(seeds.flatMap(({ loose }) => loose))
    ];
    this.checkSyntax([
      ...subjects.flatMap(({ path }) => this.project.program.getSourceFile(path) ?? []),
      ...pieces.map(fileOf)
    ]);
    return subjects.map((subject, at) => this.findOne(subject, seeds[at]));
  }
  /** The declarations in packages that lead to no error and to no file of the app. No edit of a module spoils them. */
  soundDeclarations() {
    const pieces = [...this.shallow.pieces.values()];
    const users = /* @__PURE__ */ new Map();
    for (const { node, next } of pieces) {
      for (const used of next) if (!users.get(used)?.push(node)) users.set(used, [node]);
    }
    const isSuspect = (piece) => piece.failures.length + piece.brokenAliases.length > 0 || !isInPackage(fileOf(piece).fileName) || this.syntactic.get(fileOf(piece))?.length !== 0;
    const suspects = closure(
      pieces.filter(isSuspect).map(({ node }) => node),
      (node) => users.get(node)
    );
    const isEntrance = (node) => users.get(node)?.some((user) => suspects.has(user)) ?? true;
    const found = pieces.filter(({ node }) => !suspects.has(node) && isEntrance(node));
    return [.../* @__PURE__ */ new Set([...this.sound, ...found.map(({ node }) => keyOf(node))])];
  }
  findOne({ path, tool, walk }, seeds) {
    const pieces = [...this.shallow.from(seeds.all), ...this.deep.from(seeds.loose)];
    const files = /* @__PURE__ */ new Set([this.project.program.getSourceFile(path), ...pieces.map(fileOf)]);
    const malformed = [...files].flatMap((file) => (file && this.syntactic.get(file)) ?? []);
    if (malformed.length > 0) return malformed;
    const isSpoiled = Boolean(tool.isUntyped || walk?.error);
    const isDoubtful = isSpoiled || seeds.hasLoose;
    let faults = this.explain(pieces, isDoubtful);
    if (faults.length === 0 && isSpoiled) faults = this.explain(this.deep.from(seeds.all), true);
    if (faults.length === 0 && walk?.error) {
      const message = "TypeScript cannot compute this type";
      return [{ kind: "invalidType", message, help: "run `tsc --noEmit` to find the cause", ...walk.error }];
    }
    return faults.length === 1 ? faults.map((fault) => ({ ...fault, path: walk?.error?.path })) : faults;
  }
  explain(pieces, checksOwnFiles) {
    const aliases = new Set(pieces.flatMap(({ brokenAliases }) => brokenAliases));
    const faults = [...aliases].map((alias) => this.explainAlias(alias));
    for (const { node, skipped, failures } of pieces) {
      const file = node.getSourceFile();
      if (failures.length === 0 && !(checksOwnFiles && !isInPackage(file.fileName))) continue;
      const errors = this.errorsIn(node).filter((error) => !skipped.some((part) => contains(part, error)));
      faults.push(...errors.map((error) => toFault(file, error)));
    }
    const failure = faults.length === 0 && pieces.findLast(({ failures }) => failures.length > 0)?.failures.at(-1);
    if (failure) {
      const message = `TypeScript cannot resolve \`${failure.getText()}\``;
      faults.push({ kind: "unresolvedName", message, help: HELP.unresolvedName, span: spanOf(failure) });
    }
    const key = ({ span, message }) => `${span?.file.fileName}:${span?.start}:${message}`;
    return [...new Map(faults.map((fault) => [key(fault), fault])).values()];
  }
  /** Blames the last import or export on the way that `alias` takes. */
  explainAlias(alias) {
    const { checker } = this.project;
    const chain = [alias];
    for (let next = alias; next; ) {
      next = checker.getImmediateAliasedSymbol(next);
      if (next && next.flags & ts.SymbolFlags.Alias && !chain.includes(next)) chain.push(next);
      else break;
    }
    const [declaration] = declarationsOf(chain.at(-1) ?? alias);
    let statement = declaration;
    while (statement && !("moduleSpecifier" in statement && statement.moduleSpecifier)) statement = statement.parent;
    const specifier = statement?.moduleSpecifier;
    const [error] = [specifier, declaration].flatMap((node) => node ? this.errorsIn(node) : []);
    const subject = `\`${alias.name}\` does not resolve`;
    if (error && declaration) {
      const fault = toFault(declaration.getSourceFile(), error);
      return { ...fault, message: `${subject}: ${fault.message}` };
    }
    const message = specifier ? `${subject}: ${specifier.getText()} gives no type for it` : subject;
    return { kind: "unresolvedImport", message, help: HELP.unresolvedImport, span: declaration && spanOf(declaration) };
  }
  errorsIn(node) {
    const file = node.getSourceFile();
    let errors = this.semantic.get(file);
    if (!errors) {
      const diagnostics = this.project.program.getSemanticDiagnostics(file.fileName);
      errors = diagnostics.filter(({ category }) => category === ts.DiagnosticCategory.Error);
      this.semantic.set(file, errors);
      showProgress();
    }
    return errors.filter((error) => contains(node, error));
  }
  checkSyntax(files) {
    const { syntactic, project } = this;
    batch(
      this.api,
      [...new Set(files)].filter((file) => !syntactic.has(file)),
      function* (file) {
        const errors = isBuiltIn(file.fileName) ? [] : yield* project.program.getSyntacticDiagnostics.gen(file.fileName);
        syntactic.set(
          file,
          errors.slice(0, 1).map((error) => ({ ...toFault(file, error), help: "correct the syntax" }))
        );
      }
    );
  }
};
function fileOf({ node }) {
  return node.getSourceFile();
}
function seedsOf({ tool, walk }) {
  if (!walk || walk.faults.length > 0) return { all: tool.seeds, loose: [], hasLoose: false };
  const fields = [...new Set(walk.members.flatMap(({ declarations }) => declarations))];
  const owners = fields.map(({ parent }) => parent).filter((node) => ast.isInterfaceDeclaration(node) || ast.isClassDeclaration(node));
  const loose = walk.members.filter(({ type }) => walk.isLoose(type));
  return {
    all: [...tool.seeds, ...fields, ...new Set(owners)],
    loose: loose.flatMap(({ declarations }) => declarations),
    hasLoose: loose.length > 0 || walk.isLoose()
  };
}
function contains(node, { pos, end }) {
  return node.pos <= pos && end <= node.end;
}
function toFault(file, { code, text, pos, end }) {
  const other = NAME_CODES.includes(code) ? "unresolvedName" : "invalidType";
  const kind = IMPORT_CODES.includes(code) ? "unresolvedImport" : other;
  return { kind, message: wellFormed(`${text} (TS${code})`), help: HELP[kind], span: { file, start: pos, end } };
}

// compiler/node/checker/lookups.ts
var import_node_fs7 = require("node:fs");
var import_node_path6 = require("node:path");
var { dirname: dirname2 } = import_node_path6.posix;
var EXTENSIONS = [".ts", ".tsx", ".d.ts"];
var IN_PACKAGE = /\/node_modules\/(@[^/]+\/)?[^/@]/;
var PACKAGE_ROOT = /\/node_modules\/(@[^/]+\/)?[^/@][^/]*$/;
var TRACED_FILE = /^File '(.*)' (?:exists|does not exist)|^Found 'package\.json' at '(.*)'\.$/s;
var NO_LOOKUPS = { read: [], sought: [], listed: [], folders: [], missingFolders: [] };
function lookupsOf(loaded, references) {
  const { project, notes } = loaded;
  const sources = project.program.getSourceFileNames().filter((path) => !isBuiltIn(path));
  const read = /* @__PURE__ */ new Set([slashed(manifest), ...sources.map(throughYarn)]);
  const missingFolders = [...notes.missingFolders];
  if (usesPlugAndPlay) {
    return { read: [...read], sought: [...notes.sought], listed: [...notes.listed], folders: [], missingFolders };
  }
  const { typeRoots = [], paths } = project.program.getCompilerOptions();
  const holdsPackageFiles = (folder) => IN_PACKAGE.test(folder) || typeRoots.some((root) => folder.startsWith(`${root}/`));
  const listed = /* @__PURE__ */ new Set([
    ...notes.listed,
    ...[...notes.folders, ...sources.map(dirname2)].filter(holdsPackageFiles),
    // This pattern applies to the imports of packages too.
    ...(paths?.["*"] ?? []).map((target) => dirname2(slashed(target))).filter((folder) => notes.folders.has(folder))
  ]);
  const prefixes = [".", "#", ...Object.keys(paths ?? {}).map((pattern) => pattern.replace(/\*.*/, ""))];
  const wentStraightToPackage = ({ isInstalled, name }) => isInstalled === true && !prefixes.some((prefix) => name.startsWith(prefix));
  const sought = /* @__PURE__ */ new Set([
    ...notes.sought,
    ...traced(
      loaded,
      references.filter((reference) => !wentStraightToPackage(reference))
    ),
    ...[...notes.folders].map((folder) => `${folder}/package.json`),
    // A package can be a single file, and a listing of `node_modules` would change too often to show that.
    ...[...notes.folders, ...missingFolders].filter((folder) => PACKAGE_ROOT.test(folder)).flatMap(withExtensions)
  ]);
  return {
    read: [...read],
    sought: [...sought].filter((path) => !read.has(path) && !notes.folders.has(path)),
    listed: [...listed],
    folders: [...notes.folders],
    missingFolders
  };
}
function withExtensions(path) {
  return EXTENSIONS.map((extension) => path + extension);
}
function traced({ api, snapshot, project }, references) {
  if (references.length === 0) return [];
  const starts = /* @__PURE__ */ new Map();
  const startOf = (folder) => {
    const isStart = () => dirname2(folder) === folder || (0, import_node_fs7.existsSync)(`${folder}/package.json`) || (0, import_node_fs7.existsSync)(`${folder}/node_modules`);
    if (!starts.has(folder)) starts.set(folder, isStart() ? folder : startOf(dirname2(folder)));
    return starts.get(folder);
  };
  const placed = references.map(({ folder, ...rest }) => ({
    ...rest,
    folder: rest.kind === "import" && !rest.name.startsWith(".") ? startOf(folder) : folder
  }));
  const distinct = [...new Map(placed.map((reference) => [JSON.stringify(reference), reference])).values()];
  const resolver = api.createModuleResolver({ ...project.program.getCompilerOptions(), traceResolution: true });
  const files = batch(api, distinct, function* ({ kind, name, folder, mode }) {
    const path = import_node_path6.posix.isAbsolute(name) ? name : import_node_path6.posix.join(folder, name);
    if (kind === "path") return [path, ...withExtensions(path)];
    const { trace: trace2 = [] } = yield* kind === "import" ? resolver.resolveModuleName.gen(name, folder, mode, { snapshot }) : resolver.resolveTypeReferenceDirective.gen(name, `${folder}/index.ts`, mode, { snapshot });
    return trace2.flatMap((line) => TRACED_FILE.exec(line)?.slice(1).find(Boolean) ?? []);
  });
  resolver.dispose();
  return files.flat();
}

// compiler/node/checker/main.ts
var apps = /* @__PURE__ */ new Map();
var app = new App();
var running;
var [, , binary = ""] = process.argv;
var executable = (0, import_node_fs8.existsSync)(binary) ? (0, import_node_fs8.realpathSync)(binary) : binary;
loadTypeScript([executable]).then(() => serve(answer));
async function answer(request, mustNote = false) {
  const reason = await loadTypeScript([executable, (0, import_node_path7.join)(request.root, "package.json")]);
  if (reason) return { noTypeScript: reason };
  const state = request.previous ? JSON.parse(request.previous.state) : void 0;
  const edited = request.previous?.changed ?? [];
  const isEdit = state && edited.every((path) => path in state.graph.modules);
  const edit = isEdit ? { before: state.graph, edited: new Set(edited) } : void 0;
  const isKnown = (path) => edit !== void 0 && slashed(path) in edit.before.modules;
  const mayGoWithout = request.isOneShot && !usesPlugAndPlay && !mustNote && request.tools.every(isKnown);
  const { api, notesLookups } = typeScriptFor(request, !mayGoWithout);
  const old = apps.get(request.root);
  app = edit && old ? old : new App();
  apps.set(request.root, app);
  const loaded = app.load(api, request);
  if (old !== app) old?.dispose();
  showProgress();
  const { project } = loaded;
  const graph = readGraph(api, project, edit);
  const affected = edit && affectedBy(edit, graph);
  const references = newReferences(graph, edit?.before);
  const isAsBefore = affected && references.length === 0 && Object.keys(graph.modules).every(isKnown);
  if (!isAsBefore && !notesLookups) return answer(request, true);
  const answered = new Set(request.previous?.tools);
  const tools = request.tools.filter((tool) => !affected || affected.has(slashed(tool)) || !answered.has(tool));
  const finder = new ErrorFinder(api, project, new Set(affected && state?.sound));
  const answers = answerAll(api, project, finder, tools, request.wantsOutputs);
  return {
    update: {
      answers: Object.fromEntries(tools.map((tool, at) => [tool, answers[at]])),
      lookups: isAsBefore ? NO_LOOKUPS : lookupsOf(loaded, references),
      keepsLookups: edit !== void 0,
      state: JSON.stringify({ graph, sound: finder.soundDeclarations() })
    }
  };
}
function typeScriptFor({ root, isOneShot }, notesLookups) {
  if (running && (running.notesLookups || !notesLookups)) return running;
  running?.api.close();
  apps.clear();
  process.env.GOGC ??= isOneShot ? "3000" : "400";
  process.env.GOMEMLIMIT ??= `${Math.floor(process.availableMemory() / 2)}`;
  running = { api: new ts.API({ cwd: root, fs: notesLookups ? callbacks(() => app.notes) : void 0 }), notesLookups };
  return running;
}
//# sourceURL=toolc-checker.mjs
