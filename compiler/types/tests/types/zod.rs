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
