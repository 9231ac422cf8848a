// Generated from compiler/node/providers/main.ts by `npm run embed`.
"use strict";

// runtime/values.ts
function isRecord(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
function isStringArray(value) {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}
function own(record, name) {
  return record && Object.hasOwn(record, name) ? record[name] : void 0;
}
function cached(cache, key, make) {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

// runtime/schemas/keywords.ts
function listAt(schema, keyword) {
  const value = schema[keyword];
  return Array.isArray(value) ? value : [];
}
function entriesAt(schema, keyword) {
  const value = schema[keyword];
  return isRecord(value) ? Object.entries(value) : [];
}
function schemaAt(schema, keyword) {
  const value = schema[keyword];
  return typeof value === "boolean" || isRecord(value) ? value : void 0;
}
function typesOf(schema) {
  return schema.type === void 0 ? [] : [schema.type].flat();
}
function branchesOf(schema) {
  return [...listAt(schema, "anyOf"), ...listAt(schema, "oneOf")];
}
function literalsOf(schema) {
  return schema.const === void 0 ? listAt(schema, "enum") : [schema.const];
}
function isNever(schema) {
  return schema === false || isRecord(schema) && isRecord(schema.not) && Object.keys(schema.not).length === 0;
}
function isUntyped(schema) {
  const stating = ["type", "enum", "const", "$ref", "anyOf", "oneOf", "allOf", "not"];
  return typeof schema === "boolean" || stating.every((keyword) => schema[keyword] === void 0);
}
function targetOf(root, schema) {
  if (typeof schema.$ref !== "string" || !/^#(\/|$)/.test(schema.$ref)) return void 0;
  let target = root;
  for (const part of schema.$ref.split("/").slice(1)) {
    const key = decodeURIComponent(part).replaceAll("~1", "/").replaceAll("~0", "~");
    if (typeof target !== "object" || target === null || !Object.hasOwn(target, key)) return void 0;
    target = Reflect.get(target, key);
  }
  return target;
}
function dereferenced(root, schema) {
  return isRecord(schema) && targetOf(root, schema) || schema;
}
function admitsNull(root, schema, open = []) {
  if (typeof schema === "boolean") return schema;
  if (open.includes(schema) || isNever(schema)) return false;
  const admits = (inner) => admitsNull(root, inner, [...open, schema]);
  const branches = branchesOf(schema);
  return (schema.type === void 0 || typesOf(schema).includes("null")) && (schema.enum === void 0 || listAt(schema, "enum").includes(null)) && (schema.const === void 0 || schema.const === null) && (branches.length === 0 || branches.some(admits)) && listAt(schema, "allOf").every(admits) && admits(targetOf(root, schema) ?? true);
}
function without(schema, ...keywords) {
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => !keywords.includes(keyword)));
}

// runtime/schemas/lean.json
var lean_default = {
  holdsSchemas: [
    "items",
    "prefixItems",
    "additionalItems",
    "contains",
    "additionalProperties",
    "propertyNames",
    "anyOf",
    "oneOf",
    "allOf",
    "then",
    "else",
    "unevaluatedItems",
    "unevaluatedProperties"
  ],
  holdsNamedSchemas: ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"],
  formats: {
    uuid: ["start", "uuid", "end"],
    email: ["start", "email", "end"],
    date: ["start", "date", "end"],
    duration: ["start", "duration", "end"],
    ipv4: ["start", "ipv4", "end"],
    ipv6: ["start", "ipv6", "end"],
    hostname: ["start", "hostname", "end"],
    "date-time": ["start", "date", "minutes", "seconds", "zone", "end"]
  },
  pieces: {
    start: {
      "^": ""
    },
    end: {
      $: ""
    },
    uuid: {
      "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}": "",
      "([0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12})": "",
      "(?:[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[1-8][0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12}|0{8}(?:-0{4}){3}-0{12})": "version 1 to 8",
      "(?:[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[1-8][0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12}|0{8}(?:-0{4}){3}-0{12}|f{8}(?:-f{4}){3}-f{12})": "version 1 to 8",
      "(?:[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[1-8][0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12}|0{8}(?:-0{4}){3}-0{12}|f{8}(?:-f{4}){3}-f{12}|F{8}(?:-F{4}){3}-F{12})": "version 1 to 8",
      "([0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[1-8][0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12}|00000000-0000-0000-0000-000000000000)": "version 1 to 8",
      "([0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[1-8][0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12}|00000000-0000-0000-0000-000000000000|ffffffff-ffff-ffff-ffff-ffffffffffff)": "version 1 to 8",
      "[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-4[0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12}": "version 4",
      "([0-9a-fA-F]{8}-[0-9a-fA-F]{4}-4[0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12})": "version 4",
      "[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-6[0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12}": "version 6",
      "([0-9a-fA-F]{8}-[0-9a-fA-F]{4}-6[0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12})": "version 6",
      "[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-7[0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12}": "version 7",
      "([0-9a-fA-F]{8}-[0-9a-fA-F]{4}-7[0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12})": "version 7"
    },
    email: {
      "(?:[\\w'+-]+\\.)*[\\w'+-]*[\\w+-]@(?:[A-Za-z\\d][A-Za-z\\d-]*\\.)+[A-Za-z]{2,}": "",
      "(?:[\\w+-]+\\.)*[\\w+-]*[\\w+-]@(?:[A-Za-z\\d][A-Za-z\\d-]*\\.)+[A-Za-z]{2,}": "",
      "(?:[A-Za-z0-9_'+\\-]+\\.)*[A-Za-z0-9_'+\\-]*[A-Za-z0-9_+-]@(?:[A-Za-z0-9][A-Za-z0-9\\-]*\\.)+[A-Za-z]{2,}": "",
      "(?!\\.)(?!.*\\.\\.)([A-Za-z0-9_'+\\-\\.]*)[A-Za-z0-9_+-]@([A-Za-z0-9][A-Za-z0-9\\-]*\\.)+[A-Za-z]{2,}": "",
      "[\\w+-]+(?:\\.[\\w+-]+)*@[A-Za-z\\d]+(?:[.-][A-Za-z\\d]+)*\\.[A-Za-z]{2,}": ""
    },
    date: {
      "(?:\\d{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)|(?:\\d\\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)-02-29)": "",
      "(?:(?:\\d\\d[2468][048]|\\d\\d[13579][26]|\\d\\d0[48]|[02468][048]00|[13579][26]00)-02-29|\\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\\d|30)|(?:02)-(?:0[1-9]|1\\d|2[0-8])))": "",
      "\\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\\d|3[01])": ""
    },
    minutes: {
      "T(?:[01]\\d|2[0-3]):[0-5]\\d": "",
      "T(?:(?:[01]\\d|2[0-3]):[0-5]\\d": "",
      "[T ](?:[01]\\d|2[0-3]):[0-5]\\d": ""
    },
    seconds: {
      ":[0-5]\\d(?:\\.\\d+)?": "",
      "(?::[0-5]\\d(?:\\.\\d+)?)?": "",
      ":[0-5]\\d(?:\\.\\d{1,9})?": "",
      ":[0-5]\\d": "whole seconds",
      ":[0-5]\\d\\.\\d{3}": "seconds with 3 decimals",
      ":[0-5]\\d\\.\\d{6}": "seconds with 6 decimals",
      ":[0-5]\\d\\.\\d{9}": "seconds with 9 decimals"
    },
    zone: {
      Z: "UTC, ending in Z",
      "(?:Z))": "UTC, ending in Z",
      "(?:Z|[+-](?:[01]\\d|2[0-3]):[0-5]\\d)": "",
      "(?:Z|([+-](?:[01]\\d|2[0-3]):[0-5]\\d)))": "",
      "(?:Z|[+-]\\d\\d:?\\d\\d)": "",
      "(?:Z|[+-](?:[01]\\d|2[0-3])(?::?[0-5]\\d)?)": ""
    },
    duration: {
      "P(?:\\d+W|(?=\\d|T\\d)(?:\\d+Y)?(?:\\d+M)?(?:\\d+D)?(?:T(?=\\d)(?:\\d+H)?(?:\\d+M)?(?:\\d+(?:[.,]\\d+)?S)?)?)": "",
      "P(?:(\\d+W)|(?!.*W)(?=\\d|T\\d)(\\d+Y)?(\\d+M)?(\\d+D)?(T(?=\\d)(\\d+H)?(\\d+M)?(\\d+([.,]\\d+)?S)?)?)": ""
    },
    ipv4: {
      "(?:(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)\\.){3}(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)": "",
      "(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9][0-9]|[0-9])\\.){3}(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9][0-9]|[0-9])": ""
    },
    ipv6: {
      "(?:(?:[0-9a-fA-F]{1,4}:){7}[0-9a-fA-F]{1,4}|(?!(?::*[0-9a-fA-F]+(?![0-9a-fA-F])){8})(?:[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{1,4})*)?::(?:[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{1,4})*)?)": "no dotted part",
      "(([0-9a-fA-F]{1,4}:){7}[0-9a-fA-F]{1,4}|([0-9a-fA-F]{1,4}:){1,7}:|([0-9a-fA-F]{1,4}:){1,6}:[0-9a-fA-F]{1,4}|([0-9a-fA-F]{1,4}:){1,5}(:[0-9a-fA-F]{1,4}){1,2}|([0-9a-fA-F]{1,4}:){1,4}(:[0-9a-fA-F]{1,4}){1,3}|([0-9a-fA-F]{1,4}:){1,3}(:[0-9a-fA-F]{1,4}){1,4}|([0-9a-fA-F]{1,4}:){1,2}(:[0-9a-fA-F]{1,4}){1,5}|[0-9a-fA-F]{1,4}:((:[0-9a-fA-F]{1,4}){1,6})|:((:[0-9a-fA-F]{1,4}){1,7}|:))": "no dotted part"
    },
    hostname: {
      "(?=.{1,253}\\.?$)[A-Za-z\\d](?:[A-Za-z\\d-]{0,61}[A-Za-z\\d])?(?:\\.[A-Za-z\\d](?:[A-Za-z\\d-]{0,61}[A-Za-z\\d])?)*\\.?": "",
      "(?=.{1,253}\\.?$)[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?(?:\\.[a-zA-Z0-9](?:[-0-9a-zA-Z]{0,61}[0-9a-zA-Z])?)*\\.?": ""
    }
  }
};

// runtime/schemas/lean.ts
var FORMATS = lean_default.formats;
var PIECES = lean_default.pieces;
var forms = /* @__PURE__ */ new WeakMap();
function leanSchema(schema) {
  return cached(forms, schema, () => lean(schema));
}
function lean(schema) {
  if (Array.isArray(schema)) return withChanges(schema, lean);
  if (!isRecord(schema)) return schema;
  return withChanges(withoutFormatPattern(schema), (value, keyword) => {
    if (lean_default.holdsNamedSchemas.includes(keyword) && isRecord(value)) return withChanges(value, lean);
    return lean_default.holdsSchemas.includes(keyword) ? lean(value) : value;
  });
}
function withChanges(holder, change) {
  let result = holder;
  for (const [key, value] of Object.entries(holder)) {
    const changed = change(value, key);
    if (changed !== value)
      result = Array.isArray(result) ? result.with(Number(key), changed) : { ...result, [key]: changed };
  }
  return result;
}
function withoutFormatPattern(node) {
  const pieces = typeof node.format === "string" && own(FORMATS, node.format);
  if (!pieces) return node;
  const parts = listAt(node, "allOf");
  const bareParts = parts.filter(isRecord).filter((part) => Object.keys(without(part, "pattern", "type")).length === 0);
  for (const holder of [node, ...bareParts]) {
    const notes = typeof holder.pattern === "string" && notesOn(holder.pattern, pieces)?.join(", ");
    if (typeof notes !== "string") continue;
    const allOf2 = parts.filter((part) => part !== holder);
    const rest = holder === node ? without(node, "pattern") : allOf2.length > 0 ? { ...node, allOf: allOf2 } : without(node, "allOf");
    return notes ? { ...rest, description: node.description ? `${node.description} (${notes})` : notes } : rest;
  }
  return node;
}
function notesOn(pattern, [piece, ...later]) {
  if (piece === void 0) return pattern === "" ? [] : void 0;
  for (const [spelling, note] of Object.entries(PIECES[piece] ?? {})) {
    const others = pattern.startsWith(spelling) && notesOn(pattern.slice(spelling.length), later);
    if (others) return note ? [note, ...others] : others;
  }
  return void 0;
}

// runtime/schemas/subschemas.ts
var HOLDS_SCHEMAS = [
  ...["items", "prefixItems", "additionalItems", "contains", "additionalProperties", "propertyNames"],
  ...["anyOf", "oneOf", "allOf", "not", "if", "then", "else", "unevaluatedItems", "unevaluatedProperties"]
];
var HOLDS_NAMED_SCHEMAS = [
  "properties",
  "patternProperties",
  "$defs",
  "definitions",
  "dependentSchemas",
  "dependencies"
];
function rewriteAll(schema, rewrite) {
  const child = (value) => {
    if (Array.isArray(value)) return value.map(child);
    return isRecord(value) ? rewriteAll(value, rewrite) : value;
  };
  const entries = Object.entries(rewrite(schema)).map(([keyword, value]) => {
    if (HOLDS_NAMED_SCHEMAS.includes(keyword) && isRecord(value)) {
      return [keyword, Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, child(inner)]))];
    }
    return [keyword, HOLDS_SCHEMAS.includes(keyword) ? child(value) : value];
  });
  return Object.fromEntries(entries);
}

