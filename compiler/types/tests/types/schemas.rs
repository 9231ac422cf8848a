use serde_json::{Value, json};

use crate::memory::{compile, compile_and_trace};
use crate::{schema, tool};

fn field(doc: &str, ty: &str) -> Value {
    schema("", &format!("{{ /** {doc} */ it: {ty} }}"))["properties"]["it"].clone()
}

#[test]
fn an_object_is_closed_and_keeps_its_order_and_comments() {
    let text = compile(&tool("", "{ /** Last name. */ z: string; a?: null | 2 | 1 }")).unwrap();
    let expected = json!({
        "type": "object",
        "properties": {
            "z": { "type": "string", "description": "Last name." },
            "a": { "anyOf": [{ "type": "number", "enum": [1, 2] }, { "type": "null" }] },
        },
        "required": ["z"],
        "additionalProperties": false,
    });
    assert_eq!(text, serde_json::to_string_pretty(&expected).unwrap());
}

#[test]
fn a_root_union_lists_every_field_and_requires_the_common_ones() {
    let schema = schema("", "{ op: 'get'; key: string } | { op: 'clear' }");
    assert_eq!(
        schema["properties"],
        json!({ "op": { "type": "string", "enum": ["clear", "get"] }, "key": { "type": "string" } })
    );
    assert_eq!((&schema["required"], schema["anyOf"].as_array().unwrap().len()), (&json!(["op"]), 2));
}

#[test]
fn two_spellings_of_one_recursive_type_give_the_same_bytes() {
    let direct = compile(&tool("type A = { next?: A | 1 }", "{ it: A }"));
    let unrolled = compile(&tool("type A = { next?: 1 | B }; type B = { next?: A | B | 1 }", "{ it: A }"));
    assert_eq!(direct, unrolled);
    assert_eq!(schema("type A = { next?: A }", "{ it: A }")["properties"]["it"], json!({ "$ref": "#/$defs/it" }));
}

#[test]
fn repeated_types_are_inline_until_the_schema_would_be_huge() {
    let doubling: String =
        (0..12).map(|level| format!("type T{} = {{ a: T{level}; b: T{level} }}\n", level + 1)).collect();
    let declarations = format!("type T0 = {{ leaf: 1 }}\n{doubling}");
    assert_eq!(schema(&declarations, "T8").get("$defs"), None);
    assert_eq!(schema(&declarations, "T12")["$defs"].as_object().unwrap().len(), 12);
}

#[test]
fn tags_constrain_the_alternatives_that_they_concern() {
    assert_eq!(
        field("@integer @minimum 1 @maxLength 3", "number | string"),
        json!({ "anyOf": [{ "type": "string", "maxLength": 3 }, { "type": "integer", "minimum": 1 }] }),
    );
    assert_eq!(
        field("@format uuid @default abc @deprecated", "string"),
        json!({ "type": "string", "format": "uuid", "default": "abc", "deprecated": true }),
    );
}

#[test]
fn tags_that_do_not_concern_a_field_are_left_out() {
    for doc in ["@minimum 1", "@default the current time", "@default [5]", "@format binary"] {
        assert_eq!(field(doc, "string"), json!({ "type": "string" }), "{doc}");
    }
}

#[test]
fn a_pattern_accepts_what_its_template_does() {
    let pattern = field("", "`${number}.${string}(x)`")["pattern"].as_str().unwrap().to_owned();
    let accepts = |text| regress::Regex::with_flags(&pattern, "u").unwrap().find(text).is_some();
    assert_eq!(["1.(x)", "-2.a\nb(x)", "a.b(x)", "1.ax", "1.a(x)!"].map(accepts), [true, true, false, false, false]);
}

#[test]
fn indexing_a_huge_interface_reads_one_member() {
    let members: String = (0..2000).map(|at| format!("m{at}: Type{at}\n")).collect();
    let (schema, lookups) =
        compile_and_trace(&tool(&format!("interface All {{ {members} }} type Type7 = {{ a: 1 }}"), "All['m7']"));
    assert_eq!(schema.map(|written| written.text), compile(&tool("", "{ a: 1 }")));
    assert_eq!(lookups.into_iter().filter(|name| name != "default").collect::<Vec<_>>(), ["All", "Type7"]);
}

#[test]
fn a_field_that_an_object_in_the_same_union_has_is_no_brand() {
    let takes_text = |it: &str| {
        let user = "type User = { __typename: 'User'; _tag: 'User'; __brand: 'User'; id: string }";
        let found = crate::field(&crate::tool(user, &format!("{{ it: {it} }}")));
        found["anyOf"][0]["type"] == "string"
    };
    assert!(!takes_text("(string | User) & { __typename: 'User' }"));
    assert!(!takes_text("(string | User) & { _tag: 'User' }"));
    assert!(takes_text("(string & { _tag: 'Id' }) | User"));
    assert!(takes_text("(string | User) & { __brand: 'User' }"));
}

#[test]
fn a_field_must_fit_each_side_of_an_intersection() {
    let json = "type Json = null | boolean | number | string | Json[] | { [key: string]: Json }";
    for (input, plain) in [
        ("{ it: string | number } & Record<string, number>", "number"),
        ("{ it: string } & Record<string, 'a' | 1>", "'a'"),
        ("{ it: unknown } & Record<string, number[]>", "number[]"),
        ("{ it?: string } & Record<string, number>", "never"),
        ("{ it: { a: [1] } } & Record<string, Json>", "{ a: [1] }"),
        ("{ it: string } & { it: any }", "string"),
    ] {
        let plain = format!("{{ it: {plain} }}");
        assert_eq!(crate::field(&crate::tool(json, input)), crate::field(&crate::tool("", &plain)), "{input}");
    }
    for (input, start) in [
        ("{ name: string } & Record<string, number>", "no value fits both the field `name`"),
        ("{ name: { a: 1 } } & Record<string, { b: 1 }>", "no JSON Schema says exactly"),
    ] {
        assert!(crate::faults("", input)[0].message.starts_with(start), "{input}");
    }
}
