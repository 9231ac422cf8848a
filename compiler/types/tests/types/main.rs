//! What no other engine can vouch for: the spelling of schemas, the wording of faults, and the limits.

mod faults;
mod limits;
mod memory;
mod schemas;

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