// runtime/schemas/unions.ts
function hasDiscriminant(root, branches) {
  const objects = branches.map((branch) => dereferenced(root, branch));
  if (!objects.every(isRecord)) return false;
  return listAt(objects[0] ?? {}, "required").some((name) => {
    const tags = objects.map((object) => {
      const field = new Map(entriesAt(object, "properties")).get(name);
      if (!isRecord(field) || !listAt(object, "required").includes(name)) return [];
      return literalsOf(field);
    });
    return tags.every((values) => values.length > 0) && new Set(tags.flat()).size === tags.flat().length;
  });
}
function summaryOf(root) {
  const reached = new Set(branchesOf(root));
  const objects = [];
  for (const branch of reached) {
    if (!isRecord(branch)) continue;
    if (typesOf(branch).includes("object")) objects.push(branch);
    else for (const inner of [targetOf(root, branch) ?? false, ...branchesOf(branch)]) reached.add(inner);
  }
  const declared = objects.map((object) => new Map(entriesAt(object, "properties")));
  const names = [...new Set(declared.flatMap((fields) => [...fields.keys()]))];
  const merged2 = (name) => {
    const fields = objects.flatMap(
      (object, at) => declared[at]?.get(name) ?? (schemaAt(object, "additionalProperties") || [])
    );
    return anyOf([...new Map(fields.map((field) => [JSON.stringify(field), field])).values()]);
  };
  const isCommon = (name) => objects.every((it) => listAt(it, "required").includes(name));
  const required = names.filter(isCommon);
  const isClosed = objects.length > 0 && objects.every((it) => it.additionalProperties === false && !it.patternProperties);
  return {
    type: "object",
    properties: Object.fromEntries(names.map((name) => [name, merged2(name)])),
    ...required.length > 0 && { required },
    ...isClosed && { additionalProperties: false }
  };
}
function summarisesBranches(root) {
  const isComplete = (branch, depth) => {
    if (!isRecord(branch) || depth > 8) return false;
    const inner = branch.$ref === void 0 ? branchesOf(branch) : [targetOf(root, branch) ?? true];
    if (inner.length > 0) return inner.every((schema) => isComplete(schema, depth + 1));
    const required = listAt(branch, "required");
    return branch.type === "object" && branch.additionalProperties !== void 0 && listAt(root, "required").every((name) => required.includes(name));
  };
  const branches = branchesOf(root);
  if (branches.length === 0) return false;
  if (branches.every((branch) => isComplete(branch, 0))) return true;
  const fieldsOf = ({ properties, required, additionalProperties }) => JSON.stringify([properties, required, additionalProperties]);
  return fieldsOf(root) === fieldsOf(summaryOf(root));
}
function anyOf(schemas) {
  return schemas.length === 1 && schemas[0] !== void 0 ? schemas[0] : { anyOf: schemas };
}

