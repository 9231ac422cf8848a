//! What no other engine can vouch for: the spelling of schemas, the wording of faults, and the limits.

mod faults;
mod libraries;
mod limits;
mod memory;
mod schemas;
mod sendable;
mod tags;
mod values;
mod zod;

use serde_json::Value;
use toolc_types::Fault;

fn tool(declarations: &str, input: &str) -> String {
    format!("export default (input: {input}) => {{}}\n{declarations}")
}

fn schema(declarations: &str, input: &str) -> Value {
    serde_json::from_str(&memory::compile(&tool(declarations, input)).unwrap()).unwrap()
}

fn faults(declarations: &str, input: &str) -> Vec<Fault> {
    memory::compile(&tool(declarations, input)).expect_err(input)
}

/// The schema of the field `it` of a tool that has no fault, and the messages of its warnings.
#[track_caller]
fn field_and_warnings(text: &str) -> (Value, Vec<String>) {
    let written = memory::compile_and_trace(text).0.unwrap_or_else(|faults| panic!("{text}\n{faults:#?}"));
    let schema: Value = serde_json::from_str(&written.text).unwrap();
    (schema["properties"]["it"].clone(), written.warnings.into_iter().map(|warning| warning.message).collect())
}

/// The same, of a tool that must have no warning either.
#[track_caller]
fn field(text: &str) -> Value {
    let (field, warnings) = field_and_warnings(text);
    assert_eq!(warnings, [""; 0], "{text}");
    field
}
