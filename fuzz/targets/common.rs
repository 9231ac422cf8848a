#[path = "../../compiler/types/tests/types/memory.rs"]
pub mod memory;

/// Any text gives either valid JSON or at least one fault.
pub fn check(text: &str) {
    match memory::compile(text) {
        Ok(schema) => {
            let parsed = serde_json::from_str::<serde_json::Value>(&schema);
            assert!(parsed.is_ok() || parsed.is_err_and(|error| error.to_string().starts_with("recursion limit")));
        }
        Err(faults) => assert!(!faults.is_empty()),
    }
}