// runtime/validation/kinds.ts
var KINDS = ["string", "number", "boolean", "array", "object", "null"];
function kindOf(value) {
  if (typeof value === "object") return value === null ? "null" : Array.isArray(value) ? "array" : "object";
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : typeof value;
}

// runtime/providers/notes.ts
function withNotes(schema, notes) {
  if (notes.length === 0) return schema;
  const text = notes.map(([keyword, value]) => `${keyword}: ${keyword === "pattern" ? value : JSON.stringify(value)}`);
  return { ...schema, description: `${schema.description ?? ""} (${text.join(", ")})`.trimStart() };
}

// runtime/providers/openapi.ts
var KEPT = {
  string: ["minLength", "maxLength", "pattern"],
  number: ["minimum", "maximum"],
  integer: ["minimum", "maximum"]
};
var NOTED = [
  ...["exclusiveMinimum", "exclusiveMaximum", "multipleOf", "uniqueItems", "minProperties", "maxProperties"],
  ...["propertyNames", "dependentRequired", "contains", "not", "default", "deprecated", "examples"]
];
var STRIPPED_NAMES = ["strict", "additionalProperties", "$schema"];
var MAX_UNROLLING = 2;
var MAX_EXPANSIONS = 200;
function openApiForm(root) {
  const writer = new Writer(root);
  return { ...writer.form(root, []), root, encodings: writer.encodings };
}
var Writer = class {
  constructor(root) {
    this.root = root;
  }
  root;
  encodings = [];
  /** The targets of the references that are being written out. */
  #open = [];
  #expansions = 0;
  form(schema, path) {
    if (typeof schema === "boolean") return this.#text({}, path, "Any JSON value");
    const target = targetOf(this.root, schema);
    if (target !== void 0) return this.#reference(schema, target, path);
    if (schema.allOf !== void 0) return this.form(merged(without(schema, "allOf"), ...listAt(schema, "allOf")), path);
    const types = typesOf(schema);
    const values = literalsOf(schema);
    const kinds = types.length > 0 ? types : [...new Set(values.map(kindOf))];
    if (branchesOf(schema).length > 0) return this.#union(schema, this.#branches(schema), path);
    if (kinds.length > 1) {
      const ofType = (type2) => ({ ...without(schema, "description"), type: type2 });
      return this.#union(schema, kinds.map(ofType), path);
    }
    const [type = schema.properties && "object"] = kinds;
    if (type === "object") return this.#object(schema, path);
    if (type === "array") return this.#array(schema, path);
    return typeof type === "string" ? { schema: scalar(schema, type, values) } : this.#text(schema, path, "Any JSON value");
  }
  #reference(schema, target, path) {
    const name = String(schema.$ref).split("/").at(-1)?.replace("#", "Input");
    const depth = this.#open.filter((open) => open === target).length;
    if (depth >= MAX_UNROLLING) return this.#text(schema, path, `Another ${name}, shaped like the one around it`);
    if (++this.#expansions > MAX_EXPANSIONS) return this.#text(schema, path, `A ${name}`);
    this.#open.push(target);
    const form = this.form(merged({ title: name, ...without(schema, "$ref") }, target), path);
    this.#open.pop();
    return form;
  }
  #text(schema, path, what) {
    this.encodings.push({ path, how: "this value as JSON text" });
    const description = `${schema.description ?? ""} (${what}, written as JSON text)`.trimStart();
    return { schema: { type: "string", description }, decode: parsed };
  }
  /** What stands beside the branches holds for each of them. */
  #branches(schema) {
    const shared = without(schema, "anyOf", "oneOf", "description", "title", "$defs", "definitions", ...NOTED);
    const isBare = Object.keys(shared).length === 0 || summarisesBranches({ ...schema, $defs: this.root.$defs });
    return branchesOf(schema).filter((it) => !isNever(it)).map((branch) => isBare ? branch : merged(shared, branch));
  }
  /** Gemini takes no other keyword beside `anyOf`, so the branches get the description. */
  #union(union, schemas, path) {
    const branches = schemas.map((original) => ({ original, ...this.form(original, path) }));
    const written = branches.flatMap(alternativesOf);
    const [first = { type: "null" }, ...others] = written.filter(({ type }) => type !== "null");
    const description = [annotated({}, union).description, first.description].filter(Boolean).join(" ");
    const isNullable = first.type !== "null" && written.some(({ type }) => type === "null");
    const head = { ...first, ...description && { description }, ...isNullable && { nullable: true } };
    const schema = others.length > 0 ? { anyOf: [head, ...others] } : head;
    if (!branches.some(({ decode: decode2 }) => decode2)) return { schema };
    const ordered = branches.toSorted((left, right) => Number(!left.decode) - Number(!right.decode));
    const decode = (value, fits) => {
      const readings = ordered.map(({ original, decode: decode2 }) => ({ original, read: decode2 ? decode2(value, fits) : value }));
      const best = readings.find(({ original, read }) => fits(original, read)) ?? readings.find(({ read }) => read !== value);
      return best ? best.read : value;
    };
    return { schema, decode };
  }
  #array(schema, path) {
    const prefix = listAt(schema, "prefixItems");
    const rest = schemaAt(schema, "items") ?? true;
    const isClosed = isNever(rest) || Number(schema.maxItems) <= prefix.length;
    const forms3 = [...prefix, ...isClosed ? [] : [rest]].map((element) => this.form(element, [...path, "element"]));
    const written = forms3.flatMap(alternativesOf);
    const [only = { type: "string" }, ...others] = new Map(written.map((it) => [JSON.stringify(it), it])).values();
    const maxItems = isClosed ? Math.min(prefix.length, Number(schema.maxItems ?? prefix.length)) : schema.maxItems;
    const bounds = present({ minItems: schema.minItems, maxItems });
    const array = annotated(
      { type: "array", items: others.length > 0 ? { anyOf: [only, ...others] } : only, ...bounds },
      schema
    );
    const order = forms3.map((form) => form.schema.type ?? "any of the items");
    const decode = (value, fits) => Array.isArray(value) ? value.map((it, at) => decodedBy(forms3[at] ?? forms3.at(-1), it, fits)) : value;
    return {
      schema: prefix.length > 0 && others.length > 0 ? withNotes(array, [["in this order", order]]) : array,
      decode: forms3.some((form) => form.decode) ? decode : void 0
    };
  }
  #object(schema, path) {
    const declared = entriesAt(schema, "properties").filter(([, field]) => !isNever(field));
    const entries = this.#entries(schema, path, declared.length === 0);
    if (declared.length === 0 && path.length > 0) return entries ?? this.#text(schema, path, "An object with no fields");
    const taken = /* @__PURE__ */ new Set([...declared.map(([name]) => name), ...STRIPPED_NAMES]);
    const spare = (name) => taken.has(name) ? spare(`${name}_`) : name;
    const fields = new Map(
      declared.map(([name, field]) => {
        const sent = STRIPPED_NAMES.includes(name) ? spare(name.replace("$", "")) : name;
        if (sent !== name) this.encodings.push({ path: [...path, { field: name }], how: `this field as \`${sent}\`` });
        return [sent, { name, ...this.form(field, [...path, { field: name }]) }];
      })
    );
    const others = spare("otherFields");
    const properties = [...fields, ...entries ? [[others, entries]] : []].map(([sent, it]) => [
      sent,
      it.schema
    ]);
    const required = [...fields].flatMap(
      ([sent, { name }]) => listAt(schema, "required").includes(name) ? [sent] : []
    );
    const object = {
      type: "object",
      properties: Object.fromEntries(properties),
      ...required.length > 0 && { required }
    };
    const decode = (value, fits) => {
      if (!isRecord(value)) return value;
      const members = Object.entries(value).flatMap(([sent, member]) => {
        const map = sent === others && decodedBy(entries, member, fits);
        if (entries && isRecord(map)) return Object.entries(map).filter(([name]) => !Object.hasOwn(value, name));
        return [[fields.get(sent)?.name ?? sent, decodedBy(fields.get(sent), member, fits)]];
      });
      return Object.fromEntries(members);
    };
    const isEncoded = entries || [...fields].some(([sent, field]) => field.decode || field.name !== sent);
    return { schema: annotated(object, schema), decode: isEncoded ? decode : void 0 };
  }
  /** The fields that are not declared, if any are allowed. Without `additionalProperties`, only a nested object with no fields is open. */
  #entries(schema, path, isBare) {
    const patterns = entriesAt(schema, "patternProperties");
    const other = schemaAt(schema, "additionalProperties") ?? (isBare && path.length > 0);
    const [only, ...more] = [...patterns.map(([, value2]) => value2), other].filter((value2) => !isNever(value2));
    if (only === void 0) return void 0;
    this.encodings.push({ path, how: "this object's open keys as a list of entries" });
    const value = this.form(more.length > 0 ? { anyOf: [only, ...more] } : only, [...path, "entry"]);
    const key = { type: "string", ...isNever(other) && { pattern: patterns.map(([it]) => it).join("|") } };
    const items = { type: "object", properties: { key, value: value.schema }, required: ["key", "value"] };
    const isEntry = (it) => isRecord(it) && typeof it.key === "string" && "value" in it;
    return {
      schema: isBare ? annotated({ type: "array", items }, schema) : { type: "array", items },
      decode: (list, fits) => Array.isArray(list) && list.every(isEntry) ? Object.fromEntries(list.map((it) => [it.key, decodedBy(value, it.value, fits)])) : list
    };
  }
};
function scalar(schema, type, values) {
  const own2 = values.filter((value) => kindOf(value) === (type === "integer" ? "number" : type));
  const isEnum = type === "string" && own2.length > 0 && !own2.includes("");
  const isDate = type === "string" && !isEnum && schema.format === "date-time";
  const kept = present(Object.fromEntries((KEPT[type] ?? []).map((keyword) => [keyword, schema[keyword]])));
  const written = {
    type,
    ...kept,
    ...isEnum && { format: "enum", enum: own2 },
    ...isDate && { format: "date-time" }
  };
  const notes = present({
    "one of": isEnum || own2.length === 0 ? void 0 : own2,
    format: isDate ? void 0 : schema.format
  });
  return withNotes(annotated(written, schema), Object.entries(notes));
}
function annotated(written, original) {
  const { title, description } = original;
  const notes = NOTED.filter((keyword) => original[keyword] !== void 0).map((it) => [it, original[it]]);
  return withNotes({ ...written, ...present({ title, description }) }, notes);
}
function merged(...parts) {
  const objects = parts.filter(isRecord);
  const [first, ...later] = objects.flatMap(({ pattern }) => pattern ?? []);
  const properties = objects.flatMap((part) => entriesAt(part, "properties"));
  const required = [...new Set(objects.flatMap((part) => listAt(part, "required")))];
  const references = objects.filter(({ $ref }) => $ref !== void 0).slice(1);
  const allOf2 = [...references.map(({ $ref }) => ({ $ref })), ...objects.flatMap((part) => listAt(part, "allOf"))];
  const whole = {
    ...Object.fromEntries(objects.toReversed().flatMap((part) => Object.entries(part))),
    ...properties.length > 0 && { properties: Object.fromEntries(properties) },
    ...required.length > 0 && { required },
    ...allOf2.length > 0 && { allOf: allOf2 },
    ...present({ pattern: first })
  };
  return withNotes(
    whole,
    later.map((pattern) => ["pattern", pattern])
  );
}
function alternativesOf({ schema }) {
  return schema.anyOf ? listAt(schema, "anyOf") : [schema];
}
function decodedBy(form, value, fits) {
  return form?.decode ? form.decode(value, fits) : value;
}
function parsed(value) {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}
function present(fields) {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== void 0));
}

