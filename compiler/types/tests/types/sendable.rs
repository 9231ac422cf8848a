//! What a model can send: brands, narrowings, and the parts of packages' types that JSON lacks.

use serde_json::json;
use toolc_types::FaultKind;

use crate::{faults, field, field_and_warnings, tool};

const CUSTOMER: &str = "interface Customer { id: string }; interface Tagged { kind: 'customer' }";

fn from_package(body: &str) -> String {
    format!("import type {{ Input }} from 'sdk'\n-- sdk@1.0.0 --\nexport interface Input {{ {body} }}")
}

#[test]
fn a_brand_leaves_its_primitive() {
    for brand in ["{ __brand: 'Id' }", "{ readonly [mark]: true }", "{ _tag: 'Id' }", "{ note?: string }", "{}"] {
        let text = tool("declare const mark: unique symbol", &format!("{{ it: string & {brand} }}"));
        assert_eq!(field(&text), json!({ "type": "string" }), "{brand}");
    }
}

#[test]
fn a_narrowing_rules_its_primitive_out() {
    for narrowed in ["(string | Customer) & Customer", "(number | string[] | Tagged) & Tagged"] {
        assert_eq!(field(&tool(CUSTOMER, &format!("{{ it: {narrowed} }}")))["type"], "object", "{narrowed}");
    }
    assert_eq!(faults(CUSTOMER, "{ it: string & Customer }")[0].kind, FaultKind::NotJson);
}

#[test]
fn what_a_package_allows_and_json_lacks_is_left_out() {
    let body = "it: { at: string | Date; signal?: AbortSignal; fetch?: () => void; days?: Date[] }";
    let found = field(&tool(&from_package(body), "Input"));
    assert_eq!(found["properties"], json!({ "at": { "type": "string" } }));
}

#[test]
fn a_field_that_is_left_with_null_gets_a_warning() {
    let (found, warnings) = field_and_warnings(&tool(&from_package("it?: Date | null"), "Input"));
    assert_eq!(found, json!({ "type": "null" }));
    assert_eq!(warnings, ["`it` can only be `null`, since its other values have no JSON form"]);
}

#[test]
fn a_required_field_and_the_apps_own_fields_stay_errors() {
    let cases = [
        (from_package("at: Date"), "Input"),
        (from_package("a: 1"), "Input & { at?: Date }"),
        (from_package("a: 1"), "Input & { at: string | Date }"),
    ];
    for (declarations, input) in cases {
        assert_eq!(faults(&declarations, input)[0].message, "a model cannot send a `Date`", "{input}");
    }
}

#[test]
fn a_parameter_that_cannot_be_the_context_gets_a_warning() {
    let warnings = |rest: &str| field_and_warnings(&format!("export default (input: {{ it: 1 }}, {rest}) => {{}}")).1;
    assert_eq!(
        warnings("limit: number"),
        ["a tool's second parameter gets the context, which is not of the type `number`"]
    );
    assert_eq!(warnings("options: { db: 1 }"), ["a tool's second parameter gets the context, which has no `db`"]);
    assert_eq!(warnings("context: unknown, more: 1"), ["nothing is passed to a tool's third parameter"]);
    assert_eq!(warnings("{ signal }: { signal: AbortSignal }"), [""; 0]);
}
