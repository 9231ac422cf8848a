//! Counts tokens in o200k, the encoding of OpenAI's current models.
//!
//! A tokenizer library builds its tables each time that it starts, which takes longer than a whole command of ours. So
//! `build.rs` lays them out once, and they are read in place: there is nothing to start, and unused pages never load.

mod layout;
mod lean;
mod merge;
mod pieces;
#[cfg(test)]
mod tests;

use serde_json::Value;

/// The spelling of a special token counts as ordinary text.
pub fn count(text: &str) -> usize {
    pieces::pieces(text).map(|piece| merge::tokens_in(piece.as_bytes())).sum()
}

/// The tokens of `{ name, description, parameters }` as compact JSON, with the schema as lean as a model is sent it.
///
/// `parameters` is compact JSON, or `None` if only running the tool's file would tell.
pub fn of_tool(name: &str, description: &str, parameters: Option<&str>) -> usize {
    let lean = parameters.filter(|json| json.contains("\"format\"")).and_then(|json| {
        // A schema that nests too deeply to be read is counted whole.
        let mut schema = serde_json::from_str(json).ok()?;
        lean::make_lean(&mut schema);
        Some(schema.to_string())
    });
    let parameters = lean.as_deref().or(parameters).map(|json| format!(",\"parameters\":{json}")).unwrap_or_default();
    count(&format!("{{\"name\":{},\"description\":{}{parameters}}}", Value::from(name), Value::from(description)))
}