// runtime/providers/patterns.ts
var TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\(\?<?[=!]/gs;
var IS_FEATURE = {
  lookaround: (token) => token.startsWith("("),
  "a back reference": (token) => /^\\[1-9k]/.test(token),
  "a word boundary": (token) => /^\\[bB]/.test(token),
  // It may stand in a class too.
  "a Unicode property": (token) => token.match(/\\./gs)?.some((it) => /p/i.test(it)) === true
};
function refusedFeature({ refusedInPatterns }, pattern) {
  const tokens = typeof pattern === "string" && pattern.match(TOKEN) || [];
  return refusedInPatterns?.find((feature) => tokens.some(IS_FEATURE[feature]));
}
function withoutRefusedPatterns(rules, node) {
  const parts = listAt(node, "allOf");
  const isPattern = (part) => isRecord(part) && Object.keys(without(part, "type")).join() === "pattern";
  const mustFold = rules.strict?.refusedKeywords.includes("allOf") && parts.length > 0 && parts.every(isPattern);
  const patterns = [node, ...mustFold ? parts.filter(isPattern) : []].flatMap(({ pattern }) => pattern ?? []);
  const kept = patterns.find((pattern) => !refusedFeature(rules, pattern));
  const moved = patterns.filter((pattern) => pattern !== kept).map((pattern) => ["pattern", pattern]);
  if (moved.length === 0 && !mustFold) return node;
  const bare = without(node, "pattern", ...mustFold ? ["allOf"] : []);
  return withNotes(kept === void 0 ? bare : { ...bare, pattern: kept }, moved);
}

// runtime/providers/records.ts
var REFERENCE_INTO_MAP = /"\$ref":"[^"]*\/(?:additionalProperties|propertyNames)/;
var forms2 = /* @__PURE__ */ new WeakMap();
function withKeysListed(root) {
  return cached(
    forms2,
    root,
    () => REFERENCE_INTO_MAP.test(JSON.stringify(root)) ? root : rewriteAll(root, (node) => asFields(root, node))
  );
}
function asFields(root, node) {
  const keys = isRecord(node.propertyNames) ? keysIn(root, node.propertyNames) : void 0;
  const hasOwnFields = entriesAt(node, "properties").length > 0 || node.patternProperties !== void 0;
  if (!keys || hasOwnFields) return node;
  const value = schemaAt(node, "additionalProperties") ?? {};
  const properties = Object.fromEntries(keys.map((key) => [key, value]));
  return { ...without(node, "propertyNames"), properties, additionalProperties: false };
}
function keysIn(root, names) {
  const target = targetOf(root, names);
  const listing = isRecord(target) && Object.keys(names).length === 1 ? target : names;
  const saysMore = Object.keys(without(listing, "type", "enum", "const", "description", "title")).length > 0;
  const keys = literalsOf(listing);
  return !saysMore && keys.length > 0 && isStringArray(keys) ? keys : void 0;
}

