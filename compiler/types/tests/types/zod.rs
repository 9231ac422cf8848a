//! How zod schemas are found and read. `tests/zod` holds what they mean against zod itself.

use serde_json::{Value, json};
use toolc_types::FaultKind;

use crate::memory::compile;
use crate::{field, field_and_warnings};

fn program(tool: &str, others: &str) -> String {
    format!("import {{ z }} from 'zod'\n{tool}\n{others}\n-- zod@4.6.7 --\nexport declare const z: unknown")
}

fn exported(it: &str, others: &str) -> String {
    program(&format!("export const schema = z.object({{ it: {it} }})\nexport default (input) => {{}}"), others)
}

fn as_type(operator: &str, it: &str) -> String {
    let tool = format!("const S = z.object({{ it: {it} }})\nexport default (input: z.{operator}<typeof S>) => {{}}");
    program(&tool, "")
}

fn short_text() -> Value {
    json!({ "type": "string", "maxLength": 5 })
}

#[test]
fn parts_are_followed_through_files_constants_and_functions() {
    let library = "\n-- barrel --\nexport { Short, LIMITS } from './parts'\n-- parts --\nimport * as z from 'zod'\n\
        export const LIMITS = Object.freeze({ name: 2 + 3 })\nexport const Short = z.string().max(LIMITS.name)";
    for (it, declarations) in [
        ("Short", "import { Short } from './barrel'"),
        ("z.string().max(all.LIMITS.name)", "import * as all from './barrel'"),
        ("text(5)", "function text(most: number) { const base = z.string(); return base.max(most) }"),
        ("text()", "const text = ({ most = 5 } = {}) => z.string().max(most)"),
        ("Row.shape.name", "const Row = z.object({ ...{ name: z.string().max(5) } })"),
        ("z.string().max(5).optional().unwrap()", ""),
    ] {
        assert_eq!(field(&exported(it, &format!("{declarations}{library}"))), short_text(), "{it}");
    }
}

#[test]
fn every_way_to_hand_over_a_schema_is_read() {
    for tool in [
        "export const schema = { it: z.string().max(5) }\nexport default (input) => {}",
        "export default { schema: z.object({ it: z.string().max(5) }), run(input) {} }",
        "import { tool } from 'ai'\nexport default tool({ inputSchema: z.object({ it: z.string().max(5) }), execute() {} })",
    ] {
        assert_eq!(
            field(&program(tool, "-- ai@7.0.0 --\nexport declare function tool(it: unknown): unknown")),
            short_text()
        );
    }
}

#[test]
fn an_exported_schema_shows_what_goes_in() {
    for (it, expected) in [
        ("z.string().transform(Number)", json!({ "type": "string" })),
        ("z.coerce.date()", json!({ "type": "string", "format": "date-time" })),
        ("z.preprocess(Number, z.number())", json!({ "type": "number" })),
        ("z.number().default(3)", json!({ "type": "number", "default": 3 })),
    ] {
        assert_eq!(field(&exported(it, "")), expected, "{it}");
    }
}

