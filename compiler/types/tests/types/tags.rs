//! Descriptions and tags, wherever people write them.

use serde_json::json;
use toolc_types::FaultKind;

use crate::{faults, field, field_and_warnings, tool};

#[test]
fn a_tag_counts_wherever_it_stands() {
    let cases = [
        ("/** An age. @minimum 0 */ type Age = number", "{ it: Age }", "", json!([0, "An age."])),
        ("/** @minimum 0 */ type Age = number", "{ /** Own. */ it?: Age }", "", json!([0, "Own."])),
        ("/** @minimum 0 */ type A = number; /** B. */ type B = A", "{ it: B }", "", json!([0, "B."])),
        ("/** @minimum 0 */ type Age = number", "{ /** @minimum 5 */ it: Age }", "", json!([5, null])),
        ("/** @minimum 5 */ type Age = number", "{ /** @minimum 0 */ it: Age }", "", json!([5, null])),
        ("/** @minimum 0 */ type Age = number", "{ it: Age | null }", "/anyOf/0", json!([0, null])),
        ("/** Each. @minimum 1 */ type N = number", "{ it: N[] }", "/items", json!([1, "Each."])),
        ("", "{ it: Array</** @minimum 1 */ number> }", "/items", json!([1, null])),
        ("", "{ it: [string, /** Y. @minimum 1 */ y: number] }", "/prefixItems/1", json!([1, "Y."])),
        ("", "{ it: { /** V. @minimum 1 */ [key: string]: number } }", "/additionalProperties", json!([1, "V."])),
        ("", "{ /** A. */ it: number } & { /** @minimum 2 */ it: number }", "", json!([2, "A."])),
        ("interface R { /** A. @minimum 2 */ it: number }", "Partial<Pick<R, 'it'>>", "", json!([2, "A."])),
        ("", "{ /** @description Said. */ it: number }", "", json!([null, "Said."])),
    ];
    for (declarations, input, pointer, expected) in cases {
        let schema = field(&tool(declarations, input));
        let schema = schema.pointer(pointer).unwrap_or_else(|| panic!("{input}: {schema}"));
        assert_eq!(json!([schema["minimum"], schema["description"]]), expected, "{declarations} {input}");
    }
}

#[test]
fn a_tag_on_an_alias_stays_with_that_alias() {
    let both = field(&tool("/** @minimum 0 */ type Age = number", "{ it: { age: Age; plain: number } }"));
    assert_eq!(both["properties"]["plain"], json!({ "type": "number" }));
}

#[test]
fn an_interface_describes_the_fields_of_its_type() {
    let found = field(&tool("/** A place. @minProperties 1 */ interface Place { a?: 1 }", "{ it: Place }"));
    assert_eq!((&found["description"], &found["minProperties"]), (&json!("A place."), &json!(1)));
}

#[test]
fn param_describes_a_field_of_the_input() {
    let comment = "/**\n * Text.\n * @param input.it - Outer.\n * @param {string} [input.it.name] Inner.\n */";
    let found = field(&format!("{comment}\nexport default (input: {{ it: {{ name?: string }} }}) => {{}}"));
    assert_eq!(found["description"], "Outer.");
    assert_eq!(found["properties"]["name"]["description"], "Inner.");
}

#[test]
fn a_tag_without_effect_gets_a_warning_unless_a_package_wrote_it() {
    for (written, mention) in [
        ("{ /** @minLength 1 */ it: number }", "@minLength"),
        ("{ /** @min 1 */ it: number }", "@min"),
        ("{ /** @minlength 1 */ it: string }", "@minlength"),
    ] {
        let (_, warnings) = field_and_warnings(&tool("", written));
        assert!(matches!(&warnings[..], [only] if only.contains(mention)), "{written}: {warnings:?}");

        let package = format!("import type {{ Input }} from 'sdk'\n-- sdk@1.0.0 --\nexport type Input = {written}");
        assert_eq!(field(&tool(&package, "Input")).as_object().unwrap().len(), 1);
    }
}

#[test]
fn the_members_of_an_enum_keep_their_comments() {
    let urgency = "enum Urgency {\n/** Wakes. */\nNow = 1,\n/** Can wait. */\nLater = 2 }";
    let member = |value, text| json!({ "type": "number", "enum": [value], "description": text });
    assert_eq!(field(&tool(urgency, "{ it: Urgency }"))["anyOf"], json!([member(1, "Wakes."), member(2, "Can wait.")]));
    assert_eq!(field(&tool(urgency, "{ it: Urgency.Later }")), member(2, "Can wait."));
}

#[test]
fn an_example_is_shown_if_it_is_a_value_of_its_field() {
    for (comment, ty, examples) in [
        ("@example \"15 6 * * 2\"", "string", json!(["15 6 * * 2"])),
        ("@example ann@example.com", "string", json!(["ann@example.com"])),
        ("@example 12", "string", json!(["12"])),
        ("@example 1\n@example `2`", "number", json!([1, 2])),
        ("@example\n```json\n{ \"a\": 1 }\n```", "{ a: number }", json!([{ "a": 1 }])),
    ] {
        assert_eq!(field(&tool("", &format!("{{\n/** {comment}\n*/\nit: {ty} }}")))["examples"], examples, "{comment}");
    }
    let (found, warnings) = field_and_warnings(&tool("", "{ /** @maximum 3 @example 4 */ it: number }"));
    assert_eq!((found.get("examples"), warnings.len()), (None, 1));
    assert_eq!(
        field(&tool("/** @example const n: N = 1 */ type N = number", "{ it: N }")),
        json!({ "type": "number" })
    );
}

#[test]
fn a_field_may_not_contradict_the_bounds_of_its_index_signature() {
    let found = faults("", "{\n/** @maximum 1 */ small: number\n/** @minimum 2 */ [key: string]: number }");
    let found: Vec<_> = found.iter().map(|it| (it.kind, it.message.as_str())).collect();
    assert_eq!(found, [(FaultKind::BadConstraint, "no value meets both `@minimum 2` and `@maximum 1`")]);
}