// runtime/providers/strict.ts
var NOTES = ["default", "deprecated", "examples", "format", "contentEncoding", "contentMediaType"];
function strictNode(strict, root, original) {
  let node = uniformTuple(notesInDescription(strict, original));
  if (node.oneOf !== void 0 && node.anyOf === void 0 && hasDiscriminant(root, listAt(node, "oneOf"))) {
    node = { ...without(node, "oneOf"), anyOf: node.oneOf };
  }
  if (node.anyOf !== void 0 && summarisesBranches({ ...node, $defs: root.$defs })) {
    node = without(node, "type", "properties", "required", "additionalProperties");
  }
  if (node.$ref !== void 0 && node.anyOf === void 0 && Object.keys(node).length > 1) {
    node = { anyOf: [{ $ref: node.$ref }], ...without(node, "$ref") };
  }
  return typesOf(node).includes("object") && node.properties !== void 0 ? closedObject(strict, root, node) : node;
}
function notesInDescription(strict, node) {
  const isNote = (keyword) => node[keyword] !== void 0 && !(keyword === "format" && strict.formats.includes(String(node.format)));
  const keywords = NOTES.filter(isNote);
  return withNotes(
    without(node, ...keywords),
    keywords.map((keyword) => [keyword, node[keyword]])
  );
}
function uniformTuple(node) {
  if (!typesOf(node).includes("array")) return node;
  const prefix = listAt(node, "prefixItems");
  const isClosed = isNever(node.items) || Number(node.maxItems) <= prefix.length;
  if (prefix.length === 0 && !isClosed) return node;
  const [first = { type: "null" }, ...rest] = isClosed ? prefix : [...prefix, node.items ?? true];
  if (rest.some((element) => JSON.stringify(element) !== JSON.stringify(first))) return node;
  return { ...without(node, "prefixItems"), items: first, ...isClosed && { maxItems: closedLength(node) } };
}
function closedLength(node) {
  return Math.min(listAt(node, "prefixItems").length, Number(node.maxItems ?? Number.POSITIVE_INFINITY));
}
function closedObject(strict, root, node) {
  const required = new Set(listAt(node, "required"));
  const fields = entriesAt(node, "properties").filter(([name, field]) => required.has(name) || !isNever(field));
  const closed = { ...node, additionalProperties: node.additionalProperties ?? false };
  if (!strict.nullForAbsent) return { ...closed, properties: Object.fromEntries(fields) };
  return {
    ...closed,
    properties: Object.fromEntries(
      fields.map(([name, field]) => [name, required.has(name) || admitsNull(root, field) ? field : orNull(field)])
    ),
    required: [.../* @__PURE__ */ new Set([...fields.map(([name]) => name), ...required])]
  };
}
function orNull(field) {
  if (typeof field === "boolean") return field;
  const outer = ["description", "default", "deprecated"].filter((keyword) => field[keyword] !== void 0);
  const inner = without(field, ...outer);
  const branches = Object.keys(inner).join() === "anyOf" ? listAt(inner, "anyOf") : [inner];
  return {
    anyOf: [...branches, { type: "null" }],
    ...Object.fromEntries(outer.map((keyword) => [keyword, field[keyword]]))
  };
}

