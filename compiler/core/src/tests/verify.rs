//! How `check --verify` shows a difference between two schemas.

use crate::inspect::verify::Difference;
use crate::model::tool::field_path;

fn difference(native: &str, checker: &str) -> [String; 3] {
    let Difference { path, native, checker } = Difference::of_schemas(native, checker);
    [field_path(&path), native, checker]
}

#[test]
fn a_difference_is_narrowed_to_its_field() {
    let schema = |name| {
        let item = format!(r#"{{"anyOf":[{{"type":"null"}},{{"properties":{{"c":{{"type":"{name}"}}}}}}]}}"#);
        format!(r#"{{"properties":{{"a":{{}},"b":{{"items":{item}}}}}}}"#)
    };
    let expected = ["input.b[].c", r#"{"type":"string"}"#, r#"{"type":"number"}"#];
    assert_eq!(difference(&schema("string"), &schema("number")), expected);
}

#[test]
fn fields_in_another_order_are_shown_in_their_object() {
    let (ours, theirs) = (r#"{"properties":{"x":{},"y":{}}}"#, r#"{"properties":{"y":{},"x":{}}}"#);
    let schema = |inner| format!(r#"{{"properties":{{"a":{inner}}}}}"#);
    assert_eq!(difference(&schema(ours), &schema(theirs)), ["input.a", ours, theirs]);
}

#[test]
fn a_deep_schema_is_shown_where_it_differs() {
    let schema = |leaf| format!("{}{leaf}{}", r#"{"items":"#.repeat(200), "}".repeat(200));
    let [_, native, checker] = difference(&schema("true"), &schema("false"));
    assert!(native.contains("true") && checker.contains("false") && native.chars().count() < 170, "{native}");
}