#[test]
fn a_member_that_takes_anything_costs_an_intersection_no_fields() {
    for (anything, around) in [
        ("z.unknown()", ""),
        ("z.any()", ""),
        ("z.custom<any>()", ""),
        ("z.union([z.unknown().transform(parse), z.never()])", ""),
        ("z.any()", ".nullish().transform(parse)"),
        ("z.unknown()", ".and(z.any())"),
    ] {
        let it = format!("z.object({{ a: z.string() }}).or({anything}){around}.and(z.object({{ b: z.string() }}))");
        let found = field(&exported(&it, ""));
        let required = found["anyOf"].as_array().into_iter().flatten().map(|branch| branch["required"].to_string());
        let mut required: Vec<_> = required.collect();
        required.sort();
        assert_eq!(required, [r#"["a","b"]"#, r#"["b"]"#], "{it}: {found}");
    }
}

#[test]
fn a_default_is_shown_only_where_a_model_could_send_it() {
    for (it, expected) in [
        ("z.string().transform(Number).default(1)", Value::Null),
        ("z.string().transform(Number).array().default([1])", Value::Null),
        ("z.object({ n: z.string().transform(Number) }).default({ n: 1 })", Value::Null),
        ("z.string().transform(Number).array().default([])", json!([])),
        ("z.string().transform(Number).prefault('1')", json!("1")),
        ("z.string().pipe(z.email()).default('a@b.co')", json!("a@b.co")),
    ] {
        assert_eq!(field(&exported(it, ""))["default"], expected, "{it}");
    }
}

#[test]
fn a_schema_that_is_only_a_type_gives_its_bounds() {
    for operator in ["infer", "input", "output"] {
        assert_eq!(field(&as_type(operator, "z.string().max(5)")), short_text());
    }
    let nested = "const S = z.object({ it: z.string().max(5), other: z.date() })\n\
        export default (input: Partial<Omit<z.infer<typeof S>, 'other'>> & { more: 1 }) => {}";
    assert_eq!(field(&program(nested, "")), short_text());
}

#[test]
fn what_only_running_does_gets_a_warning_where_nothing_runs() {
    for it in ["z.number().default(3)", "z.number().refine(isPrime)", "z.coerce.number()"] {
        let (_, warnings) = field_and_warnings(&as_type("infer", it));
        assert_eq!(warnings.len(), 1, "{it}");
    }
    let schema: Value = serde_json::from_str(&compile(&as_type("infer", "z.number().default(3)")).unwrap()).unwrap();
    assert_eq!(schema["required"], json!(["it"]));
}

#[test]
fn what_cannot_be_known_costs_only_its_own_place() {
    let (found, warnings) = field_and_warnings(&exported("z.string().min(Number(process.env.N)).max(5)", ""));
    assert_eq!(found, short_text());
    assert_eq!(
        warnings,
        ["the argument of `min` can't be known without running the code, so the schema leaves it out"]
    );

    let (found, warnings) = field_and_warnings(&exported("z.object({ a: load(), b: z.string().max(5) })", ""));
    assert_eq!(found["properties"], json!({ "a": {}, "b": short_text() }));
    assert_eq!(warnings.len(), 1);
}

#[test]
fn a_list_that_the_module_changes_is_not_taken_as_written() {
    let (found, warnings) = field_and_warnings(&exported("z.enum(NAMES)", "const NAMES = ['a']\nNAMES.push('b')"));
    assert_eq!((found.get("enum"), warnings.len()), (None, 1));
}

#[test]
fn a_var_counts_as_a_constant_unless_something_assigns_it_again() {
    let read = |code: &str| {
        field_and_warnings(&exported("Short", &format!("var most = 5, Short = z.string().max(most)\n{code}")))
    };
    for code in [
        "",
        "function f(most) { most++ }",
        "const f = () => { most = 1; var most }",
        "{ let most = 1; most += 1 }",
        "other.most = { most }",
    ] {
        assert_eq!(read(code), (short_text(), vec![]), "{code}");
    }
    for code in [
        "most = 6",
        "(most as number) = 6",
        "var most = 6",
        "if (other) { var most = 6 }",
        "function f() { most++ }",
        "function f() { { let most }; most ||= 6 }",
        "({ most } = other)",
        "[[most = 6]] = other",
        "[most!] = other",
        "for (most of other) {}",
    ] {
        let (schema, warnings) = read(&format!(";{code}"));
        assert_eq!((schema, warnings.len()), (json!({ "type": "string" }), 1), "{code}");
    }
}

#[test]
fn a_schema_that_is_none_is_an_error() {
    for schema in ["42", "'text'", "{ it: 'string' }"] {
        let faults = compile(&program(&format!("export const schema = {schema}\nexport default (input) => {{}}"), ""));
        assert_eq!(faults.unwrap_err()[0].kind, FaultKind::BadSchema, "{schema}");
    }
}

#[test]
fn schemas_that_refer_to_themselves_without_end_are_cut_short() {
    for declarations in ["const A = z.lazy(() => A)", "const A = B.optional(), B = A", "const f = () => f(), A = f()"] {
        let outcome = crate::memory::compile_and_trace(&exported("A", declarations)).0;
        assert!(outcome.is_err() || outcome.is_ok_and(|written| !written.warnings.is_empty()), "{declarations}");
    }
}

#[test]
fn a_module_may_use_import_meta_and_await() {
    assert_eq!(field(&exported("z.string().max(5)", "const here = await load(import.meta.url)")), short_text());
}

#[test]
fn a_default_that_only_running_gives_is_left_out_with_a_warning() {
    assert_eq!(field(&exported("z.string().default(() => 'a')", ""))["default"], "a");
    for default in ["() => crypto.randomUUID()", "() => process.env.NAME", "process.env.NAME"] {
        let (field, warnings) = field_and_warnings(&exported(&format!("z.string().max(5).default({default})"), ""));
        assert_eq!((field, warnings.len()), (short_text(), 1), "{default}");
    }
}

#[test]
fn a_default_outside_its_bounds_is_left_out_with_a_warning() {
    for it in ["z.number().min(5).default(1)", "z.string().min(1).optional().default('')"] {
        let (found, warnings) = field_and_warnings(&exported(it, ""));
        assert_eq!(found.get("default"), None, "{it}");
        assert_eq!(warnings, ["this default breaks the schema's own bounds, so a model is not shown it"], "{it}");
    }
    assert_eq!(field(&exported("z.number().min(5).default(5)", ""))["default"], 5);
    assert_eq!(field(&exported("z.number().min(5).catch(0)", ""))["default"], 0);
}

#[test]
fn bounds_that_no_value_meets_are_an_error() {
    for it in ["z.number().min(5).max(1)", "z.number().positive().max(0)", "z.string().array().min(2).length(1)"] {
        assert_eq!(compile(&exported(it, "")).unwrap_err()[0].kind, FaultKind::BadConstraint, "{it}");
    }
    assert_eq!(field(&exported("z.number().min(5).max(5)", ""))["maximum"], 5);
}

#[test]
fn a_schema_that_zod_refuses_to_build_is_an_error() {
    let refined = "z.object({ a: z.string() }).refine(isValid).pick({ a: true })";
    for (it, cause) in [
        ("z.string().optional().min(1)", "this kind of schema has no `min`"),
        ("z.object({ a: z.string() }).omit({ b: true }).partial()", "this object has no field `b`"),
        ("z.discriminatedUnion('k', [z.object({ k: z.literal(1) }), z.object({})])", "this option has no field `k`"),
        (refined, "`pick` is called on an object that has a refinement"),
    ] {
        let faults = compile(&exported(it, "")).unwrap_err();
        assert_eq!((faults[0].kind, &faults[0].message), (FaultKind::BadSchema, &format!("{cause}, so zod throws")));
    }
    assert!(compile(&exported(refined, "").replace("zod@4.6.7", "zod@4.2.1")).is_ok());
    assert!(compile(&exported("z.discriminatedUnion('k', [z.object({ ...load() })])", "")).is_ok());
    assert_eq!(field_and_warnings(&as_type("infer", "z.string().optional().min(1)")).1.len(), 1);
}

#[test]
fn a_written_schema_that_cannot_validate_is_an_error() {
    let written = |it: &str| {
        let schema = format!("{{ type: 'object', properties: {{ it: {it} }}, $defs: {{ 'a/b': {{}} }} }}");
        compile(&program(&format!("export const schema = {schema}\nexport default (input) => {{}}"), ""))
    };
    for it in ["{ $ref: '#/$defs/gone' }", "{ anyOf: [{ items: { pattern: '(' } }] }"] {
        assert_eq!(written(it).unwrap_err()[0].kind, FaultKind::BadSchema, "{it}");
    }
    for it in [
        "{ $ref: '#/$defs/a~1b' }",
        "{ $id: 'inner', $ref: '#/$defs/own', $defs: { own: {} } }",
        "{ pattern: '\\\\-' }",
        "{ default: { pattern: '(' }, properties: { pattern: {} } }",
    ] {
        assert!(written(it).is_ok(), "{it}");
    }
}

#[test]
fn an_empty_shape_is_an_object_without_fields() {
    let with = |schema| compile(&program(&format!("export const schema = {schema}\nexport default () => {{}}"), ""));
    assert_eq!(with("{}").unwrap(), with("z.object({})").unwrap());
}

#[test]
fn in_an_exported_schema_zod_wins_over_a_comment() {
    let commented = |comment: &str, it: &str| {
        let tool = format!("export const schema = {{\n/** {comment} */\nit: {it} }}\nexport default (input) => {{}}");
        field_and_warnings(&program(&tool, ""))
    };
    let (found, warnings) = commented("Count. @minimum 5", "z.number()");
    assert_eq!(found, json!({ "type": "number", "description": "Count." }));
    assert_eq!(warnings, ["`@minimum` has no effect here: only the exported schema validates this tool's calls"]);
    for it in ["z.number().describe('Zod.')", "z.number().describe('Zod.').nullish().default(1)"] {
        let (found, warnings) = commented("Comment.\n@deprecated", it);
        assert_eq!((&found["description"], &found["deprecated"], warnings.len()), (&json!("Zod."), &json!(true), 0));
    }
}

#[test]
fn the_schema_that_a_function_makes_can_be_named_by_its_result_type() {
    for maker in [
        "const make = () => z.object({ it: z.string().max(5) })",
        "function make() { return z.object({ it: z.string().max(5) }) }",
    ] {
        let tool = format!("{maker}\nexport default (input: z.infer<ReturnType<typeof make>>) => {{}}");
        assert_eq!(field(&program(&tool, "")), short_text(), "{maker}");
    }
}