// runtime/providers/convert.ts
var WRAPPER = "input";
function convertSchema(rules, schema) {
  if (rules.isOpenApi) return structuredClone(openApiFormOf(rules, schema).schema);
  const { strict } = rules;
  const source = leanSchema(strict || rules.refusesPropertyNames ? withKeysListed(schema) : schema);
  let root = rewriteAll(objectRoot(rules, source), (node) => withoutRefusedPatterns(rules, node));
  if (strict) {
    const before = root;
    root = rewriteAll(without(root, "$schema"), (node) => strictNode(strict, before, node));
  }
  if (rules.refusesPropertyNames && !strict) root = rewriteAll(root, withoutPropertyNames);
  if (rules.needsFieldTypes) root = rewriteAll(root, withFieldTypes);
  return rewriteAll(root, rules.needsItems && !strict ? withItems : (node) => node);
}
var openApiForms = /* @__PURE__ */ new WeakMap();
function openApiFormOf(rules, schema) {
  return cached(openApiForms, schema, () => openApiForm(objectRoot(rules, leanSchema(withKeysListed(schema)))));
}
function objectRoot(rules, schema) {
  return needsWrapper(rules, schema) ? wrapped(schema) : { type: "object", ...inlinedRoot(schema) };
}
function needsWrapper(rules, schema) {
  const root = inlinedRoot(schema);
  return rules.refusedAtRoot.some((keyword) => root[keyword] !== void 0);
}
function inlinedRoot(schema) {
  const target = targetOf(schema, schema);
  return isRecord(target) ? { ...target, ...without(schema, "$ref") } : schema;
}
function wrapped(schema) {
  const summary = summarisesBranches(schema) ? ["type", "properties", "required", "additionalProperties"] : [];
  let name = "Input";
  while (entriesAt(schema, "$defs").some(([taken]) => taken === name)) name += "_";
  let isReferenced = false;
  const moved = rewriteAll(without(schema, ...summary), (node) => {
    if (typeof node.$ref !== "string" || !/^#($|\/(?!\$defs\/|definitions\/))/.test(node.$ref)) return node;
    isReferenced = true;
    return { ...node, $ref: `#/$defs/${name}${node.$ref.slice(1)}` };
  });
  const input = without(moved, "$schema", "$defs", "definitions");
  const definitions = [...entriesAt(moved, "$defs"), ...isReferenced ? [[name, input]] : []];
  return {
    type: "object",
    properties: { [WRAPPER]: isReferenced ? { $ref: `#/$defs/${name}` } : input },
    required: [WRAPPER],
    additionalProperties: false,
    ...definitions.length > 0 && { $defs: Object.fromEntries(definitions) },
    ...moved.definitions !== void 0 && { definitions: moved.definitions }
  };
}
function withoutPropertyNames(node) {
  if (node.propertyNames === void 0) return node;
  const names = without(Object(node.propertyNames), "type");
  return withNotes(without(node, "propertyNames"), Object.keys(names).length > 0 ? [["keys", names]] : []);
}
function withFieldTypes(node) {
  const fields = entriesAt(node, "properties");
  if (!fields.some(([, field]) => isUntyped(field))) return node;
  const typed = fields.map(([name, field]) => [
    name,
    field && isUntyped(field) ? { type: [...KINDS], items: {}, ...field !== true && field } : field
  ]);
  return { ...node, properties: Object.fromEntries(typed) };
}
function withItems(node) {
  if (!typesOf(node).includes("array") || node.items !== void 0 && typeof node.items !== "boolean") return node;
  return { ...node, items: {}, ...node.items === false && { maxItems: closedLength(node) } };
}

// runtime/providers/places.ts
function childrenOf(root, schema) {
  const required = new Set(listAt(schema, "required"));
  const same = [targetOf(root, schema), ...branchesOf(schema), ...listAt(schema, "allOf")];
  const prefix = [...listAt(schema, "prefixItems"), ...listAt(schema, "items")];
  const elements = Number(schema.maxItems) <= prefix.length ? prefix : [...prefix, schemaAt(schema, "items")];
  const entries = [
    ...entriesAt(schema, "patternProperties").map(([, inner]) => inner),
    schemaAt(schema, "additionalProperties")
  ];
  return [
    ...same.flatMap((inner) => inner ? [{ schema: inner }] : []),
    ...entriesAt(schema, "properties").map(([field, inner]) => ({
      schema: inner,
      step: { field },
      optional: !required.has(field)
    })),
    ...elements.flatMap((inner) => inner ? [{ schema: inner, step: "element" }] : []),
    ...entries.flatMap((inner) => inner ? [{ schema: inner, step: "entry", optional: true }] : [])
  ];
}
function placesOf(root) {
  const places = [];
  const followed = /* @__PURE__ */ new Set([root]);
  const visit = (place) => {
    places.push(place);
    if (typeof place.schema === "boolean") return;
    const target = targetOf(root, place.schema);
    for (const child of childrenOf(root, place.schema)) {
      if (child.schema === target) {
        if (followed.has(target)) continue;
        followed.add(target);
      }
      const path = child.step ? [...place.path, child.step] : place.path;
      visit({ ...child, path, level: place.level + (child.step && child.step !== "element" ? 1 : 0) });
    }
  };
  visit({ schema: root, path: [], level: 0 });
  return places;
}

// runtime/providers/findings.ts
function toolFindings(rules, tool, original, converted) {
  const isWrapped = needsWrapper(rules, original);
  const places = placesOf(converted);
  const inConverted = [
    ...places.flatMap((place) => fieldNameFindings(rules, place)),
    ...places.flatMap((place) => rules.strict ? strictFindings(rules, rules.strict, converted, place) : []),
    ...recursionFindings(rules, converted, places),
    ...sizeFindings(rules, places),
    ...rules.isOpenApi ? encodingFindings(rules, original) : []
  ];
  const findings = [
    ...toolNameFindings(rules, tool),
    ...rootFindings(rules, original, converted),
    ...inConverted.map((finding) => isWrapped ? { ...finding, path: finding.path.slice(1) } : finding),
    ...absenceFindings(rules, original),
    ...patternFindings(rules, original)
  ];
  const distinct = new Map(findings.map((finding) => [JSON.stringify(finding), { ...finding, tool }]));
  return [...distinct.values()];
}
function listFindings(rules, converted) {
  const help = "withhold some with `tools: { deny: [...] }`, or move them to a subagent";
  const findings = [];
  if (converted.length > (rules.maxTools ?? Number.POSITIVE_INFINITY)) {
    const message = `${rules.title} takes at most ${rules.maxTools} tools in a request, and there are ${converted.length}`;
    findings.push(error("tool-count", [], message, help));
  }
  const limits = rules.strict?.perRequest;
  if (!limits) return findings;
  const fields = converted.flatMap(placesOf).filter((place) => isRecord(place.step));
  const isUnion = ({ schema }) => isRecord(schema) && (branchesOf(schema).length > 1 || typesOf(schema).length > 1);
  const counts = [
    ["optional fields", fields.filter((place) => place.optional).length, limits.optionalFields],
    ["fields of union type", fields.filter(isUnion).length, limits.unionFields]
  ];
  for (const [what, count, limit] of counts.filter(([, count2, limit2]) => count2 > limit2)) {
    const message = `${rules.title} takes at most ${limit} ${what} in a request, and these tools have ${count}`;
    findings.push(error("size", [], message, "simplify the inputs, offer fewer tools, or use the non-strict format"));
  }
  return findings;
}
function deferralFindings({ title, toolSearch }, tools) {
  if (toolSearch || !tools.some(({ deferred }) => deferred)) return [];
  const message = `this format of ${title} has no search for tools, so those in \`tools.defer\` are sent whole`;
  return [warning("defer", [], message, "the formats `anthropic` and `openai-responses` have one")];
}
function error(rule2, path, message, help) {
  return { rule: rule2, severity: "error", path, message, help };
}
function warning(rule2, path, message, help) {
  return { rule: rule2, severity: "warning", path, message, help };
}
function toolNameFindings({ title, toolName }, tool) {
  if (toolName.pattern.test(tool)) return [];
  return [error("name", [], `${title} refuses the tool name \`${tool}\``, `rename the file: use ${toolName.inWords}`)];
}
function rootFindings(rules, original, converted) {
  if (converted.type !== "object") {
    return [error("root", [], `${rules.title} takes only an object as a tool's input`, "put the value in a field")];
  }
  if (!needsWrapper(rules, original)) return [];
  const message = `${rules.title} refuses a union at the root, so it is sent under a field named \`${WRAPPER}\``;
  const help = "toolc's adapters and `restoreArguments` undo this; for any other caller, put the union in a field";
  return [warning("root", [], message, help)];
}
function fieldNameFindings({ title, fieldName }, { step, path }) {
  if (!fieldName || typeof step !== "object" || fieldName.pattern.test(step.field)) return [];
  const isParameter = path.length === 1;
  const message = `${title} ${isParameter ? "refuses" : "may refuse"} the field name \`${step.field}\``;
  const help = `rename the field: use ${fieldName.inWords}`;
  return [isParameter ? error("name", path, message, help) : warning("name", path, message, help)];
}
function strictFindings(rules, strict, root, place) {
  const { schema, path } = place;
  const refuses = (what, help) => error("keyword", path, `${rules.title} refuses ${what}`, `${help}, or use the non-strict format`);
  if (place.step === "entry" && isUntyped(schema)) return [];
  if (isNever(schema)) return [refuses("a type with no values", "remove the field")];
  if (typeof schema === "boolean" || isUntyped(schema)) {
    return [refuses("a value of no stated type, such as `unknown` or `any`", "give it a type")];
  }
  const findings = strict.refusedKeywords.filter((keyword) => schema[keyword] !== void 0).map((keyword) => refuses(`the keyword \`${keyword}\``, "check that inside the tool"));
  const isMap = schema.additionalProperties !== false || schema.patternProperties || schema.propertyNames;
  if (typesOf(schema).includes("object")) {
    const declared = new Set(entriesAt(schema, "properties").map(([name]) => name));
    if (isMap || listAt(schema, "required").some((name) => !declared.has(name))) {
      findings.push(refuses("an object with open keys", "list the keys, take an array of `{ key, value }`"));
    } else if (schema.anyOf !== void 0) {
      findings.push(refuses("an object that is also a union", "write each branch as a whole object"));
    }
  }
  if (schema.prefixItems !== void 0 || Array.isArray(schema.items)) {
    findings.push(refuses("a tuple of mixed types", "take an object with a field for each element"));
  } else if (typesOf(schema).includes("array") && schema.items === void 0) {
    findings.push(refuses("an array of no stated type", "give its elements a type"));
  }
  if (schema.$ref !== void 0 && targetOf(root, schema) === void 0) {
    findings.push(refuses("a reference to another document", "write the type in place"));
  }
  if (Number(schema.minItems) > (strict.maxMinItems ?? Number.POSITIVE_INFINITY)) {
    findings.push(refuses(`\`minItems\` above ${strict.maxMinItems}`, "check the length inside the tool"));
  }
  const [values, limit] = [listAt(schema, "enum"), strict.longEnum];
  if (limit && values.length > limit.values && values.join("").length > limit.characters) {
    const what = `an enum of over ${limit.values} values that has over ${limit.characters} characters`;
    findings.push({ ...refuses(what, "take a string and check it inside the tool"), rule: "size" });
  }
  return findings;
}
function patternFindings(rules, original) {
  const help = "toolc's adapters still enforce it; any other caller must validate the arguments";
  return (rules.refusedInPatterns ? placesOf(leanSchema(original)) : []).flatMap(({ schema, path }) => {
    const feature = isRecord(schema) && refusedFeature(rules, schema.pattern);
    const message = `${rules.title} refuses ${feature} in a pattern, so the pattern is sent in the description`;
    return feature ? [warning("keyword", path, message, help)] : [];
  });
}
function encodingFindings(rules, original) {
  const help = "toolc's adapters and `restoreArguments` undo this";
  return openApiFormOf(rules, original).encodings.map(
    ({ path, how }) => warning("keyword", path, `${rules.title} is sent ${how}`, help)
  );
}
function recursionFindings({ title, recursion }, root, places) {
  if (recursion === "any") return [];
  const findings = [];
  const paths = new Map(places.toReversed().map((place) => [place.schema, place.path]));
  const states = /* @__PURE__ */ new Map();
  const search = (schema) => {
    states.set(schema, "open");
    for (const child of childrenOf(root, schema)) {
      if (typeof child.schema === "boolean" || recursion === "optional" && child.optional) continue;
      if (!states.has(child.schema)) search(child.schema);
      else if (states.get(child.schema) === "open") {
        const [what, help] = recursion === "none" ? ["a recursive type", "unroll it to a fixed depth, or use the non-strict format"] : ["recursion through required fields alone", "make the field optional"];
        findings.push(error("recursion", paths.get(schema) ?? [], `${title} refuses ${what}`, help));
      }
    }
    states.set(schema, "done");
  };
  for (const { schema } of places) if (typeof schema !== "boolean" && !states.has(schema)) search(schema);
  return findings;
}
function sizeFindings({ title, strict }, places) {
  const limits = strict?.perTool;
  if (!limits) return [];
  const valuesOf = ({ schema }) => isRecord(schema) ? literalsOf(schema) : [];
  const nameOf = ({ step }) => typeof step === "object" ? [step.field] : [];
  const measures = [
    ["fields", limits.fields, (place) => nameOf(place).length],
    ["enum values", limits.enumValues, (place) => valuesOf(place).length],
    [
      "characters of names and values",
      limits.characters,
      (place) => [nameOf(place), valuesOf(place)].flat().join("").length
    ]
  ];
  const findings = [];
  for (const [what, limit, measure] of measures) {
    const total = places.reduce((sum, place) => sum + measure(place), 0);
    if (total <= limit) continue;
    const largest = places.reduce((a, b) => measure(b) > measure(a) ? b : a);
    const path = measure(largest) > total / 2 ? largest.path : [];
    const message = `${title} takes at most ${limit} ${what} in a tool, and this one has ${total}`;
    findings.push(error("size", path, message, "narrow the input type, or use the non-strict format"));
  }
  const tooDeep = places.find(
    ({ schema, level }) => level >= limits.levels && isRecord(schema) && typesOf(schema).includes("object")
  );
  if (tooDeep) {
    const message = `${title} takes at most ${limits.levels} levels of objects`;
    findings.push(error("size", tooDeep.path, message, "flatten the input type, or use the non-strict format"));
  }
  return findings;
}
function absenceFindings({ title, strict }, original) {
  if (!strict?.nullForAbsent) return [];
  const listed = withKeysListed(original);
  const root = summarisesBranches(listed) ? without(listed, "properties") : listed;
  const message = `${title} cannot leave out a field that also takes \`null\`, so the tool always gets a value or \`null\``;
  const help = "if absent and `null` mean different things to the tool, give `null`'s meaning a field of its own";
  return placesOf(root).filter(
    ({ step, optional, schema }) => isRecord(step) && optional && !isUntyped(schema) && admitsNull(root, schema)
  ).map(({ path }) => warning("absence", path, message, help));
}

// runtime/validation/patterns.ts
var ATOM = /\\[pPu]\{[^}]*\}|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\x\w\w|\\c\w|\\.|\[(?:\\.|[^\]\\])*\]/;
var GROUP = /\((?:\?(?:<?[=!]|<[^>]*>|[a-z-]*:))?/;
var QUANTIFIER = /[*+?]\??|\{\d+(?:,\d*)?\}\??/;
var TOKEN2 = new RegExp([ATOM.source, GROUP.source, QUANTIFIER.source, "."].join("|"), "gsu");

// runtime/providers/rules.ts
var COMBINATORS = ["anyOf", "oneOf", "allOf"];
var FORMATS2 = ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];
var NEVER_STRICT = [
  ...["oneOf", "not", "if", "dependentRequired", "dependentSchemas", "dependencies"],
  ...["uniqueItems", "contains", "unevaluatedItems", "unevaluatedProperties", "minProperties", "maxProperties"]
];
var openai = {
  title: "OpenAI",
  toolName: { pattern: /^[\w-]{1,64}$/, inWords: "up to 64 ASCII letters, digits, `_` and `-`" },
  maxTools: 128,
  refusedAtRoot: [...COMBINATORS, "enum", "not"],
  recursion: "any",
  needsItems: true,
  // From the errors that the API is reported to give, with `strict` and without.
  refusedInPatterns: ["lookaround", "a back reference", "a Unicode property"],
  refusesPropertyNames: true
};
var anthropic = {
  title: "Anthropic",
  toolName: { pattern: /^[\w-]{1,128}$/, inWords: "up to 128 ASCII letters, digits, `_` and `-`" },
  fieldName: { pattern: /^[\w.-]{1,64}$/, inWords: "up to 64 ASCII letters, digits, `_`, `.` and `-`" },
  refusedAtRoot: COMBINATORS,
  recursion: "any",
  toolSearch: { type: "tool_search_tool_bm25_20251119", name: "tool_search_tool_bm25" }
};
var gemini = {
  title: "Gemini",
  toolName: {
    pattern: /^[A-Za-z_][\w.:-]{0,127}$/,
    inWords: "up to 128 ASCII letters, digits, `_`, `.`, `:` and `-`, starting with a letter or `_`"
  },
  fieldName: {
    pattern: /^[A-Za-z_]\w{0,63}$/,
    inWords: "up to 64 ASCII letters, digits and `_`, not starting with a digit"
  },
  maxTools: 512,
  refusedAtRoot: [],
  recursion: "optional"
};
var RULES = {
  openai,
  "openai-strict": {
    ...openai,
    title: "OpenAI's strict mode",
    strict: {
      nullForAbsent: true,
      refusedKeywords: [...NEVER_STRICT, "allOf"],
      formats: FORMATS2,
      perTool: { levels: 10, fields: 5e3, enumValues: 1e3, characters: 12e4 },
      longEnum: { values: 250, characters: 15e3 }
    }
  },
  "openai-responses": { ...openai, toolSearch: { type: "tool_search" } },
  anthropic,
  "anthropic-strict": {
    ...anthropic,
    title: "Anthropic's strict mode",
    maxTools: 20,
    recursion: "none",
    refusedInPatterns: ["lookaround", "a back reference", "a word boundary"],
    strict: {
      refusedKeywords: [
        ...NEVER_STRICT,
        ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
        ...["minLength", "maxLength", "maxItems"]
      ],
      formats: [...FORMATS2, "uri"],
      maxMinItems: 1,
      perRequest: { optionalFields: 24, unionFields: 16 }
    }
  },
  gemini,
  "gemini-openapi": { ...gemini, refusedAtRoot: COMBINATORS, recursion: "any", isOpenApi: true },
  mcp: {
    title: "MCP",
    toolName: { pattern: /^[\w.-]{1,128}$/, inWords: "up to 128 ASCII letters, digits, `_`, `.` and `-`" },
    // The protocol takes them, but clients pass the schema on to providers that do not.
    refusedAtRoot: COMBINATORS,
    recursion: "any",
    // Some clients send every value of such a field as a string.
    needsFieldTypes: true
  }
};
function rulesOf(format) {
  if (!Object.hasOwn(RULES, format)) {
    throw new Error(`There is no format ${JSON.stringify(format)}. Use one of: ${Object.keys(RULES).join(", ")}.`);
  }
  return RULES[format];
}

// runtime/providers/tools.ts
function convertTools(format, tools) {
  const { converted, findings } = convertEach(format, tools);
  const shown = converted.map(({ tool, parameters }) => ({ ...tool, parameters }));
  return { tools: requestTools(format, shown), findings: [...findings, ...deferralFindings(rulesOf(format), tools)] };
}
function convertEach(format, tools) {
  const rules = rulesOf(format);
  const converted = tools.map((tool) => ({ tool, parameters: convertSchema(rules, tool.parameters) }));
  const ofTools = converted.flatMap(
    ({ tool, parameters }) => toolFindings(rules, tool.name, tool.parameters, parameters)
  );
  const schemas = converted.map(({ parameters }) => parameters);
  return { converted, findings: [...ofTools, ...listFindings(rules, schemas)] };
}
function requestTools(format, tools) {
  const { strict, toolSearch } = rulesOf(format);
  const search = toolSearch && tools.some(({ deferred }) => deferred) ? [{ ...toolSearch }] : [];
  const withSchemaAs = (key) => tools.map(({ name, description, parameters, deferred }) => ({
    name,
    description,
    [key]: parameters,
    ...strict && { strict: true },
    ...deferred && toolSearch && { defer_loading: true }
  }));
  switch (format) {
    case "openai":
    case "openai-strict":
      return withSchemaAs("parameters").map((definition) => ({ type: "function", function: definition }));
    case "openai-responses":
      return [...withSchemaAs("parameters").map((it) => ({ type: "function", ...it, strict: false })), ...search];
    case "anthropic":
    case "anthropic-strict":
      return [...withSchemaAs("input_schema"), ...search];
    case "gemini":
      return tools.length === 0 ? [] : [{ functionDeclarations: withSchemaAs("parametersJsonSchema") }];
    case "gemini-openapi": {
      const functionDeclarations = tools.map(
        ({ name, description, parameters }) => entriesAt(parameters, "properties").length > 0 ? { name, description, parameters } : { name, description }
      );
      return tools.length === 0 ? [] : [{ functionDeclarations }];
    }
    case "mcp":
      return withSchemaAs("inputSchema");
  }
}

// compiler/node/serve.ts
var import_node_fs = require("node:fs");
async function serve(answer) {
  for (let line = readLine(); line !== void 0; line = readLine()) {
    write(`toolc-reply ${JSON.stringify(await answer(JSON.parse(line)))}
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
    } catch (error2) {
      if (error2.code !== "EAGAIN") throw error2;
    }
  }
}

// compiler/node/providers/main.ts
serve(({ format, tools, lists, wantsExport }) => {
  const rules = rulesOf(format);
  const checked = tools.map(({ name, parameters }) => {
    const converted = convertSchema(rules, parameters);
    return { converted, findings: toolFindings(rules, name, parameters, converted) };
  });
  const ofLists = lists.map((list) => {
    showProgress();
    const schemas = list.map((index) => checked[index]?.converted ?? {});
    return [...listFindings(rules, schemas), ...wantsExport ? deferralFindings(rules, tools) : []];
  });
  const exported = wantsExport ? JSON.stringify(convertTools(format, tools).tools, null, 2) : "";
  return { ofTools: checked.map((tool) => tool.findings), ofLists, exported };
});
//# sourceURL=toolc-providers.mjs
